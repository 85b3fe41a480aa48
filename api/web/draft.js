// Where a draft's hashtags are, and the edits that put one in. The service decides what counts as a tag in the end.

/** @typedef {{ start: number, end: number }} Span */
/** @typedef {Span & { text: string }} Edit */

// A sign starts a tag unless it follows a word, an address or an entity. Scripts without spaces are not such words.
const SIGN = /(?<![\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{N}_/&#])[#＃]/u;
const LETTER = /[\p{L}\p{M}\p{N}_·\p{Join_Control}]/u;
const TAG = new RegExp(`${SIGN.source}${LETTER.source}*`, "gu");

/**
 * Each hashtag with its sign, including a sign that has no letters yet.
 * @param {string} draft
 * @returns {Span[]}
 */
export const tagSpans = (draft) =>
  [...draft.matchAll(TAG)].map(({ index, 0: tag }) => ({ start: index, end: index + tag.length }));

/**
 * The hashtag that the caret is in or just after.
 * @param {string} draft
 * @param {number} caret
 */
export const tagAt = (draft, caret) => tagSpans(draft).find(({ start, end }) => start < caret && caret <= end);

/**
 * Replaces a half-typed hashtag, and leaves the caret where the next word goes.
 * @param {string} draft
 * @param {Span} span
 * @param {string} tag
 * @returns {Edit}
 */
export function completed(draft, { start, end }, tag) {
  // A sign may be typed straight after a word of some scripts, but the service reads no tag there.
  const text = `${/\p{L}$/u.test(draft.slice(0, start)) ? " " : ""}#${tag}`;
  const next = draft.charAt(end);
  if (next === "" || next === " ") return { start, end: end + next.length, text: `${text} ` };
  return { start, end, text };
}

/**
 * Adds a hashtag at the end, in place of a lone sign if the draft ends in one.
 * @param {string} draft
 * @param {string} tag
 * @returns {Edit}
 */
export function appended(draft, tag) {
  const last = tagAt(draft, draft.length);
  if (last?.start === draft.length - 1) return completed(draft, last, tag);
  return { start: draft.length, end: draft.length, text: `${/\S$/.test(draft) ? " " : ""}#${tag} ` };
}
