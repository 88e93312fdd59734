// The history's search key and plots, and the logs of a timeline, which are fetched when they are opened.
import { bindKey, getText, morph, onChange, parseHTML, showError } from "./base.js";

const search = document.querySelector("#history-search [name=q]");
if (search instanceof HTMLInputElement) bindKey("/", "Search the runs", () => search.focus());

const listedStates = () =>
  [...document.querySelectorAll("#history-runs tr[id]")].map((row) => row.id + row.getAttribute("data-state")).join();
let plottedStates = listedStates();

// The plots read many runs, so they are drawn again only when the list would contradict them.
onChange(async () => {
  const states = listedStates();
  if (states === plottedStates) return;
  const fresh = parseHTML(await getText(location.pathname + location.search)).querySelector(".history-plots");
  const shown = document.querySelector(".history-plots");
  if (fresh && shown) morph(shown, fresh);
  else if (fresh) document.getElementById("history-runs")?.before(fresh);
  plottedStates = states;
});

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
