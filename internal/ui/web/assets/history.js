// The history's search key, and the logs of a timeline, which are fetched when they are opened.
import { bindKey, getText, morph, onChange, parseHTML, showError } from "./base.js";

const search = document.querySelector("#history-search [name=q]");
if (search instanceof HTMLInputElement) bindKey("/", "Search the runs", () => search.focus());

/** The logs that were fetched after their step had ended. @type {WeakSet<Element>} */
const complete = new WeakSet();

/** @param {Element} details */
async function loadLog(details) {
  const place = details.querySelector("[data-fixed]");
  if (!place || complete.has(details)) return;
  const ended = !details.hasAttribute("data-growing");
  const fresh = document.createElement("div");
  fresh.append(parseHTML(await getText(details.getAttribute("data-log") ?? "")));
  if (place.firstElementChild) morph(place.firstElementChild, fresh);
  else place.append(fresh);
  if (ended) complete.add(details);
}

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target instanceof Element && target.matches("[data-log][open]")) loadLog(target).catch(showError);
  },
  true,
);
onChange(async () => {
  await Promise.all([...document.querySelectorAll("[data-log][open]")].map(loadLog));
});
