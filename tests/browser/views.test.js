import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, VIEWS, overflow, settled, visit } from "./support/browser.js";
import { ask, serve } from "./support/server.js";
import { card, isFocused, shownTags, suite, tagsOf } from "./support/suite.js";
import { MARKUP, SURGING_TAG, TOWN } from "./support/town.js";

const { server, open } = await suite(await serve(TOWN));

test("a user's list is the service's, with its reasons, by either method", async (t) => {
  const page = await open(t, "for-you?user=birder1");
  const [list, reply] = [card(page, "Recommended tags"), await ask(server, "users/birder1/recommendations")];
  assert.deepEqual(await shownTags(list), tagsOf(reply));
  assert.ok((await list.innerText()).toLowerCase().includes(reply.tags[0].reasons[0].text.toLowerCase()));

  await Promise.all([page.waitForRequest(/method=community/), page.getByRole("radio", { name: "Community" }).check()]);
  await settled(page);
  assert.deepEqual(await shownTags(list), tagsOf(await ask(server, "users/birder1/recommendations?method=community")));
});

test("a dismissal reaches the service, keeps the keyboard's place and can be undone", async (t) => {
  const page = await open(t, "for-you?user=baker1");
  const isRecommended = async () => tagsOf(await ask(server, "users/baker1/recommendations")).includes("Bagel");
  const dismiss = page.getByRole("button", { name: "Dismiss #Bagel" });
  await dismiss.press("Enter");
  await dismiss.waitFor({ state: "detached" });
  assert.equal(await isRecommended(), false);
  assert.equal(await card(page, "Recommended tags").locator(":focus").count(), 1);

  await page.getByRole("button", { name: "Undo" }).press("Enter");
  await dismiss.waitFor();
  assert.equal(await isRecommended(), true);
});

test("a profile gives the user's facts, and leads to their neighbours and back", async (t) => {
  const page = await open(t, "for-you?user=baker1");
  const [profile, user] = [card(page, "Profile"), page.getByRole("combobox", { name: "User" })];
  assert.match(await profile.innerText(), /Follows 5 people · 5 followers[^]*10 posts · 0 reposts\s+#Sourdough/);
  const neighbour = profile.getByRole("link", { name: /^baker/ }).first();
  const name = await neighbour.innerText();
  await neighbour.click();
  await profile.locator(".person").getByText(name).waitFor();
  assert.equal(await user.inputValue(), name);
  await page.goBack();
  await profile.locator(".person").getByText("baker1").waitFor();
});

test("an unknown user gets popular tags, and no user gets a prompt", async (t) => {
  const page = await open(t, "for-you?user=");
  assert.match(await page.getByRole("main").innerText(), /Pick a user/);
  await page.getByRole("combobox", { name: "User" }).fill("stranger");
  await page.keyboard.press("Enter");
  await page.getByText("There are no events from stranger").waitFor();
  await settled(page);
  assert.notDeepEqual(await shownTags(card(page, "Recommended tags")), []);
});

test("markup in ids, tags and places stays text, and long words fit a phone", async (t) => {
  const page = await open(t, `compose?user=${encodeURIComponent(MARKUP.user)}`, PHONE);
  await page.getByRole("textbox", { name: "Draft" }).fill(MARKUP.place);
  let shown = "";
  for (const view of VIEWS) {
    await visit(page, view);
    shown += await page.getByRole("main").textContent();
    assert.equal(await page.locator("main img, main script, bdi *").count(), 0, view);
    assert.equal(await overflow(page), 0, view);
  }
  for (const text of [`${MARKUP.place} · age 41`, MARKUP.user, `#${MARKUP.tag}`]) assert.ok(shown.includes(text), text);
});

test("trends and the forecast have sparklines of the tags' use", async (t) => {
  const page = await open(t, "trends?user=baker1");
  const [rising, forecast] = [card(page, "Trending now"), await ask(server, "trends/forecast")];
  const surge = rising.getByRole("listitem").filter({ hasText: SURGING_TAG });
  const points = async (/** @type {string} */ name) =>
    (await surge.getByRole("img", { name }).locator("polyline").getAttribute("points"))?.split(" ").length;
  assert.equal(await points("5 uses in the last 24 hours"), 24);
  await page.getByRole("radio", { name: "24 hours" }).press("ArrowRight");
  assert.equal(await points("5 uses in the last 7 days"), 7);
  assert.deepEqual(await shownTags(card(page, "Forecast")), tagsOf(forecast));

  await page.getByRole("radio", { name: "Their community" }).check();
  await settled(page);
  assert.equal(await surge.count(), 0);
});

test("a tag opens those written beside it, and gives the focus back", async (t) => {
  const page = await open(t, "for-you?user=baker1");
  const tag = card(page, "Profile").getByRole("button", { name: "#Sourdough" });
  await tag.press("Enter");
  await settled(page);
  const related = await shownTags(page.getByRole("dialog"));
  assert.ok(related.includes("Rye") && !related.includes("Heron"));
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  assert.ok(await isFocused(tag));
});

test("the map draws every user in their community's colour, for each layer and period", async (t) => {
  const page = await open(t, "communities");
  const [map, graph] = [card(page, "Map"), await ask(server, "graph")];
  const colours = (/** @type {string} */ name) =>
    map.locator("circle", { hasText: name }).evaluateAll((dots) => dots.map((dot) => getComputedStyle(dot).fill));
  const [bakers, birders] = [await colours("baker"), await colours("birder")];
  assert.deepEqual([bakers.length, new Set(bakers).size, new Set([...bakers, ...birders]).size], [6, 1, 2]);
  assert.equal(await page.getByText("6 members").count(), 2);
  assert.match(await card(page, "Movement").innerText(), /100% of members stay/);

  await map.getByRole("radio", { name: "Reposts and tags" }).check();
  await map.getByRole("radiogroup", { name: "Period" }).getByRole("radio").first().check();
  const lines = await map
    .locator("path")
    .evaluateAll((paths) => paths.flatMap((path) => path.getAttribute("d")?.match(/L/g) ?? []));
  /** @type {import("../../api/web/replies.js").Graph["layers"]} */
  const layers = graph.layers;
  assert.equal(lines.length, layers.find(({ layer, period }) => layer === "retweet" && period === 0)?.edges.length);

  await map.locator("circle", { hasText: "baker3" }).click();
  await card(page, "Profile").locator(".person").getByText("baker3").waitFor();
});

test("a failure is explained, and can be tried again", async (t) => {
  const page = await open(t);
  await page.route("**/v1/trends", (route) => route.abort());
  await page.route("**/v1/trends/forecast", (route) => route.fulfill({ status: 502, body: "<h1>Bad gateway</h1>" }));
  await visit(page, "Trends");
  assert.match(await card(page, "Trending now").getByRole("alert").innerText(), /cannot be reached/);
  assert.match(await card(page, "Forecast").getByRole("alert").innerText(), /status 502/);
  await page.unrouteAll();
  await card(page, "Trending now").getByRole("button", { name: "Try again" }).click();
  await settled(page);
  assert.ok((await shownTags(card(page, "Trending now"))).includes(SURGING_TAG));
});
