// The communities: a map, how members moved, and what each writes about.

import * as api from "./api.js";
import { html } from "./dom.js";
import { flowsCard } from "./flows.js";
import { count } from "./format.js";
import { mapCard } from "./map.js";
import { palette } from "./palette.js";
import { notice, panel } from "./panel.js";
import { card, topicList } from "./parts.js";
import { tagChips } from "./related.js";

/** The most communities that get a card. It fills rows of two and of three. */
const LISTED = 48;
const TAGS = 6;

/** @type {import("./frame.js").View} */
export const communities = {
  name: "communities",
  title: "Communities",
  summary: "Groups that follow, repost and write like each other, and hold together over time.",
  icon: "graph",
  personal: false,
  render: ({ user }) =>
    panel(async () => {
      const all = await api.communities(LISTED + 1);
      if (all.length === 0) {
        return notice("graph", "No communities yet", "They are found at a rebuild, once users follow or post.");
      }
      const colours = palette(all);
      const cards = all.slice(0, LISTED).map(({ id, size, topics, tags }) => {
        const tools = html("span", { class: "figure" }, count(size, "member"));
        const element = card({ title: `Community ${id}`, tools }, tagChips(tags.slice(0, TAGS)), topicList(topics));
        element.classList.add("community", colours.of(id));
        return element;
      });
      // The first map after a rebuild is slow on a large graph, and the cards need not wait for it.
      const charts = panel(async () => {
        const graph = await api.graph();
        return html(
          "div",
          { class: "columns wide-first even" },
          mapCard(graph, colours, user),
          flowsCard(graph, colours),
        );
      });
      return [
        charts.element,
        html("div", { class: "tiles" }, cards),
        all.length > LISTED && html("p", { class: "note" }, `These are the ${LISTED} largest.`),
      ];
    }).element,
};
