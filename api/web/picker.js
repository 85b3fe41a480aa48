// Chooses whom the lists are for. Any id can be typed, known or not.

import * as api from "./api.js";
import { html, icon, theirs } from "./dom.js";
import { listbox } from "./listbox.js";
import { latestOnly } from "./panel.js";

const OFFERED = 8;

/**
 * @param {boolean} readOnly The read-only key cannot list users.
 * @param {(user: string) => void} choose
 */
export function userPicker(readOnly, choose) {
  const input = html("input", {
    role: "combobox",
    "aria-label": "User",
    "aria-expanded": "false",
    placeholder: "Type a user’s id",
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const matches = listbox(input, "Users", pick);
  const nextSignal = latestOnly();
  let current = "";

  /** @param {string} user */
  function set(user) {
    nextSignal();
    matches.show([]);
    input.value = current = user;
  }

  /** @param {string} user */
  function pick(user) {
    const changed = user !== current;
    set(user);
    if (changed) choose(user);
  }

  /** @param {string} prefix */
  async function search(prefix) {
    if (readOnly) return;
    const signal = nextSignal();
    // The field works without the list, and the view reports a service that is down.
    const users = await api.users({ prefix, limit: OFFERED }, signal).catch(() => []);
    if (!signal.aborted) matches.show(users.map((user) => ({ value: user, label: theirs(user) })));
  }

  input.addEventListener("focus", () => input.select());
  input.addEventListener("click", () => search(input.value === current ? "" : input.value));
  input.addEventListener("input", () => search(input.value));
  input.addEventListener("blur", () => set(current));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || matches.press(event)) return;
    if (event.key === "Enter") pick(input.value.trim());
    if (event.key === "Escape") set(current);
    if (event.key === "ArrowDown") void search("");
  });
  return { element: html("div", { class: "picker" }, icon("person"), input, matches.element), set };
}
