// Comments, ticks and viewed marks on the review page. The server keeps them and says where each one belongs.
import { bindKey, getText, onChange, post, refresh, showError, showNotice } from "./base.js";
import { badgeOf, drawCard } from "./comments-card.js";
import { Editor, unsavedDrafts } from "./comments-editor.js";
import { clearPicked, focusLine, onLinesPicked, startPicking } from "./comments-lines.js";
import { address, button, byID, counted, element, isTick, treesOnScreen } from "./comments-model.js";

/** @typedef {import("./comments-model.js").Place} Place */
/** @typedef {import("./comments-model.js").Placed} Placed */
/** @typedef {import("./comments-model.js").Sheet} Sheet */

const root = byID("review");
/** @type {Sheet} */
let sheet = { open: false, busy: false, sealed: true, comments: [], offers: [], viewed: [] };
/** @type {Set<Editor>} */
const editors = new Set();
/** @type {Map<string, {card: HTMLElement, drawnFrom: string}>} */
const cards = new Map();
/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();
let lastLoad = Promise.resolve();
let loadWaits = false;
/** Whether the first answer has come. Until then nothing is drawn. */
let drawn = false;

/** Resolves once the page shows what was stored when it was called. Reads take turns, so none overtakes another. */
function load() {
  if (!loadWaits) lastLoad = lastLoad.then(read).catch(reportError);
  loadWaits = true;
  return lastLoad;
}

async function read() {
  loadWaits = false;
  const problem = byID("comments-error");
  try {
    sheet = JSON.parse(await getText(`${address}?${new URLSearchParams(treesOnScreen)}`));
    problem.hidden = true;
  } catch (error) {
    problem.textContent = `The comments cannot be read: ${error instanceof Error ? error.message : error}`;
    problem.hidden = byID("review-head").hasAttribute("data-gone"); // the page already says that its tree is gone
  }
  draw();
}

/**
 * Asks the server for a change, and shows what is stored afterwards.
 * @param {string} verb
 * @param {Record<string, string>} fields
 */
async function change(verb, fields) {
  await post(`${address}/${verb}`, fields).catch(showError);
  await load();
}

/**
 * Replaces an element's children only if their data has changed, so that the focus stays where it is.
 * @param {Element} parent
 * @param {unknown} data
 * @param {() => Node[]} make
 */
function fill(parent, data, make) {
  if (drawnFrom.get(parent) === JSON.stringify(data)) return;
  drawnFrom.set(parent, JSON.stringify(data));
  parent.replaceChildren(...make());
}

/** @param {string | undefined} path */
function fileOf(path) {
  return path ? root.querySelector(`.file[data-path="${CSS.escape(path)}"]`) : null;
}

/** @param {Place} place */
function lineOf({ path, side, end }) {
  return (end && fileOf(path)?.querySelector(`.line[data-${side}="${end}"]`)) || null;
}

/** @param {Place} place */
function stepOf({ step }) {
  return step ? root.querySelector(`[data-plan-step="${step}"]`) : null;
}

/**
 * Returns the element that holds the comments of a place: at its line or step, or else as near as the page has.
 * @param {Place} place
 */
function threadOf(place) {
  const step = stepOf(place);
  const line = lineOf(place);
  const host = step ?? line ?? fileOf(place.path);
  if (!host) return byID("comments-general");
  let thread = host.querySelector(":scope > .comment-thread");
  if (!thread) {
    thread = element("div", line ? "line-note comment-thread" : "comment-thread");
    if (line) host.append(thread);
    else host.querySelector("summary")?.after(thread);
  }
  return thread;
}

/**
 * @param {import("./comments-editor.js").Draft} draft
 * @param {string} stored the text that the server has
 * @param {Element | null} opener gets the focus back
 */
