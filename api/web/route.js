// The address's fragment: `#VIEW?user=ID`, or `#key=KEY` on the way in.

import { key } from "./api.js";

/**
 * @param {string} view
 * @param {string} user
 */
export const address = (view, user) => `#${view}?${new URLSearchParams({ user })}`;

/** The view and the user that the address names. `user` is null if it does not say, and empty for nobody. */
export function route() {
  const [view = "", query = ""] = location.hash.slice(1).split(/\?(.*)/s);
  return { view, user: new URLSearchParams(query).get("user") };
}

/** Moves a key out of the address, where it could be seen or copied, and says whether there was one. */
export function takeKey() {
  const written = /^#key=(.*)/s.exec(location.hash)?.[1];
  if (written === undefined) return false;
  history.replaceState(null, "", location.pathname + location.search);
  // Unlike in a query, `+` and `&` stand for themselves: keys are often base64.
  key.set(new URLSearchParams(`key=${written.replaceAll(/[+&]/g, encodeURIComponent)}`).get("key") ?? "");
  return true;
}
