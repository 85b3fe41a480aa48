import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { test } from "node:test";
import { settled, visit } from "./support/browser.js";
import { KEYS, serve } from "./support/server.js";
import { card, shownTags, suite } from "./support/suite.js";
import { TOWN } from "./support/town.js";

const { server, browser, blank, open } = await suite(await serve(TOWN));

test("a key in the address opens the page, leaves the address and survives a reload", async (t) => {
  const page = await blank(t);
  await page.goto(`/#key=${KEYS.full}`);
  await settled(page);
  assert.equal(page.url(), `${server.origin}/`);
  await page.reload();
  await settled(page);
  assert.deepEqual(await page.evaluate(() => [localStorage.length, document.cookie]), [0, ""]);
  assert.equal(await page.getByText("Simulated data").count(), 0);
});

test("the page asks for a key until it has the right one, and can forget it", async (t) => {
  const page = await blank(t);
  await page.goto("/#trends");
  const enter = async (/** @type {string} */ key) => {
    await page.getByLabel("API key").fill(key);
    await page.keyboard.press("Enter");
  };
  await enter("wrong");
  await page.getByText("did not accept that key").waitFor();
  await enter("ключ");
  assert.equal(await page.getByLabel("API key").inputValue(), "");
  await enter(KEYS.full);
  await page.getByRole("heading", { level: 1, name: "Trends" }).waitFor();
  await page.getByRole("button", { name: "Forget key" }).click();
  await page.getByLabel("API key").waitFor();
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

test("the read-only key gets the lists, and is told what needs more", async (t) => {
  const page = await open(t, "for-you?user=birder1", { key: KEYS.read });
  assert.ok((await shownTags(card(page, "Recommended tags"))).includes("Kingfisher"));
  assert.equal(await page.getByRole("button", { name: "Dismiss" }).count(), 0);
  assert.match(await card(page, "Profile").innerText(), /needs the full key/);
  for (const view of ["Communities", "Status"]) {
    await visit(page, view);
    assert.match(await page.getByRole("main").innerText(), /needs the full key/);
  }
});

test("the page waits for a service that is still starting", async (t) => {
  const page = await blank(t);
  const json = { error: { code: "not_ready", message: "the service is still loading" } };
  await page.route("**/v1/status", (route) => route.fulfill({ status: 503, json }));
  await page.goto(`/#key=${KEYS.full}`);
  await page.getByText("The service is starting").waitFor();
  await page.unroute("**/v1/status");
  await settled(page);
  assert.equal(await page.title(), "Compose · tagweave");
});

test("every file is served without a key, under a policy that allows nothing inline", async () => {
  const names = await readdir(new URL("../../api/web", import.meta.url));
  const paths = names.filter((name) => /\.(js|css|svg)$/.test(name)).map((name) => `/page/${name}`);
  for (const path of ["/", ...paths]) {
    const { status, headers } = await fetch(server.origin + path, { method: "HEAD" });
    assert.equal(status, 200, `${path} is not in api/src/web.rs`);
    assert.match(headers.get("content-security-policy") ?? "", /^default-src 'none'; script-src 'self';/);
    assert.doesNotMatch(headers.get("content-security-policy") ?? "", /unsafe|\*|:/);
  }
});

test("the browser refuses to parse a string as markup on the page", async () => {
  const page = await browser.newPage();
  await page.goto(server.origin);
  await assert.rejects(
    page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>")),
    /TrustedHTML/,
  );
});
