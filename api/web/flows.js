// How members moved between communities, as bands from each period to the next.

import { html, svg } from "./dom.js";
import { count, percent, periodNames } from "./format.js";
import { notice } from "./panel.js";
import { card, list } from "./parts.js";

/** @import { Graph } from "./replies.js" */
/** @import { Palette } from "./palette.js" */
/** @typedef {Graph["flows"][number]} Flow */

/** The space between two communities, as a share of all users. */
const GAP = 0.025;
/** Half a period's block, as a share of the distance between periods. */
const BLOCK = 0.06;

/** @param {{ users: number }[]} flows */
const total = (flows) => flows.reduce((sum, { users }) => sum + users, 0);

/**
 * The flows between colours, in the order that they are stacked. All grey communities count as one.
 * @param {Flow[]} flows
 * @param {Palette} colours
 */
function bands(flows, colours) {
  /** @type {Map<string, { period: number, from: number, to: number, users: number }>} */
  const merged = new Map();
  for (const flow of flows) {
    const ends = { period: flow.period, from: colours.rank(flow.from), to: colours.rank(flow.to) };
    const key = Object.values(ends).join();
    merged.set(key, { ...ends, users: flow.users + (merged.get(key)?.users ?? 0) });
  }
  return [...merged.values()].toSorted((a, b) => a.from - b.from || a.to - b.to);
}

/**
 * One unit across is a period, and one unit down is a user.
 * @param {Graph} graph
 * @param {Palette} colours
 */
function chart({ flows, periods, users }, colours) {
  const all = bands(flows, colours);
  const name = (/** @type {number} */ rank) =>
    colours.named[rank] ? `community ${colours.named[rank].id}` : "smaller communities or none";
  let height = 0;
  const columns = periods.map((_, period) => {
    let top = 0;
    return Array.from({ length: colours.named.length + 1 }, (__, rank) => {
      const leaving = all.filter((band) => band.period === period && band.from === rank);
      const arriving = all.filter((band) => band.period === period - 1 && band.to === rank);
      const block = { rank, top, size: Math.max(total(leaving), total(arriving)), left: top, arrived: top };
      if (block.size > 0) height = Math.max(height, top + block.size);
      top += block.size + GAP * users;
      return block;
    });
  });

  const ribbons = all.map(({ period, from, to, users: size }) => {
    const [source, target] = [columns[period]?.[from], columns[period + 1]?.[to]];
    if (!source || !target) return null;
    const [x0, x, x1, y0, y1] = [period + BLOCK, period + 0.5, period + 1 - BLOCK, source.left, target.arrived];
    source.left += size;
    target.arrived += size;
    const d = `M${x0} ${y0}C${x} ${y0} ${x} ${y1} ${x1} ${y1}v${size}C${x} ${y1 + size} ${x} ${y0 + size} ${x0} ${y0 + size}z`;
    const title = `${count(size, "user")} ${from === to ? "stayed in" : `went from ${name(from)} to`} ${name(to)}`;
    return svg("path", { class: `${colours.at(from)} ${from === to ? "stay" : "move"}`, d }, svg("title", {}, title));
  });
  const blocks = columns.flatMap((column, period) =>
    column.map(({ rank, top, size }) =>
      svg(
        "rect",
        { class: colours.at(rank), x: period - BLOCK, y: top, width: 2 * BLOCK, height: size },
        svg("title", {}, `${count(size, "user")} in ${name(rank)}`),
      ),
    ),
  );
  const viewBox = `${-BLOCK} 0 ${periods.length - 1 + 2 * BLOCK} ${height}`;
  const label = "Each community’s members in each period, with bands for those who stayed and moved";
  return svg("svg", { viewBox, preserveAspectRatio: "none", role: "img", "aria-label": label }, ribbons, blocks);
}

/**
 * The chart's gist in words, for those who cannot see or point at it.
 * @param {Graph} graph
 */
function summary({ flows, periods }) {
  const placed = flows.filter(({ from, to }) => from !== null && to !== null);
  const moves = placed.filter(({ from, to }) => from !== to).toSorted((a, b) => b.users - a.users);
  const largest = moves
    .slice(0, 1)
    .map(
      ({ period, from, to, users }) =>
        ` The largest move is ${count(users, "user")} from community ${from} to ${to} (${periodNames(periods)[period + 1]}).`,
    );
  const stayed = `${percent(1 - (total(moves) / total(placed) || 0))} of members stay from one period to the next.`;
  return html("p", { class: "note" }, stayed, largest);
}

/**
 * @param {Graph} graph
 * @param {Palette} colours
 */
export function flowsCard(graph, colours) {
  const head = { title: "Movement", hint: "Between communities, period by period." };
  if (graph.flows.length === 0)
    return card(head, notice("graph", "No movement yet", "It takes two periods to show any."));
  return card(
    head,
    html("div", { class: "flows" }, chart(graph, colours)),
    list(periodNames(graph.periods), "axis"),
    summary(graph),
  );
}
