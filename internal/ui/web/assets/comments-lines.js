// Choosing the lines to comment on, with the pointer or the keyboard.
import { byID, describe } from "./comments-model.js";

/** @typedef {import("./comments-model.js").Place} Place */

/** @type {HTMLElement | null} */
let anchor = null;
/** @type {HTMLElement | null} */
let head = null;
let dragging = false;

/** @param {Element | null | undefined} within */
function linesOf(within) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (within?.querySelectorAll(".line[data-line]") ?? [])];
}

/** @param {HTMLElement} line */
function isChanged(line) {
  return line.matches(".added, .removed");
}

export function clearPicked() {
  for (const line of document.querySelectorAll(".line.picked")) line.classList.remove("picked");
}

/**
 * Marks the lines from the anchor to the head, and returns their place. It is on the old side only if one
 * end is a removed line and neither is an added one.
 * @returns {Place | null}
 */
function mark() {
  clearPicked();
  const file = head?.closest(".file");
  if (!anchor || !head || !(file instanceof HTMLElement)) return null;
  const ends = [anchor, head];
  const has = (/** @type {string} */ kind) => ends.some((line) => line.classList.contains(kind));
  const side = has("removed") && !has("added") ? "old" : "new";
  const all = linesOf(file);
  const at = ends.map((line) => all.indexOf(line));
  const picked = all.slice(Math.min(...at), Math.max(...at) + 1).filter((line) => Number(line.dataset[side]) > 0);
  for (const line of picked) line.classList.add("picked");
  const [start, end] = [picked[0], picked.at(-1)].map((line) => Number(line?.dataset[side]));
  return start && end ? { kind: "lines", path: file.dataset.path ?? "", side, start, end } : null;
}

/**
 * @param {HTMLElement} line
 * @param {boolean} extend
 */
function moveTo(line, extend) {
  head = line;
  if (!extend || !anchor?.isConnected || anchor.closest(".file") !== line.closest(".file")) anchor = line;
  return mark();
}

/**
 * Gives a line the focus, and says where it is to a screen reader.
 * @param {HTMLElement} line
 * @param {boolean} [extend]
 */
export function focusLine(line, extend = false) {
  const place = moveTo(line, extend);
  line.tabIndex = -1;
  line.focus();
  const kind = ["added", "removed"].find((name) => line.classList.contains(name)) ?? "unchanged";
  const code = line.querySelector(".code")?.textContent ?? "";
  if (place) byID("comments-picked").textContent = `${describe(place)}, ${kind}: ${code}`;
}

/** Puts the cursor on the first changed line of the hunk or file that has the focus, or else of the screen. */
export function startPicking() {
  const near = linesOf(document.activeElement?.closest(".hunk, .file"));
  const lines = (near.length > 0 ? near : linesOf(byID("review"))).filter((line) => line.checkVisibility());
  const onScreen = (/** @type {HTMLElement} */ line) => line.getBoundingClientRect().top > innerHeight / 6;
  const line = lines.find((one) => isChanged(one) && onScreen(one)) ?? lines.findLast(isChanged);
  if (line) focusLine(line);
}

/** @param {EventTarget | null} target */
function lineOfNumber(target) {
  const line = target instanceof Element ? target.closest(".number")?.closest(".line[data-line]") : null;
  return line instanceof HTMLElement ? line : null;
}

/**
 * Calls chosen with each place that the person picks while enabled says yes.
 * @param {() => boolean} enabled
 * @param {(place: Place, line: HTMLElement) => void} chosen
 */
export function onLinesPicked(enabled, chosen) {
  const choose = () => {
    const place = mark();
    if (place && head) chosen(place, head);
  };
  const root = byID("review");
  root.addEventListener("mousedown", (event) => {
    const line = lineOfNumber(event.target);
    if (!line || event.button !== 0 || !enabled()) return;
    event.preventDefault();
    dragging = true;
    moveTo(line, event.shiftKey);
  });
  root.addEventListener("mouseover", ({ target }) => {
    const line = dragging && target instanceof Element ? target.closest(".line[data-line]") : null;
    if (line instanceof HTMLElement && line.closest(".file") === anchor?.closest(".file")) moveTo(line, true);
  });
  document.addEventListener("mouseup", () => {
    if (dragging) choose();
    dragging = false;
  });
  root.addEventListener("keydown", (event) => {
    const line = event.target;
    if (!(line instanceof HTMLElement) || !line.matches(".line") || !enabled()) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const all = linesOf(event.shiftKey ? line.closest(".file") : root);
      const visible = (/** @type {HTMLElement} */ one) => one.checkVisibility();
      const at = all.indexOf(line);
      const next = event.key === "ArrowDown" ? all.slice(at + 1).find(visible) : all.slice(0, at).findLast(visible);
      focusLine(next ?? line, event.shiftKey);
    } else if (event.key === "Enter" || event.key === "c") {
      if (head !== line) moveTo(line, false);
      choose();
    } else if (event.key === "Escape") {
      clearPicked();
      line.blur();
    } else {
      return;
    }
    event.preventDefault();
  });
}
