// Places a graph's nodes by forces. It has no randomness, so the same graph always gives the same map.

/** @typedef {{ x: number, y: number }} Point */

const STEPS = 120;
/** The longest first step, as a share of the map's radius. Steps shrink to nothing. */
const FIRST_STEP = 0.06;
/** The strengths of the three forces, chosen by eye for a few hundred nodes with six ties each. */
const [REPULSION, TIE, HOME] = [1.1, 0.04, 1];
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/**
 * Ties draw nodes together and all nodes push each other apart. Each is also drawn to its group's place on a ring,
 * so that a group stays where it is from one layer or period to the next.
 * @param {number[]} groups Each node's group, from 0 to `ring`. Group `ring` has its place in the middle.
 * @param {number} ring
 * @param {import("./replies.js").Edge[]} edges
 * @returns {Point[]} Coordinates from 0 to 1.
 */
export function layout(groups, ring, edges) {
  const nodes = groups.map((group, index) => {
    // Alternating sides keeps the largest groups, which come first, from crowding each other.
    const turn = (group % 2 === 0 ? group / 2 : Math.ceil(ring / 2) + (group - 1) / 2) / ring;
    const [angle, radius] = [Math.PI * (2 * turn + 1), group < ring ? 1 : 0];
    const home = { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
    const [spin, offset] = [index * GOLDEN_ANGLE, 0.3 * Math.sqrt((index + 1) / groups.length)];
    return { home, x: home.x + offset * Math.cos(spin), y: home.y + offset * Math.sin(spin), dx: 0, dy: 0 };
  });

  for (let step = 0; step < STEPS; step++) {
    for (const node of nodes) {
      node.dx = HOME * (node.home.x - node.x);
      node.dy = HOME * (node.home.y - node.y);
      for (const other of nodes) {
        const x = node.x - other.x;
        const y = node.y - other.y;
        const push = REPULSION / nodes.length / (x * x + y * y + 1e-5);
        node.dx += x * push;
        node.dy += y * push;
      }
    }
    for (const { source, target } of edges) {
      const [from, to] = [nodes[source], nodes[target]];
      if (!from || !to) continue;
      const [x, y] = [TIE * (to.x - from.x), TIE * (to.y - from.y)];
      from.dx += x;
      from.dy += y;
      to.dx -= x;
      to.dy -= y;
    }
    const longest = FIRST_STEP * (1 - step / STEPS);
    for (const node of nodes) {
      const scale = Math.min(0.5, longest / Math.hypot(node.dx, node.dy));
      node.x += node.dx * scale;
      node.y += node.dy * scale;
    }
  }

  const [across, down] = [fit(nodes.map(({ x }) => x)), fit(nodes.map(({ y }) => y))];
  return nodes.map(({ x, y }) => ({ x: across(x), y: down(y) }));
}

/** @param {number[]} values */
function fit(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (/** @type {number} */ value) => (most > least ? (value - least) / (most - least) : 0.5);
}
