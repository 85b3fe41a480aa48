// The composer: a draft, and the tags that fit it as it is typed.

import * as api from "./api.js";
import { html, icon } from "./dom.js";
import { editor } from "./editor.js";
import { notice, panel } from "./panel.js";
import { card, hashtag, list, reasons, scoreBar, skippedNote } from "./parts.js";

const SUGGESTED = 8;

/** A list that changes with each word is only glanced at. */
const REASONS = 2;

/** Milliseconds without a keystroke before the service is asked. It is about the gap between words. */
const TYPING_PAUSE = 120;

/** Drafts on subjects that the simulated community writes about. */
const EXAMPLES = Object.entries({
  Baking: "Third try at a sourdough loaf, and the crust is finally right. Rye bread next",
  Stars: "Clear sky tonight, so we stayed up for Andromeda and the meteor shower",
  עברית: "רכיבת בוקר נהדרת לאורך החוף",
});

const KEYS = [
  { keys: ["#"], does: "complete a tag" },
  { keys: [navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl", "Enter"], does: "add the first suggestion" },
  { keys: ["Tab"], does: "go to the suggestions" },
];

/** It outlives the view, so that the same draft can be tried as another user. */
let draft = "";

/**
 * @param {HTMLElement} rows
 * @param {KeyboardEvent} event
 */
function moveFocus(rows, event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const buttons = [...rows.querySelectorAll("button")];
  buttons.at((buttons.findIndex((button) => button === event.target) + step) % buttons.length)?.focus();
  event.preventDefault();
}

/** @type {import("./frame.js").View} */
export const compose = {
  name: "compose",
  title: "Compose",
  summary: "Write a post, and get the hashtags that fit it and its author.",
  icon: "pen",
  personal: true,
  render({ user, simulated }) {
    const field = editor(draft, user, (text) => {
      draft = text;
      void suggestions.refresh(TYPING_PAUSE);
    });

    const suggestions = panel(async (signal) => {
      const reply = await api.suggestions(draft, { user, limit: SUGGESTED }, signal);
      const best = reply.tags[0]?.score;
      if (best === undefined) {
        return [notice("hash", "No suggestions yet", "They appear once posts with tags arrive."), skippedNote(reply)];
      }
      const rows = reply.tags.map((ranked) => {
        const words = html("span", { class: "words" }, hashtag(ranked.tag), reasons(ranked, REASONS));
        const row = html("button", { class: "row" }, icon("plus"), words, scoreBar(ranked, best));
        row.addEventListener("click", () => {
          field.add(ranked.tag);
          // The next list is a moment away, and a second press should not add the tag again.
          row.parentElement?.remove();
        });
        return row;
      });
      return [list(rows, "rows suggestions"), skippedNote(reply)];
    });

    suggestions.element.addEventListener("keydown", (event) => moveFocus(suggestions.element, event));
    field.element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      suggestions.element.querySelector("ul")?.querySelector("button")?.click();
    });

    const examples = EXAMPLES.map(([name, text]) =>
      html("button", { class: "chip", click: () => field.replace(text) }, name),
    );
    const tools = simulated && html("div", { class: "tools hint" }, "Try", examples);
    const keys = KEYS.map(({ keys: names, does }) => [...names.map((name) => html("kbd", {}, name)), does]);
    return html(
      "div",
      { class: "columns wide-second" },
      card({ title: "Draft", tools }, field.element, list(keys, "keys")),
      card({ title: "Suggestions" }, suggestions.element),
    );
  },
};
