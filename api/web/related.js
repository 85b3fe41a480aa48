// Tags as buttons, each of which opens the tags that people write beside it.

import * as api from "./api.js";
import { fill, html, icon } from "./dom.js";
import { notice, panel } from "./panel.js";
import { hashtag, list, reasons } from "./parts.js";

const RELATED = 8;

/**
 * @param {string} tag
 * @param {string} style
 * @param {(tag: string) => void} open
 */
export const tagButton = (tag, style = "plain", open = showRelated) =>
  html("button", { class: style, "aria-haspopup": "dialog", click: () => open(tag) }, hashtag(tag));

/** @param {string[]} tags */
export const tagChips = (tags) =>
  list(
    tags.map((tag) => tagButton(tag, "chip")),
    "chips",
  );

/** @param {string} first */
function showRelated(first) {
  const title = html("h2");
  const close = html("button", { class: "round", "aria-label": "Close" }, icon("cross"));
  const body = html("div");
  const dialog = html(
    "dialog",
    { class: "card", "aria-label": "Related tags", closedby: "any" },
    html("header", {}, title, close),
    body,
  );

  /** @param {string} tag */
  function show(tag) {
    const related = panel(async (signal) => {
      const { tags } = await api.related(tag, { limit: RELATED }, signal);
      if (tags.length === 0) return notice("hash", "No related tags", "Too few people write it beside another tag.");
      const rows = tags.map((ranked) =>
        html(
          "div",
          { class: "row" },
          html("div", { class: "words" }, tagButton(ranked.tag, "plain", show), reasons(ranked)),
        ),
      );
      return list(rows, "rows");
    });
    fill(title, "Written beside ", hashtag(tag));
    fill(body, related.element);
    close.focus();
  }

  close.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  // Inside the view, it goes when the view does.
  document.querySelector(".view")?.append(dialog);
  dialog.showModal();
  show(first);
}
