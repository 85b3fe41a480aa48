// The list that drops from a text field, which keeps the focus while the arrow keys move through it.

import { fill, html, newId } from "./dom.js";

/** @typedef {{ value: string, label: import("./dom.js").Content }} Option */

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} label
 * @param {(value: string) => void} pick
 */
export function listbox(field, label, pick) {
  const element = html("ul", { id: newId(), class: "listbox", role: "listbox", "aria-label": label, hidden: true });
  /** @type {Option[]} */
  let options = [];
  let active = -1;

  /** @param {number} index */
  function activate(index) {
    active = index;
    [...element.children].forEach((row, place) => (row.ariaSelected = String(place === index)));
    const row = element.children[index];
    if (row) field.setAttribute("aria-activedescendant", row.id);
    else field.removeAttribute("aria-activedescendant");
  }

  /**
   * @param {Option[]} offered With none, the list closes.
   * @param {boolean} preselect Whether Enter takes the first without an arrow key.
   */
  function show(offered, preselect = false) {
    // A late reply must not take back the row that the arrow keys have reached.
    const kept = active > 0 ? offered.findIndex(({ value }) => value === options[active]?.value) : -1;
    options = offered;
    const row = (/** @type {Option} */ option) =>
      html("li", { id: newId(), role: "option", click: () => pick(option.value) }, option.label);
    fill(element, options.map(row));
    element.hidden = options.length === 0;
    if (field.role === "combobox") field.ariaExpanded = String(!element.hidden);
    activate(Math.max(kept, preselect ? 0 : -1));
  }

  /**
   * Acts on a key, and says whether it was one of the list's.
   * @param {KeyboardEvent} event
   */
  function press(event) {
    if (element.hidden || event.shiftKey || event.ctrlKey || event.metaKey) return false;
    const chosen = options[active];
    if (event.key === "ArrowDown") activate((active + 1) % options.length);
    else if (event.key === "ArrowUp") activate(active > 0 ? active - 1 : options.length - 1);
    else if (chosen && (event.key === "Enter" || event.key === "Tab")) pick(chosen.value);
    else return false;
    event.preventDefault();
    return true;
  }

  field.setAttribute("aria-controls", element.id);
  field.ariaAutoComplete = "list";
  // Pressing on a row would blur the field, and close the list before the click.
  element.addEventListener("mousedown", (event) => event.preventDefault());
  return { element, show, press };
}
