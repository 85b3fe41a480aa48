// What is shown before the service has taken a key.

import { html } from "./dom.js";
import { brand } from "./parts.js";

/** @param {Node} content */
export const lobby = (content) =>
  html("main", { class: "lobby" }, html("div", { class: "card" }, brand("h1"), content));

/**
 * @param {boolean} refused Whether the last key was wrong.
 * @param {(key: string) => void} enter
 */
export function keyForm(refused, enter) {
  const input = html("input", { type: "password", required: true, autocomplete: "off" });
  const form = html(
    "form",
    {},
    html("label", {}, "API key", input),
    refused && html("p", { class: "fault", role: "alert" }, "The service did not accept that key."),
    html("button", { class: "button primary" }, "Open"),
    html(
      "p",
      { class: "hint" },
      ["Use ", html("code", {}, "TAGWEAVE_API_KEY"), ", or the file ", html("code", {}, "api-key")],
      " in the data folder. The key is kept only until this tab closes.",
    ),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    enter(input.value.trim());
  });
  return form;
}
