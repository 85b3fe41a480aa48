// Calls to the service, and the key that they carry. Addresses are relative, so a proxy may add a prefix.

/** @import { Community, Graph, Profile, RankedTags, Status } from "./replies.js" */

const KEY = "tagweave-key";

/** The key lasts as long as the tab. */
export const key = {
  get: () => sessionStorage.getItem(KEY),
  set: (/** @type {string} */ value) => sessionStorage.setItem(KEY, value),
  forget: () => sessionStorage.removeItem(KEY),
};

/** Fires `refused` when the service does not take the key. */
export const service = new EventTarget();

export class ApiError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export const hasCode = (error, code) => error instanceof ApiError && error.code === code;

/** @param {string} secret */
function refuse(secret) {
  // Several requests can fail on one key, and a late one must not drop the next key.
  if (key.get() === secret) {
    key.forget();
    service.dispatchEvent(new Event("refused"));
  }
  return new ApiError("unauthorized", "the key is wrong");
}

/**
 * @param {string} path
 * @param {RequestInit} request
 * @returns {Promise<any>}
 */
async function call(path, request) {
  const secret = key.get() ?? "";
  // No key has other characters, and `fetch` throws on some of them.
  if (!/^[!-~]+$/.test(secret)) throw refuse(secret);
  const headers = { Authorization: `Bearer ${secret}`, "Content-Type": "application/json" };
  const response = await fetch(`v1/${path}`, { ...request, headers }).catch(() => {
    throw new ApiError("unreachable", "the service cannot be reached; check that it is still running");
  });
  if (response.status === 401) throw refuse(secret);
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  // A proxy's error page is not our JSON.
  const { code, message } = reply?.error ?? { code: "bad_reply", message: `the reply had status ${response.status}` };
  throw new ApiError(code, message);
}

/** @typedef {Record<string, string | number>} Parameters An empty one is left out. */

/** @param {Parameters} parameters */
const given = (parameters) => Object.entries(parameters).filter(([, value]) => value !== "");

/**
 * @param {string} path
 * @param {Parameters} parameters
 * @param {AbortSignal | null} signal
 */
function get(path, parameters = {}, signal = null) {
  const query = new URLSearchParams(given(parameters).map(([name, value]) => [name, String(value)]));
  return call(query.size > 0 ? `${path}?${query}` : path, { signal });
}

/**
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal | null} signal
 */
const post = (path, body, signal = null) => call(path, { method: "POST", body: JSON.stringify(body), signal });

/** @typedef {(parameters: Parameters, signal: AbortSignal) => Promise<RankedTags>} List */
/** @typedef {(of: string, parameters: Parameters, signal: AbortSignal) => Promise<RankedTags>} ListFor */

/** @type {ListFor} */
export const suggestions = (text, parameters, signal) =>
  post("suggestions", { text, ...Object.fromEntries(given(parameters)) }, signal);

/** @type {ListFor} */
export const recommendations = (user, parameters, signal) =>
  get(`users/${encodeURIComponent(user)}/recommendations`, parameters, signal);

/** @type {ListFor} */
export const related = (tag, parameters, signal) => get(`tags/${encodeURIComponent(tag)}/related`, parameters, signal);

/** @type {List} */
export const completions = (parameters, signal) => get("completions", parameters, signal);

/** @type {List} */
export const trends = (parameters, signal) => get("trends", parameters, signal);

/** @type {List} */
export const forecast = (parameters, signal) => get("trends/forecast", parameters, signal);

/** @type {(parameters: Parameters, signal?: AbortSignal) => Promise<string[]>} */
export const users = async (parameters, signal) => (await get("users", parameters, signal)).users;

/** @type {(user: string) => Promise<Profile>} */
export const profile = (user) => get(`users/${encodeURIComponent(user)}`);

/** @type {(limit: number) => Promise<Community[]>} */
export const communities = async (limit) => (await get("communities", { limit })).communities;

/** @type {() => Promise<Graph>} */
export const graph = () => get("graph");

/** @type {() => Promise<Status>} */
export const status = () => get("status");

/** @type {() => Promise<unknown>} */
export const rebuild = () => post("rebuild", {});

/** @param {{ type: "dismiss" | "undismiss", user: string, tag: string }} event */
export async function send(event) {
  const [rejection] = (await post("events", [event])).rejected;
  if (rejection) throw new ApiError(rejection.code, rejection.message);
}
