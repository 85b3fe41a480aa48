// What the service holds, how old its model is, and how well that model did.

import * as api from "./api.js";
import { fill, html } from "./dom.js";
import { capitalised, count, moment, number, percent, span } from "./format.js";
import { cause, notice, panel } from "./panel.js";
import { bar, card, facts, list } from "./parts.js";

/** @import { Ranker, Status } from "./replies.js" */

const GENERATOR_STATES = {
  off: "No generator is set, so the other sources answer alone.",
  loading: "The other sources answer while it is read from disk.",
  downloading: "The other sources answer until it arrives.",
  ready: "It writes tags for drafts and for users’ latest posts.",
  failed: "The other sources answer without it.",
};

/**
 * @param {string} name
 * @param {string} value
 * @param {string} detail
 */
const tile = (name, value, detail) =>
  html("div", { class: "card stat" }, html("h2", {}, name), html("b", {}, value), html("p", { class: "hint" }, detail));

/** @param {Status} status */
function tiles({ now, engine: { posts, newest_post, events_since_rebuild, model } }) {
  return html(
    "div",
    { class: "stats" },
    tile("Public posts", number(posts), newest_post ? `To ${moment(newest_post)}` : "None has arrived yet"),
    tile("New events", number(events_since_rebuild), "Applied since the last rebuild"),
    model && now
      ? tile("Model age", span(model.built_for, now), `For ${moment(model.built_for)}`)
      : tile("Model age", "None", "There is nothing to build one from"),
    tile("Communities", number(model?.communities ?? 0), `Among ${count(model?.users ?? 0, "user")}`),
  );
}

/**
 * @param {string} name
 * @param {Ranker} ranker
 */
function rankerRow(name, { trained, held_out, held_out_recall: recall }) {
  const origin = trained ? "Trained on this history" : "The shipped ranker";
  const detail = held_out > 0 ? `${origin} · ${count(held_out, "held-out question")}` : origin;
  return html(
    "div",
    { class: "row" },
    html("div", { class: "words" }, html("b", {}, name), html("span", { class: "reasons" }, detail)),
    recall === null
      ? html("span", { class: "figure" }, "Not measured")
      : [bar(recall), html("b", { class: "chance" }, percent(recall))],
  );
}

/** @param {Status} status */
function rankersCard({ simulated, engine: { model } }) {
  const head = { title: "Held-out recall@10", hint: "On the latest days, which the rankers were not trained on." };
  if (!model) return card(head, notice("pulse", "No model yet", "The first rebuild makes one."));
  const rows = [
    rankerRow("Recommendations", model.discover),
    rankerRow("Suggestions", model.suggest),
    rankerRow("Forecast", model.forecast),
  ];
  const caveat = "The posts are simulated, so these figures say nothing about real ones.";
  return card(head, list(rows, "rows"), simulated && html("p", { class: "note" }, caveat));
}

/** @param {Status["generator"]} generator */
const generatorCard = ({ state, model, queued, error }) =>
  card(
    {
      title: "Generator",
      hint: GENERATOR_STATES[state],
      tools: html("span", { class: `pill ${state}` }, capitalised(state)),
    },
    facts([
      ["Model", model],
      ["Waiting", state === "ready" && count(queued, "text")],
      ["Error", error],
    ]),
  );

/** @param {Status} status */
const serviceCard = ({ version, clock, rebuilding, rebuild_error, jetstream_connected: feed }) =>
  card(
    { title: "Service" },
    facts([
      ["Version", version],
      ["“Now” is", clock === "wall" ? "The wall clock" : "The time of the newest event"],
      ["Rebuild", rebuilding ? "Under way" : "Idle"],
      ["Last rebuild failed", rebuild_error],
      ["Jetstream", feed !== null && (feed ? "Connected" : "Not connected")],
    ]),
  );

/** @type {import("./frame.js").View} */
export const status = {
  name: "status",
  title: "Status",
  summary: "What the service holds, and how well its model did on data that it had not seen.",
  icon: "pulse",
  personal: false,
  render({ readOnly }) {
    const report = panel(async () => {
      const reply = await api.status();
      const others = html("div", { class: "stack" }, generatorCard(reply.generator), serviceCard(reply));
      return [tiles(reply), html("div", { class: "columns even" }, rankersCard(reply), others)];
    });
    const outcome = html("span", { class: "hint", role: "status" });
    const rebuild = html("button", { class: "button" }, "Rebuild the model");
    rebuild.addEventListener("click", async () => {
      // Unlike `disabled`, this lets the button keep the focus.
      if (rebuild.ariaDisabled) return;
      rebuild.ariaDisabled = "true";
      fill(outcome, "Rebuilding…");
      const result = await api.rebuild().then(() => "The new model is serving.", cause);
      await report.refresh();
      fill(outcome, result);
      rebuild.ariaDisabled = null;
    });
    const refresh = html("button", { class: "button", click: () => report.refresh() }, "Refresh");
    return [report.element, !readOnly && html("div", { class: "tools" }, refresh, rebuild, outcome)];
  },
};
