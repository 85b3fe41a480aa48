// Builds elements. A string always becomes a text node, so nothing that users write is parsed as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Child | Child[]} Content */
/** @typedef {Record<string, string | number | boolean | undefined | (() => unknown)>} Attributes */

/**
 * Replaces an element's children, leaving out the absent ones.
 * @param {Element} element
 * @param {Content[]} content
 */
export function fill(element, ...content) {
  element.replaceChildren(...content.flat().filter((child) => typeof child === "string" || child instanceof Node));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener for the event of that name.
 * @param {Content[]} content
 */
function build(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...content);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function html(name, attributes = {}, ...content) {
  return build(document.createElement(name), attributes, content);
}

/**
 * @template {keyof SVGElementTagNameMap} Name
 * @param {Name} name
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function svg(name, attributes = {}, ...content) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, content);
}

/**
 * Users' text, isolated so that its direction cannot reorder what stands beside it.
 * @param {string} text
 */
export const theirs = (text) => html("bdi", {}, text);

let ids = 0;
export const newId = () => `id-${++ids}`;

const ICONS = {
  pen: "M4 20l1-4.5L16 4.5l3.5 3.5-11 11zM13.5 7l3.5 3.5",
  person: "M12 12a4 4 0 100-8 4 4 0 000 8zM4.5 20c1-3.5 4-5 7.5-5s6.5 1.5 7.5 5",
  rise: "M3 17l6-6 4 4 8-8M15 7h6v6",
  graph:
    "M9 7a3 3 0 10-6 0 3 3 0 006 0zM21 8a3 3 0 10-6 0 3 3 0 006 0zM14 18a3 3 0 10-6 0 3 3 0 006 0zM9 7.3l6 .4M7.2 9.8l2.6 5.4M16.3 10.5l-3.6 5",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  cross: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 018 0v3",
  hash: "M10 4L8 20M16 4l-2 16M5 9h15M4 15h15",
  alert: "M12 4l9 16H3zM12 10v4M12 17v.1",
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
