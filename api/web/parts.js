// Small pieces that several views share.

import { html, newId, svg, theirs } from "./dom.js";
import { capitalised, percent } from "./format.js";

/** @import { Content } from "./dom.js" */
/** @import { RankedTag, RankedTags, Topic } from "./replies.js" */

/** @param {"h1" | "div"} element */
export const brand = (element) =>
  html(element, { class: "brand" }, html("img", { src: "page/icon.svg", alt: "" }), "tagweave");

/**
 * @param {{ title: string, hint?: string, tools?: Content }} head
 * @param {Content[]} content
 */
export function card({ title, hint, tools }, ...content) {
  const id = newId();
  const words = html("div", {}, html("h2", { id }, title), hint && html("p", { class: "hint" }, hint));
  return html("section", { class: "card", "aria-labelledby": id }, html("header", {}, words, tools), ...content);
}

/**
 * A choice of one among a few. Radio buttons bring the arrow keys with them.
 * @template T
 * @param {string} label
 * @param {(readonly [T, string])[]} options Each value and its name.
 * @param {T} chosen
 * @param {(value: T) => unknown} choose
 */
export function choice(label, options, chosen, choose) {
  const name = newId();
  const radios = options.map(([value, text]) => {
    const radio = html("input", { type: "radio", name, checked: value === chosen, change: () => choose(value) });
    return html("label", {}, radio, text);
  });
  return html("div", { class: "choice", role: "radiogroup", "aria-label": label }, radios);
}

/** @param {number} share From 0 to 1. */
export const bar = (share) =>
  svg("svg", { class: "bar", "aria-hidden": "true" }, svg("rect", { width: `${Math.max(share, 0) * 100}%` }));

/**
 * The sign is inside the isolate, so that it leads a right-to-left tag from the right.
 * @param {string} tag
 */
export const hashtag = (tag) => html("bdi", { class: "tag" }, `#${tag}`);

/**
 * @param {RankedTag} tag
 * @param {number} [most] How many of the strongest to give, if not all.
 */
export function reasons(tag, most) {
  const texts = tag.reasons.slice(0, most).map(({ text }) => text);
  return html("span", { class: "reasons" }, capitalised(texts.join(" · ")));
}

/** @param {string} source */
export const sourceName = (source) => (source === "generator" ? "mT5" : source.replaceAll("_", " "));

/**
 * Scores compare only within a list, so each is drawn against the best.
 * @param {RankedTag} tag
 * @param {number} best
 */
export function scoreBar({ score, sources }, best) {
  const title = `Score ${score.toPrecision(2)}, from: ${sources.map(sourceName).join(", ")}`;
  return html("span", { class: "score", title }, bar(score / best || 0));
}

/** @param {RankedTags} reply */
export const skippedNote = ({ skipped }) =>
  skipped.length > 0 &&
  html("p", { class: "note" }, `Ranked without ${skipped.map(sourceName).join(" and ")}, which could not answer yet.`);

/**
 * @param {Content[]} items
 * @param {string} style
 */
export const list = (items, style) =>
  html(
    "ul",
    { class: style },
    items.map((item) => html("li", {}, item)),
  );

/** More of a topic's terms than this do not fit on a line. */
const TERMS = 5;

/** @param {Topic[]} topics */
export function topicList(topics) {
  const row = (/** @type {Topic} */ { share, terms }) => [
    html(
      "span",
      {},
      terms
        .slice(0, TERMS)
        .flatMap((term) => [theirs(term), ", "])
        .slice(0, -1),
    ),
    bar(share),
    html("span", { class: "figure" }, percent(share)),
  ];
  return list(topics.map(row), "topics");
}

/** @param {[string, Content][]} pairs A pair with no value is left out. */
export const facts = (pairs) =>
  html(
    "dl",
    { class: "facts" },
    pairs.flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : [])),
  );
