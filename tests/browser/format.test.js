import assert from "node:assert/strict";
import { test } from "node:test";
import { periodNames, span } from "../../api/web/format.js";

test("periods get names that tell them apart, whether they last hours, weeks or years", () => {
  const first = "2025-03-03T09:00:00Z";
  assert.match(periodNames([first, "2025-03-03T11:30:00Z"]).join("|"), /^Mon,? 09:00\|Mon,? 11:30$/);
  assert.deepEqual(periodNames([first, "2025-03-17T09:00:00Z"]), ["3 Mar", "17 Mar"]);
  assert.deepEqual(periodNames([first, "2026-03-03T09:00:00Z"]), ["Mar 2025", "Mar 2026"]);
});

test("a model's age is given in its largest whole unit", () => {
  const ages = {
    "01T00:00:59": "< 1 minute",
    "01T00:59:59": "59 minutes",
    "01T01:00:00": "1 hour",
    "03T23:00:00": "2 days",
  };
  for (const [now, age] of Object.entries(ages)) assert.equal(span("2025-03-01T00:00:00Z", `2025-03-${now}Z`), age);
});
