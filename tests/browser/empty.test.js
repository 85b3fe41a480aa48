import assert from "node:assert/strict";
import { test } from "node:test";
import { visit } from "./support/browser.js";
import { ask, serve } from "./support/server.js";
import { suite } from "./support/suite.js";
import { TOWN } from "./support/town.js";

const { server, open } = await suite(await serve([]));

test("a new service explains each empty view, and fills them after events and a rebuild", async (t) => {
  const page = await open(t, "compose?user=baker1");
  const text = () => page.getByRole("main").innerText();
  const notices = {
    Compose: /No suggestions yet/,
    "For you": /Nothing to recommend yet/,
    Trends: /Nothing is trending[^]*Nothing to forecast/,
    Communities: /No communities yet/,
    Status: /Public posts\s+0\s[^]*Generator[^]*Off/,
  };
  for (const [view, notice] of Object.entries(notices)) {
    await visit(page, view);
    assert.match(await text(), notice);
  }

  await ask(server, "events", TOWN);
  await page.getByRole("button", { name: "Rebuild the model" }).click();
  await page.getByText("The new model is serving.").waitFor();
  assert.match(await text(), /Public posts\s+125\s[^]*Communities\s+2\s+Among 12 users/);
});
