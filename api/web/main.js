// Starts the page: finds the key, learns what it allows, and shows the view that the address names.

import * as api from "./api.js";
import { fill } from "./dom.js";
import { frame } from "./frame.js";
import { keyForm, lobby } from "./lobby.js";
import { failure, notice } from "./panel.js";
import { takeKey } from "./route.js";

/** How long to wait before asking a service that is still loading again, in milliseconds. */
const READY_POLL = 1000;

/** @type {(() => void) | undefined} */
let showRoute;

/** @param {Node} content */
function showLobby(content) {
  showRoute = undefined;
  document.title = "tagweave";
  fill(document.body, lobby(content));
  document.querySelector("input")?.focus();
}

/** @param {boolean} refused */
function askForKey(refused) {
  showLobby(
    keyForm(refused, (entered) => {
      api.key.set(entered);
      void start();
    }),
  );
}

/** The status route is closed to the read-only key, which is how the page tells the two apart. */
async function connect() {
  try {
    const [{ simulated }, [user = ""]] = await Promise.all([api.status(), api.users({ limit: 1 })]);
    return { user, simulated, readOnly: false };
  } catch (error) {
    if (api.hasCode(error, "read_only_key")) return { user: "", simulated: false, readOnly: true };
    throw error;
  }
}

async function start() {
  if (api.key.get() === null) return askForKey(false);
  try {
    const { elements, show } = frame(await connect(), () => {
      api.key.forget();
      // Reloading also drops the draft and whatever else the key had fetched.
      location.replace(location.pathname);
    });
    fill(document.body, elements);
    showRoute = show;
    show();
  } catch (error) {
    if (api.hasCode(error, "not_ready")) {
      showLobby(notice("pulse", "The service is starting", "This page opens as soon as its events are loaded."));
      setTimeout(start, READY_POLL);
    } else if (!api.hasCode(error, "unauthorized")) {
      showLobby(failure(error, start));
    }
  }
}

api.service.addEventListener("refused", () => askForKey(true));
addEventListener("hashchange", () => (takeKey() ? start() : showRoute?.()));
takeKey();
void start();
