// Opens the page in the Chromium that is installed.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

const SOURCES = fileURLToPath(new URL("../../../api/web/", import.meta.url));

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

export function launchBrowser() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("chromium is not on PATH; install it, or set CHROMIUM to a browser's path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * A new tab with storage of its own, and a list of what goes wrong in it: exceptions, breaches of the content security
 * policy, missing files and requests to other hosts.
 * @param {Browser} browser
 * @param {string} origin
 * @param {BrowserContextOptions} options
 */
export async function newTab(browser, origin, options = DESKTOP) {
  const page = await browser.newPage({ baseURL: origin, ...options });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => {
    // Chromium logs each refusal by the API, and the page expects some.
    if (message.type() === "error" && !message.location().url.includes("/v1/")) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(`${origin}/`)) faults.push(`a request to ${request.url()}`);
  });
  if (process.env.PAGE_FROM_DISK) await useSources(page, origin);
  return { page, faults };
}

/**
 * Serves the page's files from the checkout, under the binary's policy, so that an edit needs no rebuild.
 * @param {Page} page
 * @param {string} origin
 */
async function useSources(page, origin) {
  const headers = { "content-security-policy": (await fetch(origin)).headers.get("content-security-policy") ?? "" };
  await page.route(
    ({ pathname }) => pathname === "/" || pathname.startsWith("/page/"),
    (route) => {
      const name = new URL(route.request().url()).pathname.split("/")[2] ?? "index.html";
      return route.fulfill({ path: join(SOURCES, name), headers });
    },
  );
}

/**
 * Waits until a view is shown and no part of it is waiting for the service.
 * @param {Page} page
 */
export async function settled(page) {
  await page.locator(".stage:not(:has([aria-busy]))").waitFor();
}

/**
 * @param {Page} page
 * @param {string} title The view's name in the navigation.
 */
export async function visit(page, title) {
  await page.getByRole("navigation").getByRole("link", { name: title }).click();
  await page.getByRole("heading", { level: 1, name: title }).waitFor();
  await settled(page);
}

export const VIEWS = ["Compose", "For you", "Trends", "Communities", "Status"];

/**
 * By how many pixels the page is wider than its window.
 * @param {Page} page
 */
export const overflow = async (page) =>
  Math.max(0, (await page.evaluate(() => document.documentElement.scrollWidth)) - (page.viewportSize()?.width ?? 0));
