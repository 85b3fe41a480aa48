// The text field of the composer: it highlights hashtags and completes the one being typed.

import * as api from "./api.js";
import { fill, html } from "./dom.js";
import { appended, completed, tagAt, tagSpans } from "./draft.js";
import { count } from "./format.js";
import { listbox } from "./listbox.js";
import { latestOnly } from "./panel.js";
import { hashtag } from "./parts.js";

/** @import { RankedTag } from "./replies.js" */

const OFFERED = 6;

/** @param {string} text */
const folded = (text) => text.normalize("NFKC").toLowerCase();

/** @param {RankedTag} ranked */
const option = ({ tag, usage }) => ({
  value: tag,
  label: [hashtag(tag), usage && html("span", { class: "figure" }, count(usage.accounts, "person", "people"))],
});

/**
 * @param {string} draft
 * @param {string} user
 * @param {(draft: string) => void} changed
 */
export function editor(draft, user, changed) {
  const field = html("textarea", { "aria-label": "Draft", dir: "auto", placeholder: "What is happening?" }, draft);
  // A textarea cannot style its text or say where the caret is, so an invisible copy behind it does both.
  const mirror = html("div", { class: "mirror", dir: "auto", "aria-hidden": "true" });
  const menu = listbox(field, "Completions", (tag) => {
    const span = typing();
    if (span) apply(completed(field.value, span, tag));
    close();
  });
  const element = html("div", { class: "editor" }, mirror, field, menu.element);
  const nextSignal = latestOnly();
  /** @type {RankedTag[]} */
  let offered = [];

  const typing = () =>
    field.selectionStart === field.selectionEnd ? tagAt(field.value, field.selectionStart) : undefined;

  function close() {
    nextSignal();
    offer([]);
  }

  /** @param {RankedTag[]} tags */
  function offer(tags) {
    offered = tags;
    menu.element.ariaBusy = null;
    menu.show(tags.map(option), true);
    const mark = tags.length > 0 && mirror.querySelector(`[data-start="${typing()?.start}"]`);
    if (!mark) return;
    const [under, box] = [mark.getBoundingClientRect(), element.getBoundingClientRect()];
    const room = box.width - menu.element.offsetWidth;
    menu.element.style.top = `${under.bottom - box.top}px`;
    menu.element.style.left = `${Math.max(0, Math.min(under.left - box.left, room))}px`;
  }

  async function complete() {
    const span = typing();
    if (!span) return close();
    const [prefix, signal] = [field.value.slice(span.start + 1, field.selectionStart), nextSignal()];
    // Until the reply comes, Enter must not take a tag that no longer fits.
    offer(offered.filter(({ tag }) => folded(tag).startsWith(folded(prefix))));
    menu.element.ariaBusy = "true";
    // The suggestions beside the field report a service that is down.
    const reply = await api.completions({ prefix, user, limit: OFFERED }, signal).catch(() => null);
    if (!signal.aborted) offer(reply?.tags ?? []);
  }

  function highlight() {
    const text = field.value;
    let done = 0;
    const pieces = tagSpans(text).flatMap(({ start, end }) => {
      const before = text.slice(done, start);
      done = end;
      return [before, html("mark", { "data-start": start }, text.slice(start, end))];
    });
    // The space gives an empty last line its height.
    fill(mirror, pieces, `${text.slice(done)} `);
  }

  /** @param {import("./draft.js").Edit} edit */
  function apply({ start, end, text }) {
    field.focus();
    field.setSelectionRange(start, end);
    // Only this deprecated call keeps the browser's undo history.
    if (document.execCommand("insertText", false, text)) return;
    field.setRangeText(text, start, end, "end");
    field.dispatchEvent(new Event("input"));
  }

  field.addEventListener("input", () => {
    highlight();
    void complete();
    changed(field.value);
  });
  field.addEventListener("keydown", (event) => {
    if (event.isComposing || menu.press(event)) return;
    if (["Escape", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"].includes(event.key)) close();
  });
  field.addEventListener("click", close);
  field.addEventListener("blur", close);
  highlight();
  return {
    element,
    add: (/** @type {string} */ tag) => apply(appended(field.value, tag)),
    replace: (/** @type {string} */ text) => apply({ start: 0, end: field.value.length, text }),
  };
}
