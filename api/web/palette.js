// Which community has which colour.

/** More colours than this cannot be told apart. charts.css defines them. */
const HUES = 10;

/** @typedef {ReturnType<typeof palette>} Palette */

/**
 * The largest communities get a colour each, and the others share grey.
 * @param {import("./replies.js").Community[]} communities Largest first.
 */
export function palette(communities) {
  const named = communities.slice(0, HUES);
  /** @param {number | null | undefined} id */
  const rank = (id) => {
    const found = named.findIndex((community) => community.id === id);
    return found < 0 ? named.length : found;
  };
  /** @param {number} place */
  const at = (place) => (place < named.length ? `hue-${place}` : "hue-other");
  return { named, rank, at, of: (/** @type {number | null | undefined} */ id) => at(rank(id)) };
}
