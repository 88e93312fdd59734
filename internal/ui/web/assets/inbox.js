// The inbox's lists: moving through them by key, their dialogs, and what a live update may not disturb.
import { bindKey, onChange, restoreTyped, showError } from "./base.js";

/** How long an item takes no answer after it has moved or changed, so that a click meant for one cannot answer another. */
const settleMilliseconds = 500;

/** @returns {HTMLElement[]} */
function items() {
  return [...document.querySelectorAll(".inbox-item")].filter((item) => item instanceof HTMLElement);
}

/** @param {number} by */
function moveFocus(by) {
  const all = items();
  const at = all.findIndex((item) => item.contains(document.activeElement));
  all[Math.max(0, Math.min(at + by, all.length - 1))]?.focus();
}

/** @param {string} selector */
function follow(selector) {
  const link = document.querySelector(selector);
  if (link instanceof HTMLAnchorElement) link.click();
}

bindKey("j", "Go to the next item", () => moveFocus(1));
bindKey("k", "Go to the previous item", () => moveFocus(-1));
bindKey("Enter", "Open the item's run", () => follow('.inbox-item:focus a[href^="/runs/"]'));
bindKey("]", "Show the next page", () => follow("#inbox-waiting a[rel=next]"));
bindKey("[", "Show the previous page", () => follow("#inbox-waiting a[rel=prev]"));

// A dialog opens as a copy outside the lists. It keeps what was read and typed, even if its item leaves the inbox.
document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("[data-asks]") : null;
  const purpose = button?.getAttribute("data-asks");
  const dialog = button?.closest(".inbox-item")?.querySelector(`dialog[data-for="${purpose}"]`)?.cloneNode(true);
  if (!(dialog instanceof HTMLDialogElement)) return;
  dialog.addEventListener("close", () => {
    dialog.remove();
    keepPlace();
  });
  document.body.append(dialog);
  restoreTyped(dialog);
  dialog.showModal();
});

/** @type {Map<string, {look: string, since: number}>} */
let seen = new Map();

/**
 * Notes which items are new, ask something else, or have taken another's place.
 * @param {number} now
 */
function noteChanges(now) {
  seen = new Map(
    items().map((item) => {
      const look = `${item.dataset.shown} ${[...(item.parentElement?.children ?? [])].indexOf(item)}`;
      const before = seen.get(item.id);
      return [item.id, before?.look === look ? before : { look, since: now }];
    }),
  );
}

document.addEventListener(
  "submit",
  (event) => {
    const item = event.target instanceof Element ? event.target.closest(".inbox-item") : null;
    if (!item || performance.now() - (seen.get(item.id)?.since ?? 0) >= settleMilliseconds) return;
    event.preventDefault();
    showError("That item had only just moved or changed, so nothing was sent. Look at it, and press again.");
  },
  { capture: true },
);

/** The item that had the focus last, and its place among all. @type {{item: HTMLElement, index: number} | null} */
let place = null;

document.addEventListener("focusin", ({ target }) => {
  if (!(target instanceof Element) || target.closest("dialog")) return;
  const item = target.closest(".inbox-item");
  place = item instanceof HTMLElement ? { item, index: items().indexOf(item) } : null;
});

/** Once the focused item has left the page, the keyboard goes on from where it was, and never on a button. */
function keepPlace() {
  if (!place || place.item.isConnected || document.activeElement !== document.body) return;
  const all = items();
  const next = all[Math.min(place.index, all.length - 1)] ?? document.getElementById("inbox-waiting-title");
  next?.focus({ preventScroll: true });
}

function showCount() {
  const waiting = Number(document.getElementById("inbox")?.dataset.waiting);
  document.title = `${waiting > 0 ? `(${waiting}) ` : ""}Inbox · landrail`;
}

noteChanges(-settleMilliseconds);
showCount();
onChange(() => {
  noteChanges(performance.now());
  keepPlace();
  showCount();
});
