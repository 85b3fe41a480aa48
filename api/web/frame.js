// The navigation, the heading and the user picker around each view.

import { communities } from "./communities.js";
import { compose } from "./compose.js";
import { fill, html, icon } from "./dom.js";
import { forYou } from "./for-you.js";
import { brand } from "./parts.js";
import { userPicker } from "./picker.js";
import { address, route } from "./route.js";
import { status } from "./status.js";
import { trends } from "./trends.js";

/**
 * @typedef {object} Session
 * @property {string} user Whom the lists are for. It is empty for nobody.
 * @property {boolean} readOnly Whether the key can only ask for ranked tags.
 * @property {boolean} simulated Whether the events are the demo's.
 */

/**
 * @typedef {object} View
 * @property {string} name Its part of the address.
 * @property {string} title
 * @property {string} summary
 * @property {import("./dom.js").Icon} icon
 * @property {boolean} personal Whether it depends on the user.
 * @property {(session: Session) => import("./dom.js").Content} render
 */

const VIEWS = [compose, forYou, trends, communities, status];

/**
 * @param {Session} session
 * @param {() => void} leave Forgets the key.
 */
export function frame(session, leave) {
  const current = () => VIEWS.find(({ name }) => name === route().view) ?? compose;
  const links = VIEWS.map((view) => ({ view, link: html("a", {}, icon(view.icon), view.title) }));
  const picker = userPicker(session.readOnly, (user) => location.assign(address(current().name, user)));
  const [title, summary, content] = [html("h1", { tabindex: -1 }), html("p"), html("div", { class: "view" })];

  function show() {
    const view = current();
    session.user = route().user ?? session.user;
    for (const { view: target, link } of links) {
      link.href = address(target.name, session.user);
      link.ariaCurrent = target === view ? "page" : null;
    }
    document.title = `${view.title} · tagweave`;
    const followedLink = content.contains(document.activeElement);
    picker.set(session.user);
    picker.element.hidden = !view.personal;
    fill(title, view.title);
    fill(summary, view.summary);
    fill(content, view.render({ ...session }));
    scrollTo(0, 0);
    // The link is gone with its view, and would take the keyboard's place with it.
    if (followedLink) title.focus();
  }

  const side = html(
    "header",
    { class: "side" },
    brand("div"),
    html(
      "nav",
      { "aria-label": "Views" },
      links.map(({ link }) => link),
    ),
    session.simulated && badge("Simulated data", "Every user and post here is made up."),
    session.readOnly && badge("Read-only key", "It can ask for ranked tags, and nothing else."),
    html(
      "div",
      { class: "exits" },
      html("a", { href: "docs/" }, "API"),
      html("button", { class: "link", click: leave }, "Forget key"),
    ),
  );
  const heading = html("div", { class: "heading" }, html("div", {}, title, summary), picker.element);
  return { elements: [side, html("main", { class: "stage" }, heading, content)], show };
}

/**
 * @param {string} title
 * @param {string} detail
 */
const badge = (title, detail) => html("p", { class: "badge" }, html("b", {}, title), html("span", {}, detail));
