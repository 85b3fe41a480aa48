// A user's community, topics and four dimensions.

import * as api from "./api.js";
import { html, theirs } from "./dom.js";
import { count } from "./format.js";
import { notice, panel } from "./panel.js";
import { card, list, topicList } from "./parts.js";
import { tagChips } from "./related.js";
import { address } from "./route.js";

/** @import { Content } from "./dom.js" */

/** How many of a user's tags, and of their neighbours, are shown. */
const SHOWN = 6;

const NOTHING = "Nothing yet";

/**
 * @param {string} title
 * @param {Content[]} content
 */
const part = (title, ...content) => html("div", { class: "part" }, html("h3", {}, title), ...content);

/** @param {(Node | string | false)[]} items */
function line(items) {
  const given = items.filter(Boolean);
  return html("p", {}, given.length > 0 ? given.flatMap((item) => [item, " · "]).slice(0, -1) : NOTHING);
}

/** @param {import("./replies.js").Profile} profile */
function describe({ user, community, topics, demographic, social, behavioural, homophilic }) {
  const { handle, location, age } = demographic;
  const neighbours = homophilic.neighbours
    .slice(0, SHOWN)
    .map((other) => html("a", { class: "chip", href: address("for-you", other.user) }, theirs(other.user)));
  const home =
    community === null
      ? html("span", { class: "hint" }, "In no community yet")
      : html("a", { href: address("communities", user) }, `Community ${community}`);
  const avatar = html("span", { class: "avatar", "aria-hidden": "true" }, [...user][0]);
  return [
    html("div", { class: "person" }, avatar, html("div", { class: "words" }, html("b", {}, theirs(user)), home)),
    part("Topics", topics.length > 0 ? topicList(topics) : line([])),
    part(
      "Demographic",
      line([
        handle !== null && theirs(`@${handle}`),
        location !== null && theirs(location),
        age !== null && `age ${age}`,
      ]),
    ),
    part(
      "Social",
      line([
        `Follows ${count(social.following, "person", "people")}`,
        count(social.followers, "follower"),
        count(social.responses, "response"),
      ]),
    ),
    part(
      "Behavioural",
      line([count(behavioural.posts, "post"), count(behavioural.reposts, "repost")]),
      tagChips(behavioural.tags.slice(0, SHOWN)),
    ),
    part("Homophilic: the most alike", neighbours.length > 0 ? list(neighbours, "chips") : line([])),
  ];
}

/** @param {string} user */
export function profileCard(user) {
  const { element } = panel(async () => {
    const profile = await api.profile(user);
    if (profile.known) return describe(profile);
    return notice("person", "A new user", "There are no events from ", theirs(user), ", so they get what is popular.");
  });
  return card({ title: "Profile" }, element);
}