function openEditor(draft, stored, opener) {
  for (const other of editors) if (other.empty && other.draft.version === 0) removeEditor(other);
  const onClose = async () => {
    await load();
    const hadFocus = editor.element.contains(document.activeElement);
    removeEditor(editor);
    if (!hadFocus) return;
    clearPicked();
    if (opener instanceof HTMLElement && opener.matches(".line")) focusLine(opener);
    else if (opener instanceof HTMLElement && opener.isConnected) opener.focus();
    else (cards.get(editor.draft.id)?.card ?? byID("comment-on-change")).focus();
  };
  const editor = new Editor(draft, { stored, sealed: sheet.sealed, onClose });
  editors.add(editor);
  draw();
  editor.element.closest("details")?.setAttribute("open", "");
  editor.focus();
  return editor;
}

/** @param {Editor} editor */
function removeEditor(editor) {
  editors.delete(editor);
  editor.element.remove();
  draw();
}

/**
 * @param {Place} place
 * @param {Element | null} [opener]
 */
function newComment(place, opener = document.activeElement) {
  const draft = { id: crypto.randomUUID(), version: 0, text: "", place, now: place, trees: treesOnScreen };
  const stepText = stepOf(place)?.querySelector(".words")?.textContent ?? "";
  if (sheet.open) openEditor({ ...draft, stepText }, "", opener);
}

/** @param {Placed} comment */
function cardOf(comment) {
  const { id, version, text = "", place, now, trees } = comment;
  const inline = (stepOf(now) ?? lineOf(now)) !== null;
  const data = JSON.stringify([comment, inline, sheet.open]);
  const known = cards.get(id);
  if (known?.drawnFrom === data) return known.card;
  const stepText = place.step ? (comment.quote?.[0] ?? "") : "";
  const edit = () => openEditor({ id, version, text, place, now, trees, stepText }, text, null);
  const remove = async () => {
    await change("delete", { id, version: String(version) });
    const line = lineOf(now);
    if (line instanceof HTMLElement) focusLine(line);
    else byID("comment-on-change").focus({ preventScroll: true });
  };
  const tools = comment.outcome ? {} : isTick(comment) || !sheet.open ? { remove } : { edit, remove };
  const card = drawCard(comment, { inline, ...tools });
  known?.card.replaceWith(card);
  cards.set(id, { card, drawnFrom: data });
  return card;
}

function drawComments() {
  const edited = new Set([...editors].map((editor) => editor.draft.id));
  // A tick that can still be taken back shows as its checkbox.
  const offered = new Set(sheet.offers.map((offer) => offer.id));
  const shown = sheet.comments.filter(({ id, outcome }) => outcome || (!edited.has(id) && !offered.has(id)));
  for (const [id, { card }] of cards) {
    if (shown.some((comment) => comment.id === id)) continue;
    card.remove();
    cards.delete(id);
  }
  for (const comment of shown) {
    const hadFocus = cards.get(comment.id)?.card.contains(document.activeElement);
    const [thread, card] = [threadOf(comment.now), cardOf(comment)];
    if (card.parentElement !== thread) thread.append(card);
    if (hadFocus && !card.contains(document.activeElement)) card.focus();
  }
  for (const editor of editors) {
    if (!editor.element.isConnected) threadOf(editor.draft.now).append(editor.element);
  }
  const inDiff = sheet.comments.filter(({ id, now }) => fileOf(now.path) && (cards.has(id) || edited.has(id)));
  byID("comments-index").hidden = inDiff.length === 0;
  fill(byID("comments-index"), inDiff, () => inDiff.map(indexEntry));
}

/** @param {Placed} comment */
function indexEntry(comment) {
  const go = button("quiet", comment.where, `Go to the comment on ${comment.where}`, () => {
    fileOf(comment.now.path)?.dispatchEvent(new CustomEvent("landrail:reveal", { bubbles: true }));
    cards.get(comment.id)?.card.focus();
  });
  return element("li", "", badgeOf(comment), go, element("span", "muted", comment.text ?? comment.quote?.[0] ?? ""));
}

