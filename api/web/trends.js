// What is rising, and what is about to.

import * as api from "./api.js";
import { html, svg } from "./dom.js";
import { count, moment, percent } from "./format.js";
import { notice, panel } from "./panel.js";
import { card, choice, list, reasons } from "./parts.js";
import { tagButton } from "./related.js";

/** @import { RankedTag, RankedTags } from "./replies.js" */

/** @typedef {"24 hours" | "7 days"} Range */
/** @type {Range[]} */
const RANGES = ["24 hours", "7 days"];

/** A sparkline's size, and the margin that keeps its last dot whole, in pixels. */
const [WIDTH, HEIGHT, MARGIN] = [112, 34, 3];

/** Keeps a single use from looking like a surge. */
const LEAST_PEAK = 4;

/**
 * Each line has its own scale, from zero to its peak.
 * @param {RankedTag["history"]} history
 * @param {Range} range
 */
function sparkline(history, range) {
  if (!history) return null;
  const uses = range === "24 hours" ? history.hours : history.days.map((day) => day.uses);
  const peak = Math.max(LEAST_PEAK, ...uses);
  const points = uses.map((value, index) => [
    MARGIN + (index / (uses.length - 1)) * (WIDTH - 2 * MARGIN),
    HEIGHT - MARGIN - (value / peak) * (HEIGHT - 2 * MARGIN),
  ]);
  const [cx, cy] = points.at(-1) ?? [];
  const label = `${count(
    uses.reduce((sum, value) => sum + value, 0),
    "use",
  )} in the last ${range}`;
  return svg(
    "svg",
    { class: "sparkline", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" },
    svg("title", {}, label),
    svg("polygon", { points: `${MARGIN},${HEIGHT} ${points.join(" ")} ${cx},${HEIGHT}` }),
    svg("polyline", { points: points.join(" ") }),
    svg("circle", { cx, cy, r: MARGIN - 0.5 }),
  );
}

/**
 * @param {RankedTags} reply
 * @param {Range} range
 * @param {(tag: RankedTag) => Node | null} figure
 */
function table({ tags, as_of }, range, figure = () => null) {
  const rows = tags.map((ranked) => {
    const words = html("div", { class: "words" }, tagButton(ranked.tag), reasons(ranked));
    return html("div", { class: "row" }, words, sparkline(ranked.history, range), figure(ranked));
  });
  return [list(rows, "rows ranked"), html("p", { class: "note" }, `As of ${moment(as_of)}`)];
}

/** @type {import("./frame.js").View} */
export const trends = {
  name: "trends",
  title: "Trends",
  summary: "Tags that are above their usual level now, and those likely to rise next.",
  icon: "rise",
  personal: true,
  render({ user }) {
    /** @type {Range} */
    let range = "24 hours";
    let member = "";

    const rising = panel(async (signal) => {
      const reply = await api.trends({ user: member }, signal);
      if (reply.tags.length > 0) return table(reply, range);
      return notice("rise", "Nothing is trending", "No tag has had more authors than usual in the last day.");
    });
    const coming = panel(async (signal) => {
      const reply = await api.forecast({}, signal);
      if (reply.tags.length > 0)
        return table(reply, range, ({ score }) => html("b", { class: "chance" }, percent(score)));
      return notice("rise", "Nothing to forecast", "A tag needs three authors in the last day.");
    });

    const ranges = choice(
      "Sparklines",
      RANGES.map((name) => [name, name]),
      /** @type {Range} */ (range),
      (chosen) => {
        range = chosen;
        void rising.refresh();
        void coming.refresh();
      },
    );
    const scopes = choice(
      "Trending among",
      [
        ["", "Everyone"],
        [user, "Their community"],
      ],
      member,
      (chosen) => {
        member = chosen;
        void rising.refresh();
      },
    );
    return [
      html("div", { class: "tools" }, user !== "" && scopes, ranges),
      html(
        "div",
        { class: "columns" },
        card({ title: "Trending now", hint: "By distinct authors, against each tag’s own normal." }, rising.element),
        card({ title: "Forecast", hint: "The chance that use by everyone grows by half next hour." }, coming.element),
      ),
    ];
  },
};
