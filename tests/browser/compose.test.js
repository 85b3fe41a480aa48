import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, settled } from "./support/browser.js";
import { ask, serve } from "./support/server.js";
import { card, isFocused, shownTags, suite, tagsOf } from "./support/suite.js";
import { HEBREW_TAG, TOWN } from "./support/town.js";

const { server, open } = await suite(await serve(TOWN));

/**
 * @param {import("node:test").TestContext} t
 * @param {string} text
 */
async function write(t, text, options = {}) {
  const page = await open(t, "compose?user=birder1", options);
  const draft = page.getByRole("textbox", { name: "Draft" });
  await draft.pressSequentially(text);
  await settled(page);
  return { page, draft, suggested: () => shownTags(card(page, "Suggestions")) };
}

/**
 * @param {string} text
 * @param {string} user
 */
const expected = async (text, user) => tagsOf(await ask(server, "suggestions", { text, user, limit: 8 }));

test("suggestions are the service's for the draft and the user", async (t) => {
  const { page, draft, suggested } = await write(t, "#Heron and fresh bread");
  assert.deepEqual(await suggested(), await expected("#Heron and fresh bread", "birder1"));
  assert.ok(!(await suggested()).includes("Heron"));

  await page.getByRole("combobox", { name: "User" }).fill("bak");
  await page.getByRole("option", { name: "baker2" }).waitFor();
  const asked = page.waitForRequest((request) => request.postDataJSON()?.user === "baker2");
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await asked;
  await settled(page);
  assert.equal(await draft.inputValue(), "#Heron and fresh bread");
  assert.deepEqual(await suggested(), await expected("#Heron and fresh bread", "baker2"));
});

test("suggestions go in by keyboard, and can be undone", async (t) => {
  const { page, draft, suggested } = await write(t, "By the river");
  const [first] = await suggested();
  await page.keyboard.press("Control+Enter");
  assert.equal(await draft.inputValue(), `By the river #${first} `);

  await settled(page);
  const [, second] = await suggested();
  for (const key of ["Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.equal(await draft.inputValue(), `By the river #${first} #${second} `);
  assert.ok(await isFocused(draft));

  await page.keyboard.press("ControlOrMeta+z");
  assert.equal(await draft.inputValue(), `By the river #${first} `);
});

test("a half-typed tag is completed by keyboard", async (t) => {
  const { page, draft } = await write(t, "Look #her");
  const options = page.getByRole("option").locator(".tag");
  await options.first().waitFor();
  const offered = await options.allTextContents();
  assert.deepEqual(offered.toSorted(), ["#Heron", "#Herring"]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.equal(await draft.inputValue(), `Look ${offered[1]} `);
  assert.equal(await options.count(), 0);
});

test("Escape closes the completions and gives Enter back to the draft", async (t) => {
  const { page, draft } = await write(t, "#her");
  await page.getByRole("listbox", { name: "Completions" }).waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  assert.equal(await draft.inputValue(), "#her\n");
});

test("a completion that no longer fits is withdrawn before the service answers", async (t) => {
  const { page } = await write(t, "#her");
  await page.getByRole("option", { name: "Heron" }).waitFor();
  await page.route("**/v1/completions?*", () => {});
  await page.keyboard.type("r");
  assert.deepEqual(await page.getByRole("option").locator(".tag").allTextContents(), ["#Herring"]);
});

test("a slow reply is abandoned when the draft changes", async (t) => {
  const { page, draft, suggested } = await write(t, "");
  await page.route("**/v1/suggestions", (route) =>
    route.request().postDataJSON().text === "slow" ? undefined : route.continue(),
  );
  const sent = page.waitForRequest("**/v1/suggestions");
  await draft.fill("slow");
  const [slow, failed] = [await sent, page.waitForEvent("requestfailed")];
  await draft.fill("bread");
  assert.equal(await failed, slow);
  await settled(page);
  assert.deepEqual(await suggested(), await expected("bread", "birder1"));
});

test("a right-to-left draft is completed by touch on a phone", async (t) => {
  const { page, draft } = await write(t, "בוקר טוב #ציפ", PHONE);
  const option = page.getByRole("option", { name: HEBREW_TAG });
  const box = await option.boundingBox();
  assert.ok(box && box.x >= 0 && box.x + box.width <= PHONE.viewport.width);
  assert.ok(await option.locator(".tag").evaluate((tag) => tag.matches(":dir(rtl)")));
  await option.tap();
  assert.equal(await draft.inputValue(), `בוקר טוב #${HEBREW_TAG} `);
  assert.ok(await draft.evaluate((field) => field.matches(":dir(rtl)")));
});

test("the page says when a source was skipped", async (t) => {
  const { page, draft } = await write(t, "");
  const json = { ...(await ask(server, "suggestions", { text: "bread" })), skipped: ["generator"] };
  await page.route("**/v1/suggestions", (route) => route.fulfill({ json }));
  await draft.fill("bread");
  await settled(page);
  assert.match(await card(page, "Suggestions").innerText(), /Ranked without mT5/);
});
