// A user's recommendations with their reasons, beside their profile.

import * as api from "./api.js";
import { fill, html, icon } from "./dom.js";
import { cause, notice, panel } from "./panel.js";
import { card, choice, hashtag, list, reasons, scoreBar, skippedNote, sourceName } from "./parts.js";
import { profileCard } from "./profile.js";
import { tagButton } from "./related.js";

/** @import { Session, View } from "./frame.js" */
/** @import { RankedTag } from "./replies.js" */

/** @type {[string, string][]} */
const METHODS = [
  ["learned", "Learned"],
  ["community", "Community"],
];

/** @param {Session} session */
function recommendationsCard({ user, readOnly }) {
  let method = "learned";
  const toast = html("div", { class: "toast", role: "status" });

  /**
   * @param {"dismiss" | "undismiss"} type
   * @param {string} tag
   */
  async function send(type, tag) {
    try {
      await api.send({ type, user, tag });
    } catch (error) {
      return fill(toast, cause(error));
    }
    const undo = html("button", { class: "link", click: () => send("undismiss", tag) }, "Undo");
    if (type === "dismiss") fill(toast, html("span", {}, "Dismissed ", hashtag(tag)), undo);
    await tags.refresh();
    if (type === "undismiss") {
      fill(toast);
      tags.element.querySelector("button")?.focus();
    }
  }

  /**
   * @param {RankedTag} ranked
   * @param {number} best
   */
  function row(ranked, best) {
    const { tag, sources } = ranked;
    const dismiss = {
      class: "round",
      title: "Dismiss",
      "aria-label": `Dismiss #${tag}`,
      click: () => send("dismiss", tag),
    };
    const generated = sources.includes("generator") && html("span", { class: "pill" }, sourceName("generator"));
    return html(
      "div",
      { class: "row" },
      html("div", { class: "words" }, html("div", { class: "tools" }, tagButton(tag), generated), reasons(ranked)),
      scoreBar(ranked, best),
      !readOnly && html("button", dismiss, icon("cross")),
    );
  }

  const tags = panel(async (signal) => {
    const reply = await api.recommendations(user, { method }, signal);
    const rows = reply.tags.map((ranked) => row(ranked, reply.tags[0]?.score ?? 0));
    return [
      rows.length > 0
        ? list(rows, "rows ranked")
        : notice("hash", "Nothing to recommend yet", "There is no tag in public use that is new to this user."),
      skippedNote(reply),
      readOnly && rows.length > 0 && html("p", { class: "note" }, "Dismissing a tag needs the full key."),
    ];
  });

  const tools = choice("Method", METHODS, method, (chosen) => {
    method = chosen;
    void tags.refresh();
  });
  return card({ title: "Recommended tags", tools }, tags.element, toast);
}

/** @type {View} */
export const forYou = {
  name: "for-you",
  title: "For you",
  summary: "Tags that this user has never used, and why each might suit them.",
  icon: "person",
  personal: true,
  render: (session) =>
    session.user === ""
      ? html(
          "div",
          { class: "card" },
          notice("person", "Pick a user", "Type an id in the field above and press Enter."),
        )
      : html("div", { class: "columns wide-first" }, recommendationsCard(session), profileCard(session.user)),
};
