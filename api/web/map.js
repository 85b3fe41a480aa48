// The map of one layer of the graph in one period.

import { fill, html, svg } from "./dom.js";
import { count, number, periodNames } from "./format.js";
import { layout } from "./layout.js";
import { card, choice, hashtag } from "./parts.js";
import { address } from "./route.js";

/** @import { Edge, Graph } from "./replies.js" */
/** @import { Point } from "./layout.js" */
/** @import { Palette } from "./palette.js" */

/** @type {[string, string][]} */
const LAYERS = [
  ["following", "Following"],
  ["retweet", "Reposts and tags"],
];

/** The share of a community's dots, at each end, that its label need not clear. */
const STRAYS = 0.05;

/** @param {number} share */
const along = (share) => `${(share * 100).toFixed(2)}%`;

/**
 * One path for each colour, since thousands of lines are slow to draw. Ties between communities are grey.
 * @param {Edge[]} edges
 * @param {Point[]} points
 * @param {string[]} hues Each node's.
 */
function ties(edges, points, hues) {
  const paths = new Map([["hue-other", ""]]);
  for (const { source, target } of edges) {
    const [from, to] = [points[source], points[target]];
    const hue = (hues[source] === hues[target] && hues[source]) || "hue-other";
    if (from && to) paths.set(hue, `${paths.get(hue) ?? ""}M${from.x} ${from.y}L${to.x} ${to.y}`);
  }
  const drawn = [...paths].map(([hue, d]) => svg("path", { class: hue, d }));
  return svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, drawn);
}

/**
 * A community's number and leading tag, on the outer side of its members.
 * @param {import("./replies.js").Community} community
 * @param {Point[]} members
 * @param {string} hue
 */
function label({ id, tags: [tag] }, members, hue) {
  if (members.length === 0) return null;
  const sorted = (/** @type {"x" | "y"} */ axis) => members.map((point) => point[axis]).toSorted((a, b) => a - b);
  const [across, down, stray] = [sorted("x"), sorted("y"), Math.floor(members.length * STRAYS)];
  const [top = 0, bottom = 0] = [down[stray], down.at(-1 - stray)];
  const isLow = top > 0.5;
  const element = html(
    "span",
    { class: `place ${hue} ${isLow ? "below" : "above"}` },
    html("b", {}, String(id)),
    tag && hashtag(tag),
  );
  element.style.setProperty("--across", along(across[members.length >> 1] ?? 0));
  element.style.top = along(isLow ? bottom : top);
  return element;
}

/**
 * @param {Graph} graph
 * @param {Palette} colours
 * @param {string} user Whose dot is ringed.
 */
export function mapCard({ nodes, layers, periods, users }, colours, user) {
  let [layer, period] = ["following", periods.length - 1];
  const [map, caption] = [html("div", { class: "map" }), html("p", { class: "note", role: "status" })];

  function draw() {
    const edges = layers.find((other) => other.layer === layer && other.period === period)?.edges ?? [];
    const groups = nodes.map((node) => colours.rank(node.periods[period]));
    const [points, hues] = [layout(groups, colours.named.length, edges), groups.map(colours.at)];
    const dots = points.map(({ x, y }, index) => {
      const id = nodes[index]?.user ?? "";
      const dot = svg(
        "circle",
        { class: hues[index], cx: along(x), cy: along(y), r: id === user ? 7 : 4 },
        svg("title", {}, id),
      );
      dot.classList.toggle("chosen", id === user);
      dot.addEventListener("click", () => location.assign(address("for-you", id)));
      return dot;
    });
    const labels = colours.named.map((community, rank) =>
      label(
        community,
        points.filter((_, index) => groups[index] === rank),
        colours.at(rank),
      ),
    );
    const picture = { role: "img", "aria-label": "Users as dots, coloured by community, and their ties as lines" };
    fill(map, svg("svg", picture, ties(edges, points, hues), dots), labels);
    const who = nodes.length < users ? `${number(nodes.length)} of ${count(users, "user")}` : count(users, "user");
    fill(caption, `${who} and their ${count(edges.length, "strongest tie")}. A dot opens that user’s list.`);
  }

  const layerChoice = choice("Layer", LAYERS, layer, (chosen) => {
    layer = chosen;
    draw();
  });
  const periodChoice = choice("Period", [...periodNames(periods).entries()], period, (chosen) => {
    period = chosen;
    draw();
  });
  draw();
  return card(
    { title: "Map", tools: layerChoice },
    map,
    html("div", { class: "tools hint" }, "Period from", periodChoice),
    caption,
  );
}