/**
 * @param {string} className
 * @param {(on: boolean) => Promise<void>} toggle
 * @param {...(Node | string)} label
 */
function checkbox(className, toggle, ...label) {
  const box = element("input", "");
  box.type = "checkbox";
  box.addEventListener("change", () => {
    const on = box.checked;
    box.ariaBusy = "true";
    void toggle(on).finally(() => {
      box.ariaBusy = null;
      draw();
    });
  });
  return element("label", `comment-check ${className}`, box, ...label);
}

/**
 * Shows what is stored in a checkbox, unless the person's own change is still on its way.
 * @param {Element | null | undefined} box
 * @param {boolean} on
 */
function setChecked(box, on) {
  if (box instanceof HTMLInputElement && !box.ariaBusy) box.checked = on;
}

/**
 * @param {Placed} offer
 * @param {...(Node | string)} label
 */
function tickBox({ id }, ...label) {
  const made = checkbox("comment-tick", (on) => change("tick", { id, on: String(on) }), ...label);
  made.dataset.offer = id;
  return made;
}

/**
 * Returns the offer for a finding or a mutant in the diff. The server lists both in the same order there and here.
 * @param {Element} note
 */
function offerOf(note) {
  const line = note.getAttribute("data-mutant-line");
  if (line === null) {
    return sheet.offers.filter(({ place }) => place.kind === "finding")[Number(note.getAttribute("data-index"))];
  }
  const file = note.closest(".file");
  const path = file?.getAttribute("data-path");
  const rank = [...(file?.querySelectorAll(`[data-mutant-line="${Number(line)}"]`) ?? [])].indexOf(note);
  return sheet.offers.filter(({ place }) => place.kind === "mutant" && place.path === path && place.start === +line)[rank];
}

function drawOffers() {
  const [offers, list] = [byID("comment-offers"), byID("comment-offers").querySelector("ul")];
  const ticked = new Set(sheet.comments.filter((comment) => !comment.outcome).map((comment) => comment.id));
  offers.hidden = sheet.offers.length === 0;
  const count = sheet.offers.filter((offer) => ticked.has(offer.id)).length;
  const title = `Findings and surviving mutants to send along (${count} of ${sheet.offers.length} ticked)`;
  offers.querySelector("summary")?.replaceChildren(title);
  const entry = (/** @type {Placed} */ offer) => {
    const words = element("span", offer.place.kind === "mutant" ? "comment-text mono" : "comment-text");
    words.append(offer.quote?.join("\n") ?? "");
    return element("li", "", tickBox(offer, element("span", "muted", offer.where), words));
  };
  if (list) fill(list, sheet.offers, () => sheet.offers.map(entry));
  for (const finding of root.querySelectorAll(".finding")) {
    const offer = offerOf(finding);
    const tools = finding.querySelector(".finding-tools");
    const box = tools?.querySelector(".comment-tick");
    if (box?.getAttribute("data-offer") === offer?.id) continue;
    box?.remove();
    if (offer) tools?.append(tickBox(offer, "Send with my comments"));
  }
  for (const label of root.querySelectorAll(".comment-tick")) {
    setChecked(label.querySelector("input"), ticked.has(label.getAttribute("data-offer") ?? ""));
  }
}

/**
 * @param {Element} file
 * @param {string} path
 */
function addFileTools(file, path) {
  const viewed = checkbox(
    "comment-viewed",
    (on) => {
      if (on) file.removeAttribute("open");
      else file.dispatchEvent(new CustomEvent("landrail:reveal", { bubbles: true }));
      return change("viewed", { path, to: treesOnScreen.to, on: String(on) });
    },
    "Viewed",
  );
  viewed.querySelector("input")?.setAttribute("aria-label", `Viewed ${path}`);
  const comment = button("quiet comment-file", "Comment", `Comment on ${path}`, () => newComment({ kind: "file", path }));
  file.querySelector(".file-tools")?.append(comment, viewed);
}

