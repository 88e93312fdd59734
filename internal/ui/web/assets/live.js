// Keeps a page up to date. A browser allows six connections to a host, so one tab holds the event stream
// and tells the others. A hidden tab fetches nothing until it is shown.
import { morph, parseHTML } from "./morph.js";
import { restoreTyped } from "./typed.js";

/** @typedef {"changed" | "gone" | "signed-out"} News */

const tabs = new BroadcastChannel("landrail");
const retryMilliseconds = 1000;

/** @type {(() => void | Promise<void>)[]} */
const listeners = [];
let stale = false;
let leading = false;
/** @type {Promise<void>} */
let latest = Promise.resolve();
let waiting = false;

/**
 * Calls a listener whenever what is on screen may be out of date, after the live parts have been updated.
 * @param {() => void | Promise<void>} listener
 */
export function onChange(listener) {
  listeners.push(listener);
}

/**
 * Brings the page up to date. Updates take turns, so an older answer never replaces a newer one.
 * @returns {Promise<void>}
 */
export function refresh() {
  if (!waiting) {
    waiting = true;
    latest = latest.then(async () => {
      waiting = false;
      await updateParts().catch(console.warn);
      await Promise.allSettled(listeners.map(async (listener) => listener()));
    });
  }
  return latest;
}

/** Updates each element with data-live from the element with its id at that address, or at the page's own. */
async function updateParts() {
  /** @type {Map<string, DocumentFragment>} */
  const fetched = new Map();
  for (const part of document.querySelectorAll("[data-live][id]")) {
    const asked = part.getAttribute("data-live");
    const url = asked || location.pathname + location.search;
    if (!fetched.has(url)) {
      const response = await fetch(url);
      if (!response.ok) continue;
      fetched.set(url, parseHTML(await response.text()));
    }
    // A script has given the part another address meanwhile, which this older answer would take back.
    if (part.getAttribute("data-live") !== asked) continue;
    const fresh = fetched.get(url)?.getElementById(part.id);
    if (fresh) morph(part, fresh);
    restoreTyped(part);
  }
}

/** @param {News} news */
function hear(news) {
  document.documentElement.dataset.connection = news === "changed" ? "live" : news;
  for (const banner of document.querySelectorAll("#connection [data-connection]")) {
    banner.toggleAttribute("hidden", banner.getAttribute("data-connection") !== news);
  }
  if (news !== "changed") return;
  stale = document.hidden;
  if (!stale) void refresh();
}

/** @param {News} news */
function tell(news) {
  tabs.postMessage(news);
  hear(news);
}

/** Holds the event stream for as long as this tab is open, and opens it again whenever it breaks. */
async function lead() {
  leading = true;
  for (;;) {
    const stream = new EventSource("/events");
    stream.addEventListener("message", () => tell("changed"));
    await new Promise((broken) => stream.addEventListener("error", broken));
    stream.close();
    // Leaving the page also breaks the stream, which is no news for the other tabs.
    await new Promise((later) => setTimeout(later, retryMilliseconds));
    const answer = await fetch("/assets/icon.svg").catch(() => null);
    if (!answer?.ok) tell(answer ? "signed-out" : "gone");
  }
}

tabs.addEventListener("message", (/** @type {MessageEvent<News | "hello">} */ { data }) => {
  if (data !== "hello") hear(data);
  // A new tab may have missed a change while it loaded.
  else if (leading && document.documentElement.dataset.connection === "live") tabs.postMessage("changed");
});
document.addEventListener("visibilitychange", () => {
  if (stale && !document.hidden) {
    stale = false;
    void refresh();
  }
});

tabs.postMessage("hello");
// A browser that does not count this host as secure has no locks, and each of its tabs holds a stream.
void (isSecureContext ? navigator.locks.request("landrail-events", lead) : lead());
