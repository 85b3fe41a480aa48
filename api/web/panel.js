// Parts of the page that wait for the service, and what they say when it has nothing or fails.

import { hasCode } from "./api.js";
import { fill, html, icon } from "./dom.js";
import { capitalised } from "./format.js";

/** @import { Content, Icon } from "./dom.js" */

/**
 * @param {Icon} picture
 * @param {string} title
 * @param {Content[]} detail
 */
export const notice = (picture, title, ...detail) =>
  html("div", { class: "notice" }, icon(picture), html("b", {}, title), html("p", {}, ...detail));

/** @param {unknown} error */
export const cause = (error) => `${capitalised(error instanceof Error ? error.message : String(error))}.`;

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  if (hasCode(error, "read_only_key")) {
    const detail = "The read-only key opens suggestions, recommendations and trends. Forget it to enter the full one.";
    return notice("lock", "This needs the full key", detail);
  }
  const element = notice("alert", "That did not work", cause(error));
  element.role = "alert";
  element.append(html("button", { class: "button", click: retry }, "Try again"));
  return element;
}

/** Hands out signals, each of which cancels the one before, so that a slow reply cannot overwrite a newer one. */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/**
 * An element that shows what `load` gives. The old content stays while `refresh` fetches the new.
 * @param {(signal: AbortSignal) => Promise<Content>} load
 */
export function panel(load) {
  const element = html("div", { class: "panel" }, html("div", { class: "skeleton" }));
  const buttons = () => [...element.querySelectorAll("button")];
  const nextSignal = latestOnly();

  /** @param {number} delay Milliseconds in which a later call replaces this one before it is sent. */
  async function refresh(delay = 0) {
    const signal = nextSignal();
    element.ariaBusy = "true";
    if (delay > 0) await new Promise((resolve) => setTimeout(resolve, delay));
    if (signal.aborted) return;
    const content = await load(signal).catch((error) => failure(error, () => refresh()));
    if (signal.aborted) return;
    const focused = buttons().findIndex((button) => button === document.activeElement);
    fill(element, content);
    element.ariaBusy = null;
    if (focused >= 0) (buttons()[focused] ?? buttons().at(-1))?.focus();
  }

  void refresh();
  return { element, refresh };
}
