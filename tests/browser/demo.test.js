import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { DESKTOP, PHONE, VIEWS, overflow, settled, visit } from "./support/browser.js";
import { ask, demo } from "./support/server.js";
import { card, suite } from "./support/suite.js";

const { server, blank, open } = await suite(await demo());

/**
 * What axe-core finds against WCAG and its own best practices.
 * @param {import("playwright-core").Page} page
 */
async function barriers(page) {
  await page.evaluate(axe.source);
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
}

/** @type {[string, typeof DESKTOP, "light" | "dark"][]} */
const SCREENS = [
  ["a desktop", DESKTOP, "light"],
  ["a phone", PHONE, "dark"],
];

for (const [name, screen, colorScheme] of SCREENS) {
  test(`the demo's address opens every view on ${name} in ${colorScheme}, accessible and marked as simulated`, async (t) => {
    const page = await blank(t, { ...screen, colorScheme });
    await page.goto(`/#key=${server.key}`);
    for (const view of VIEWS) {
      await visit(page, view);
      assert.equal(await page.locator(".notice").count(), 0, view);
      assert.ok(await page.getByText("Simulated data").isVisible(), view);
      assert.equal(await overflow(page), 0, view);
      assert.deepEqual(await barriers(page), [], view);
    }
  });
}

test("an example draft and its open completions are accessible", async (t) => {
  const page = await open(t);
  await page.getByRole("button", { name: "Baking" }).click();
  await page.keyboard.type(" #");
  await page.getByRole("listbox", { name: "Completions" }).waitFor();
  await settled(page);
  assert.match(await page.getByRole("textbox", { name: "Draft" }).inputValue(), /sourdough.* #$/);
  assert.deepEqual(await barriers(page), []);
});

test("the status gives the held-out recall that the service reports", async (t) => {
  const [page, { engine }] = [await open(t, "status"), await ask(server, "status")];
  const row = card(page, "Held-out recall@10").getByRole("listitem").filter({ hasText: "Recommendations" });
  const shown = Number.parseInt(await row.locator(".chance").innerText(), 10);
  assert.ok(Math.abs(shown - 100 * engine.model.discover.held_out_recall) <= 0.5, String(shown));
});
