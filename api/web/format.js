// Numbers and times as the page words them. The page is in English, so they are too.

const LOCALE = "en-GB";

/** @param {number} value */
export const number = (value) => value.toLocaleString(LOCALE);

/** @param {number} share */
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

/**
 * @param {number} value
 * @param {string} one
 */
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Names periods by their starts, in units that suit a history of hours, months or years.
 * @param {string[]} starts Evenly spaced.
 */
export function periodNames(starts) {
  const [first = 0, second = Infinity] = starts.map(Date.parse);
  const days = (second - first) / 86_400_000;
  /** @type {Intl.DateTimeFormatOptions} */
  let units = { month: "short", year: "numeric" };
  if (days < 31) units = { day: "numeric", month: "short" };
  if (days < 1) units = { weekday: "short", hour: "2-digit", minute: "2-digit" };
  return starts.map((start) => new Date(start).toLocaleString(LOCALE, { ...units, timeZone: "UTC" }));
}

/** @param {string} time */
export const moment = (time) =>
  `${new Date(time).toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" })} UTC`;

/**
 * The span between two times, in its largest whole unit.
 * @param {string} from
 * @param {string} to
 */
export function span(from, to) {
  const minutes = Math.floor((Date.parse(to) - Date.parse(from)) / 60_000);
  if (minutes < 1) return "< 1 minute";
  if (minutes < 60) return count(minutes, "minute");
  return minutes < 24 * 60 ? count(Math.floor(minutes / 60), "hour") : count(Math.floor(minutes / (24 * 60)), "day");
}
