// What the server says about a run's comments, and the helpers that the scripts for comments share.

/**
 * @typedef {object} Place
 * @property {"lines" | "file" | "step" | "change" | "finding" | "mutant"} kind
 * @property {string} [path]
 * @property {"old" | "new"} [side]
 * @property {number} [start]
 * @property {number} [end]
 * @property {number} [step]
 */
/** @typedef {{from: string, to: string}} Trees */
/**
 * @typedef {object} Placed
 * @property {string} id
 * @property {number} version
 * @property {Place} place where it was written
 * @property {Trees} trees
 * @property {Place} now where it is in the diff on screen
 * @property {string} where
 * @property {boolean} outdated
 * @property {string[]} [quote]
 * @property {string} [text]
 * @property {{changed: boolean, text: string, lines?: string[]}} [outcome] once it has been sent
 */
/**
 * @typedef {object} Sheet
 * @property {boolean} open
 * @property {boolean} busy
 * @property {boolean} sealed
 * @property {Placed[]} comments
 * @property {Placed[]} offers
 * @property {string[]} viewed
 */

/** @param {string} id */
export function byID(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

const page = byID("review").dataset;

/** The address of the run's comments. */
export const address = `/runs/${encodeURIComponent(page.run ?? "")}/comments`;

/** @type {Trees} */
export const treesOnScreen = { from: page.from ?? "", to: page.tree ?? "" };

/**
 * Makes an element. Strings among its children become text, and never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {string} text
 * @param {string} label for a screen reader
 * @param {() => unknown} action
 */
export function button(className, text, label, action) {
  const made = element("button", `small ${className}`, text);
  made.type = "button";
  made.ariaLabel = label;
  made.addEventListener("click", () => void action());
  return made;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Place} place */
export function describe({ path, side, start, end, step }) {
  if (step) return `step ${step} of the plan`;
  if (!path || !start) return path ?? "the whole change";
  const lines = start === end ? `line ${start}` : `lines ${start}-${end}`;
  return `${path}, ${lines}${side === "old" ? " before the change" : ""}`;
}

/** @param {Placed} comment */
export function isTick({ place }) {
  return place.kind === "finding" || place.kind === "mutant";
}
