// Runs the real binary on a free loopback port.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const BINARY =
  process.env.TAGWEAVE_BINARY ?? fileURLToPath(new URL("../../../target/release/tagweave", import.meta.url));

/** The full key has the characters that an address's parser is most likely to spoil. */
export const KEYS = { full: "full+key/with&signs==", read: "read-key" };

/** @typedef {{ origin: string, key: string, stop: () => Promise<void> }} Server */

/**
 * @param {string[]} command
 * @param {RegExp} announcement What the command prints once it listens.
 */
async function launch(command, announcement) {
  // No setting of the developer's own reaches it.
  const child = spawn(BINARY, [...command, "--generator=none", "--listen=127.0.0.1:0"], { env: {} });
  const closed = once(child, "close");
  let output = "";
  /** @type {string[]} */
  const [, origin = "", key = KEYS.full] = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        const match = announcement.exec((output += text));
        if (match) resolve(match);
      });
    }
    closed.then(() => reject(new Error(`tagweave ended early:\n${output}`)), reject);
  });
  while (!(await fetch(`${origin}/ready`)).ok) await sleep(50);
  const stop = async () => {
    child.kill("SIGKILL");
    await closed;
  };
  return { origin, key, stop };
}

/** @returns {Promise<Server>} */
export const demo = () => launch(["demo"], /Open (http:\S+)\/#key=(\S+)\n/);

/**
 * @param {Server} server
 * @param {string} path
 * @param {unknown} [body] With one, the request is a POST.
 */
export async function ask({ origin, key }, path, body) {
  const request = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`${origin}/v1/${path}`, { ...request, headers: { Authorization: `Bearer ${key}` } });
  assert.equal(response.status, 200, path);
  return response.json();
}

/**
 * A service that holds `events`, with a model built from them.
 * @param {object[]} events
 * @returns {Promise<Server>}
 */
export async function serve(events) {
  const data = await mkdtemp(join(tmpdir(), "tagweave-page-"));
  const flags = [`--data=${data}`, `--api-key=${KEYS.full}`, `--read-key=${KEYS.read}`, "--clock=events"];
  const server = await launch(["serve", ...flags], /(http:\/\/127\.0\.0\.1:\d+)\D/);
  if (events.length > 0) {
    assert.deepEqual((await ask(server, "events", events)).rejected, []);
    await ask(server, "rebuild", {});
  }
  return { ...server, stop: () => server.stop().then(() => rm(data, { recursive: true })) };
}
