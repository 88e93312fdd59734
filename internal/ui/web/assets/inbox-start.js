// The form for a new run: its folder, its attachments, and the questions that come before a first run.
import { bindKey, refresh, showNotice } from "./base.js";

/** @typedef {{title: string, text: string, points: string[], agree: string, field: string, value: string}} Question */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function part(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${id}`);
  return element;
}

const form = part("start", HTMLFormElement);
const goal = part("start-goal", HTMLTextAreaElement);
const folder = part("start-folder", HTMLSelectElement);
const typedFolder = part("start-typed-folder", HTMLInputElement);
const picker = part("start-picker", HTMLInputElement);
const attachButton = part("start-attach", HTMLButtonElement);
const more = part("start-more", HTMLButtonElement);
const consent = part("consent", HTMLDialogElement);

bindKey("n", "Describe a new run", () => goal.focus());
goal.addEventListener("keydown", (event) => {
  if (event.key === "Escape") goal.blur();
});

// A goal that outlasts a reload must still go to the folder that it was written for.
const chosen = sessionStorage.getItem("start-folder");
if (chosen !== null && [...folder.options].some((option) => option.value === chosen)) folder.value = chosen;
typedFolder.hidden = folder.value !== "";
folder.addEventListener("change", () => {
  sessionStorage.setItem("start-folder", folder.value);
  typedFolder.hidden = folder.value !== "";
});

more.addEventListener("click", () => {
  const options = part("start-options", HTMLElement);
  options.hidden = !options.hidden;
  more.ariaExpanded = String(!options.hidden);
});

/** The attachments by name. @type {Map<string, File>} */
const attached = new Map();

/**
 * Every pasted picture is called image.png, so a name that is taken gets a number.
 * @param {string} name
 */
function freeName(name) {
  const taken = new Set([...attached.keys()].map((other) => other.toLowerCase()));
  let free = name;
  for (let n = 2; taken.has(free.toLowerCase()); n++) free = name.replace(/(\.[^.]*)?$/, `-${n}$1`);
  return free;
}

/** @param {FileList | null | undefined} files */
function attach(files) {
  for (const file of files ?? []) {
    const name = freeName(file.name);
    attached.set(name, file);
    const chip = part("start-files", HTMLElement).appendChild(document.createElement("li"));
    chip.append(name);
    const remove = chip.appendChild(document.createElement("button"));
    remove.type = "button";
    remove.className = "quiet small";
    remove.textContent = "×";
    remove.ariaLabel = `Remove ${name}`;
    remove.addEventListener("click", () => {
      attached.delete(name);
      chip.remove();
      attachButton.focus();
    });
  }
}

attachButton.addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  attach(picker.files);
  picker.value = "";
});
form.addEventListener("paste", (event) => {
  // Office programs put a picture of the text beside the text, and the text is what is meant.
  if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/rtf")) return;
  event.preventDefault();
  attach(event.clipboardData.files);
});
form.addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
form.addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  attach(event.dataTransfer.files);
});

/** The question on screen. @type {Question | null} */
let asked = null;
/** The question that the next request agrees to. @type {Question | null} */
let agreed = null;
/** The goal as it was last sent. */
let sentGoal = "";

form.addEventListener("formdata", ({ formData }) => {
  for (const [name, file] of attached) formData.append("attachment", file, name);
  if (agreed) formData.set(agreed.field, agreed.value);
  sentGoal = goal.value;
});

/** @param {Question} question */
function ask(question) {
  asked = question;
  part("consent-title", HTMLElement).textContent = question.title;
  part("consent-text", HTMLElement).textContent = question.text;
  part("consent-agree", HTMLElement).textContent = question.agree;
  part("consent-points", HTMLElement).replaceChildren(
    ...question.points.map((point) => Object.assign(document.createElement("li"), { textContent: point })),
  );
  consent.showModal();
}

part("consent-agree", HTMLButtonElement).addEventListener("click", (event) => {
  if (event.detail > 1) return; // The second half of a double click may meet the next question.
  consent.close();
  agreed = asked;
  form.requestSubmit();
  agreed = null;
});

// The folder and the options stay for the next run. So does a goal that was typed while this one started.
form.addEventListener("sent", (event) => {
  event.preventDefault();
  const reply = /** @type {CustomEvent<{notice?: string, question?: Question}>} */ (event).detail;
  if (reply.question) {
    ask(reply.question);
  } else {
    if (goal.value === sentGoal) goal.value = "";
    attached.clear();
    part("start-files", HTMLElement).replaceChildren();
    showNotice(reply.notice ?? "");
    void refresh();
  }
  for (const field of [goal, typedFolder]) field.dispatchEvent(new Event("input", { bubbles: true }));
});
