// Fetches the diff piece by piece as it comes into view. Every address names the trees on screen.
import { getText, parseHTML, showError } from "./base.js";

const addresses = document.getElementById("diff")?.dataset ?? {};

/** @type {WeakMap<Element, Promise<void>>} the placeholders that are being replaced */
const loading = new WeakMap();

/** @type {WeakSet<Element>} the files that the person opened, which stay open whatever they turn out to be */
const wanted = new WeakSet();

const nearView = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target.closest("details")?.open) void loadPart(target);
    }
  },
  { rootMargin: "800px 0px" },
);

/**
 * Tells the other scripts that a file has new markup, and watches for its next part to come near.
 * @param {Element} file
 */
export function announce(file) {
  const more = file.querySelector(".diff-more");
  if (more) nearView.observe(more);
  file.dispatchEvent(new CustomEvent("landrail:file", { bubbles: true }));
}

/**
 * Replaces a placeholder with what the server sends for it. After a failure its buttons try again.
 * @param {Element} placeholder
 * @param {string} address
 * @param {(answer: DocumentFragment, file: HTMLDetailsElement) => Node[]} choose
 * @returns {Promise<void>}
 */
function replace(placeholder, address, choose) {
  const file = placeholder.closest("details");
  const pending = loading.get(placeholder);
  if (pending || !file) return pending ?? Promise.resolve();
  nearView.unobserve(placeholder);
  const done = getText(`${address}&file=${file.dataset.index}`)
    .then((html) => {
      const nodes = choose(parseHTML(html), file);
      const focused = placeholder.contains(document.activeElement);
      placeholder.replaceWith(...nodes);
      const first = nodes.find((node) => node instanceof HTMLElement);
      if (focused && first) {
        first.tabIndex = -1;
        first.focus({ preventScroll: true });
      }
      announce(file);
    })
    .catch((error) => showError(error))
    .finally(() => loading.delete(placeholder));
  loading.set(placeholder, done);
  return done;
}

/**
 * @param {Element} more
 * @returns {Promise<void>}
 */
function loadPart(more) {
  const start = more.getAttribute("data-start");
  return replace(more, `${addresses.part}&start=${start}`, (answer, file) => {
    if (start === "0") completeHeader(file, answer);
    return [...(answer.querySelector(".file-body")?.childNodes ?? [])];
  });
}

/**
 * Adds what only the content tells: the numbers of lines, and whether it looks generated.
 * @param {HTMLDetailsElement} file
 * @param {DocumentFragment} answer
 */
function completeHeader(file, answer) {
  file.querySelector(".file-counts")?.replaceWith(answer.querySelector(".file-counts") ?? "");
  const reason = file.querySelector(".file-folded");
  if (!reason || reason.textContent) return;
  reason.textContent = answer.querySelector(".file-folded")?.textContent ?? "";
  if (!answer.querySelector("details")?.open && !wanted.has(file)) file.open = false;
}

/**
 * Opens a file and loads its next part.
 * @param {HTMLDetailsElement} file
 * @param {boolean} [onlyFirst] whether to do nothing more if some of it is there
 */
export async function reveal(file, onlyFirst = false) {
  wanted.add(file);
  file.open = true;
  const more = file.querySelector(onlyFirst ? '.diff-more[data-start="0"]' : ".diff-more");
  if (more) await loadPart(more);
}

/** Fetches the headers of the files that the page did not come with, and the whole file tree. */
export async function loadOtherFiles() {
  const button = document.getElementById("more-files");
  if (!(button instanceof HTMLButtonElement) || button.disabled) return;
  button.disabled = true;
  try {
    const answer = parseHTML(await getText(addresses.moreFiles ?? ""));
    document.getElementById("file-tree")?.replaceChildren(...(answer.querySelector("nav")?.children ?? []));
    const files = [...answer.querySelectorAll(".file")];
    const batch = 100; // the page answers keys between batches
    for (let i = 0; i < files.length; i += batch) {
      const some = files.slice(i, i + batch);
      button.before(...some);
      some.forEach(announce);
      await new Promise((later) => setTimeout(later));
    }
    button.remove();
  } catch (error) {
    button.disabled = false;
    showError(error);
  }
}

const files = document.getElementById("files");

files?.addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  const holder = button?.parentElement;
  if (!button || !holder) return;
  if (button.id === "more-files") void loadOtherFiles();
  if (holder.matches(".diff-more")) void loadPart(holder);
  if (holder.matches(".diff-gap")) {
    const { first, last, shift } = holder.dataset;
    const address = `${addresses.context}&first=${first}&last=${last}&shift=${shift}&how=${button.value}`;
    void replace(holder, address, (answer) => [...answer.childNodes]);
  }
});

files?.addEventListener("landrail:reveal", ({ target }) => {
  if (target instanceof HTMLDetailsElement) void reveal(target);
}, true);

// A placeholder in a folded file may be near the view already, so it is looked at afresh when the file opens.
files?.addEventListener("toggle", ({ target }) => {
  const more = target instanceof HTMLDetailsElement && target.open ? target.querySelector(".diff-more") : null;
  if (!more) return;
  nearView.unobserve(more);
  nearView.observe(more);
}, true);

document.getElementById("review")?.addEventListener("error", ({ target }) => {
  if (target instanceof HTMLImageElement) {
    target.alt = "This picture cannot be shown. It may be damaged, too large or sealed, or hold a secret.";
  }
}, true);
