// Gives a file of tests one server and one browser, and each test a tab that must end without a fault.

import assert from "node:assert/strict";
import { after } from "node:test";
import { DESKTOP, launchBrowser, newTab, settled } from "./browser.js";

/** @param {import("./server.js").Server} server */
export async function suite(server) {
  after(() => server.stop());
  const browser = await launchBrowser();
  after(() => browser.close());

  /**
   * @param {import("node:test").TestContext} t
   * @param {import("playwright-core").BrowserContextOptions} options
   */
  async function blank(t, options = DESKTOP) {
    const { page, faults } = await newTab(browser, server.origin, options);
    t.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    return page;
  }

  /**
   * A tab that has the key and shows a view.
   * @param {import("node:test").TestContext} t
   * @param {string} fragment
   * @param {{ key?: string } & import("playwright-core").BrowserContextOptions} options
   */
  async function open(t, fragment = "compose", { key = server.key, ...options } = {}) {
    const page = await blank(t, { ...DESKTOP, ...options });
    await page.addInitScript((value) => sessionStorage.setItem("tagweave-key", value), key);
    await page.goto(`/#${fragment}`);
    await settled(page);
    return page;
  }

  return { server, browser, blank, open };
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} title
 */
export const card = (page, title) => page.getByRole("region", { name: title, exact: true });

/**
 * The tags that a card lists, without their signs.
 * @param {import("playwright-core").Locator} place
 */
export const shownTags = async (place) =>
  (await place.locator(".row .tag").allTextContents()).map((tag) => tag.slice(1));

/** @param {{ tags: { tag: string }[] }} reply */
export const tagsOf = (reply) => reply.tags.map(({ tag }) => tag);

/** @param {import("playwright-core").Locator} element */
export const isFocused = (element) => element.evaluate((node) => node === document.activeElement);
