// The review page: its layout, its keys, and keeping track of the tree on screen.
import { bindKey, onChange, post, refresh } from "./base.js";
import { announce, loadOtherFiles, reveal } from "./review-load.js";

const review = /** @type {HTMLElement} */ (document.getElementById("review"));
const bar = /** @type {HTMLElement} */ (document.getElementById("review-bar"));

new ResizeObserver(() => review.style.setProperty("--bar", `${bar.offsetHeight}px`)).observe(bar);

onChange(() => {
  const head = document.getElementById("review-head");
  review.dataset.current = head?.dataset.current;
  review.dataset.state = head?.dataset.state;
  // The first candidate replaces no diff, so it need not wait to be asked for.
  const busy = document.querySelector("dialog[open]") || document.activeElement?.matches("textarea, input");
  if (document.getElementById("review-arrived") && !busy) location.reload();
  // Nor need its findings, while the person has not begun to read the diff.
  else if (document.getElementById("review-new-notes") && !busy && scrollY === 0) location.reload();
  // A tree that the run only passed through, such as a merge with conflicts, can no longer be read or commented on.
  else if (head?.hasAttribute("data-gone") && !busy && scrollY === 0) location.replace(location.pathname);
});

// The server announces no commit to the run's branch, which the person may have made in another window.
addEventListener("focus", () => void refresh());

/** Remembers the choice between the split and the unified layout. */
function setUpLayout() {
  const split = /** @type {HTMLInputElement} */ (document.getElementById("view-split"));
  const unified = /** @type {HTMLInputElement} */ (document.getElementById("view-unified"));
  (localStorage.getItem("diff-layout") === "split" ? split : unified).checked = true;
  for (const choice of [split, unified]) {
    choice.addEventListener("change", () => localStorage.setItem("diff-layout", split.checked ? "split" : "unified"));
  }
  bindKey("s", "Switch between the split and the unified diff", () => (split.checked ? unified : split).click());
}

/** @returns {number} how far down the window the part that scrolls begins */
function topOfView() {
  return bar.offsetHeight + (document.querySelector(".topbar")?.getBoundingClientRect().bottom ?? 0);
}

/**
 * Returns the next or the previous of some elements: from the focus if that is in view, or else from the view.
 * @param {string} selector
 * @param {1 | -1} direction
 * @returns {HTMLElement | undefined}
 */
function neighbour(selector, direction) {
  const all = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  if (direction < 0) all.reverse();
  const focus = document.activeElement;
  const box = focus?.closest("#files") ? focus.getBoundingClientRect() : undefined;
  if (!focus || !box || box.bottom < topOfView() || box.top > innerHeight) {
    return all.find((element) => direction * (element.getBoundingClientRect().top - topOfView()) >= 0);
  }
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  return all.find((element) => focus.compareDocumentPosition(element) & side && !element.contains(focus));
}

/** @param {HTMLElement | null | undefined} place a file, or the head of a hunk */
function goTo(place) {
  if (!place) return;
  place.scrollIntoView({ block: "start" });
  const isFile = place.matches(".file");
  (isFile ? place.querySelector("summary") : place)?.focus({ preventScroll: true });
  document.querySelector(".tree-file[aria-current]")?.removeAttribute("aria-current");
  document.querySelector(`.tree-file[href="#${place.closest(".file")?.id}"]`)?.setAttribute("aria-current", "true");
}

/**
 * Goes to the next or the previous hunk, loading what lies in the way so that none is passed over.
 * @param {1 | -1} direction
 */
async function goToHunk(direction) {
  for (;;) {
    const next = neighbour(".file[open] :is(.hunk-head, .diff-more)", direction);
    const file = next?.closest("details");
    if (!next || !file || next.matches(".hunk-head")) return goTo(next);
    await reveal(file);
    if (next.isConnected) return; // it failed to load, and says so
  }
}

/** Tells the server that this candidate was looked at, once its diff is in view in a tab that is shown. */
function reportLook() {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    post(`/runs/${review.dataset.run}/seen`, { tree: review.dataset.tree ?? "" }).catch(console.warn);
  });
  const files = document.getElementById("files");
  if (files) observer.observe(files);
}

if (document.getElementById("diff")) {
  setUpLayout();
  bindKey("j", "Go to the next file", () => goTo(neighbour("#files > .file", 1)));
  bindKey("k", "Go to the previous file", () => goTo(neighbour("#files > .file", -1)));
  bindKey("n", "Go to the next hunk", () => void goToHunk(1));
  bindKey("p", "Go to the previous hunk", () => void goToHunk(-1));
  document.getElementById("file-tree")?.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a.tree-file") : null;
    const file = document.getElementById(link?.getAttribute("href")?.slice(1) ?? "");
    if (!(file instanceof HTMLDetailsElement)) return;
    event.preventDefault();
    void reveal(file, true);
    goTo(file);
  });
  for (const file of document.querySelectorAll("#files > .file")) announce(file);
  reportLook();
  // The first file is painted before the others are asked for.
  requestAnimationFrame(() => setTimeout(loadOtherFiles));
}