function drawFiles() {
  const viewed = new Set(sheet.viewed);
  for (const file of root.querySelectorAll(".file[data-path], .tree-file[data-path]")) {
    const path = file.getAttribute("data-path") ?? "";
    file.classList.toggle("viewed", viewed.has(path));
    if (!file.matches(".file")) continue;
    if (!file.querySelector(":scope > summary .comment-viewed")) {
      addFileTools(file, path);
      if (viewed.has(path)) file.removeAttribute("open");
    }
    setChecked(file.querySelector(".comment-viewed input"), viewed.has(path));
  }
}

function draw() {
  drawn = true;
  root.classList.toggle("takes-comments", sheet.open);
  byID("comments").hidden = !sheet.open && sheet.comments.length === 0 && byID("comments-error").hidden;
  byID("comments-hint").style.visibility = sheet.open && root.querySelector(".file") ? "" : "hidden";
  drawFiles();
  drawOffers();
  drawComments();
  const unsent = sheet.comments.filter((comment) => !comment.outcome).length;
  const count = counted(unsent, "unsent comment") + (sheet.busy ? ", to send when the agents have stopped" : "");
  byID("comments-bar").hidden = unsent === 0 || !sheet.open;
  fill(byID("comments-count"), count, () => [new Text(count)]);
  byID("comments-send").toggleAttribute("disabled", sheet.busy);
}

/** Sends every draft, once those that are being typed have been stored. */
async function send() {
  const trigger = byID("comments-send");
  if (trigger.ariaBusy) return;
  trigger.ariaBusy = "true";
  try {
    const closed = await Promise.all([...editors].map((editor) => editor.close()));
    if (closed.includes(false)) throw new Error("Nothing was sent, because one of the comments could not be saved.");
    showNotice((await post(`${address}/send`)).notice ?? "");
  } catch (error) {
    showError(error);
  }
  await refresh();
  trigger.ariaBusy = null;
}

function focusedFile() {
  return document.activeElement?.closest(".file") ?? null;
}

onLinesPicked(() => sheet.open, newComment);
byID("comment-on-change").addEventListener("click", () => newComment({ kind: "change" }));
root.addEventListener("click", ({ target }) => {
  const step = target instanceof Element ? target.closest(".comment-step")?.closest("[data-plan-step]") : null;
  if (step) newComment({ kind: "step", step: Number(step.getAttribute("data-plan-step")) });
});
byID("comments-send").addEventListener("click", send);
bindKey("c", "Comment on lines: choose with the arrows and Shift, then press Enter", () => sheet.open && startPicking());
bindKey("C", "Comment on this file, or on the whole change", () => {
  const path = focusedFile()?.getAttribute("data-path");
  newComment(path ? { kind: "file", path } : { kind: "change" });
});
bindKey("v", "Mark this file as viewed", () => {
  const file = focusedFile();
  file?.querySelector("summary")?.focus();
  /** @type {HTMLElement | null | undefined} */ (file?.querySelector(".comment-viewed input"))?.click();
});
bindKey("S", "Go to the button that sends your comments", () => byID("comments-send").focus());

let drawDue = false;
root.addEventListener("landrail:file", () => {
  if (drawDue || !drawn) return;
  drawDue = true;
  queueMicrotask(() => {
    drawDue = false;
    draw();
  });
});
onChange(async () => {
  await Promise.all([...editors].filter((editor) => editor.failed).map((editor) => editor.save()));
  await load();
});
// A draft from the terminal causes no event, so look again when the person comes back.
addEventListener("focus", () => void load());
addEventListener("pagehide", () => editors.forEach((editor) => editor.saveOnLeaving()));

await load();
for (const draft of unsavedDrafts()) {
  // Its lines have other numbers if the page now shows another diff.
  const same = draft.trees.from === treesOnScreen.from && draft.trees.to === treesOnScreen.to;
  const editor = openEditor(same ? draft : { ...draft, now: { kind: "change" } }, "", null);
  void (same ? editor.save() : editor.close());
}
