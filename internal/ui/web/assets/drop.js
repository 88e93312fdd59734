// Marks files and hunks of the diff, and drops all that are marked as one new candidate.
import { bindKey, onChange } from "./base.js";

const form = document.getElementById("drop-form");

/** Reports whether any part is marked to be dropped. */
export function hasMarkedParts() {
  return document.querySelector(".dropping") !== null;
}

/** @param {string} selector */
function elements(selector) {
  return [...document.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/** Writes the marked parts into the form. A hunk of a marked file needs no mention. */
function tally() {
  const files = elements(".file.dropping");
  const hunks = elements(".file:not(.dropping) .hunk.dropping");
  const parts = {
    paths: files.flatMap(({ dataset }) => [dataset.path, dataset.oldPath]).filter(Boolean),
    hunks: hunks.map((hunk) => ({
      path: hunk.closest(".file")?.getAttribute("data-path"),
      oldStart: Number(hunk.dataset.oldStart),
      oldLines: Number(hunk.dataset.oldLines),
      newStart: Number(hunk.dataset.newStart),
      newLines: Number(hunk.dataset.newLines),
    })),
  };
  form?.querySelector("[name=parts]")?.setAttribute("value", JSON.stringify(parts));
  form?.toggleAttribute("hidden", !hasMarkedParts());
  document.body.classList.toggle("has-drops", hasMarkedParts());
  /** @type {(n: number, noun: string) => string[]} */
  const count = (n, noun) => (n ? [`${n} ${noun}${n === 1 ? "" : "s"}`] : []);
  const marked = [...count(files.length, "file"), ...count(hunks.length, "hunk")].join(" and ");
  document.getElementById("drop-count")?.replaceChildren(`${marked} to drop`);
}

/**
 * @param {Element} part a file or a hunk
 * @param {Element | null} tools where its button goes
 * @param {string} label
 */
function addButton(part, tools, label) {
  if (!tools || tools.querySelector(".drop-mark")) return;
  const button = tools.appendChild(document.createElement("button"));
  Object.assign(button, { type: "button", className: "quiet small drop-mark", textContent: "Drop" });
  button.ariaLabel = label;
  button.ariaPressed = String(part.classList.contains("dropping"));
  button.addEventListener("click", (event) => {
    event.preventDefault(); // a file's button is in the summary that folds it
    button.ariaPressed = String(part.classList.toggle("dropping"));
    tally();
  });
}

/** @param {HTMLElement} file */
function addButtons(file) {
  const { path, oldPath } = file.dataset;
  addButton(file, file.querySelector(".file-tools"), `Drop ${path}`);
  // A hunk is named by its lines in the diff of one path from the base.
  if (oldPath && oldPath !== path) return;
  for (const hunk of file.querySelectorAll(".hunk")) {
    const label = `Drop the hunk at line ${hunk.getAttribute("data-new-start")} of ${path}`;
    addButton(hunk, hunk.querySelector(".hunk-tools"), label);
  }
}

function keepAll() {
  for (const part of elements(".dropping")) part.classList.remove("dropping");
  for (const button of elements(".drop-mark")) button.ariaPressed = "false";
  tally();
}

function showWhetherAllowed() {
  document.body.classList.toggle("may-drop", document.getElementById("run-actions")?.dataset.mayDrop === "true");
}

// The changes since the last look are not what a drop would take out, so that view has no buttons.
if (document.getElementById("review")?.dataset.since !== "true") {
  document.addEventListener("landrail:file", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    addButtons(target);
    if (form?.hidden === false) tally();
  });
  elements(".file").forEach(addButtons);
}
document.getElementById("drop-cancel")?.addEventListener("click", keepAll);
bindKey("D", "Go to the button that drops the marked parts", () => {
  const button = form?.querySelector(".primary");
  if (button instanceof HTMLElement) button.focus();
});
onChange(showWhetherAllowed);
showWhetherAllowed();
