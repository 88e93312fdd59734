// The review page's actions: the commit message, and the questions that follow a refusal or a preview.
import { Failure, bindKey, onChange, refresh, showError, showNotice } from "./base.js";
import { hasMarkedParts } from "./drop.js";

/** The refusals that one more consent overcomes, by what their advice says. */
const retries = [
  { field: "rebase", advice: " --rebase", question: "Rebase, run the checks again and land?" },
  { field: "with-unpushed", advice: " --with-unpushed", question: "Push your earlier commits too?" },
  { field: "unsent", advice: "go ahead without them", question: "Accept without sending your comments?" },
];

/** @returns {HTMLTextAreaElement | null} */
function messageField() {
  const field = document.getElementById("message-text");
  return field instanceof HTMLTextAreaElement ? field : null;
}

function isMessageEdited() {
  const field = messageField();
  return field !== null && field.value !== field.defaultValue;
}

function showWhetherEdited() {
  document.body.classList.toggle("message-edited", isMessageEdited());
}

/**
 * Tells the live parts which commit message the person has read.
 * @param {string} digest
 */
function markRead(digest) {
  for (const part of document.querySelectorAll("#run-actions, #run-message")) {
    const url = new URL(part.getAttribute("data-live") ?? "", location.href);
    url.searchParams.set("read", digest);
    part.setAttribute("data-live", url.pathname + url.search);
  }
}

/**
 * An update that was on its way would bring the older digest back, so this waits for it first.
 * @param {string} digest
 */
async function showAsRead(digest) {
  markRead(digest);
  await refresh();
  if (document.getElementById("run-message")?.dataset.live?.includes(digest)) return;
  markRead(digest);
  await refresh();
}

/**
 * Stops an acceptance while the screen shows something other than what would land.
 * @param {Event} event
 */
function holdBackAcceptance(event) {
  if (!isMessageEdited() && !hasMarkedParts()) return;
  event.preventDefault();
  event.stopPropagation();
  if (isMessageEdited()) {
    showError("Save or discard your edit of the commit message first.");
    messageField()?.focus();
  } else {
    showError("Drop or keep the parts that you marked first.");
    document.getElementById("drop-cancel")?.focus();
  }
}

/**
 * Opens a dialog with some of its texts filled in.
 * @param {string} id
 * @param {Record<string, string>} texts by the ids of their elements
 */
function ask(id, texts) {
  for (const [place, text] of Object.entries(texts)) document.getElementById(place)?.replaceChildren(text);
  const dialog = document.getElementById(id);
  dialog?.querySelector(".form-error")?.remove();
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
}

/**
 * Offers to send the same fields again with one more, so that the retry names the same tree and message.
 * @param {{action: string, fields: FormData}} attempt
 * @param {{field: string, question: string}} retry
 * @param {string} reason
 */
function offerRetry({ action, fields }, retry, reason) {
  fields.set(retry.field, "on");
  const inputs = [...fields].map(([name, value]) =>
    Object.assign(document.createElement("input"), { type: "hidden", name, value }),
  );
  document.getElementById("retry-fields")?.replaceChildren(...inputs);
  document.querySelector("#retry-dialog form")?.setAttribute("action", action);
  ask("retry-dialog", { "retry-title": retry.question, "retry-reason": reason });
}

/** What was last sent to land the run. A live update may have changed the form by the time its answer comes. */
let attempt = { action: "", fields: new FormData() };

/** @param {Event} event */
function afterLandingFailed(event) {
  const error = event instanceof CustomEvent ? /** @type {unknown} */ (event.detail) : null;
  if (!(error instanceof Failure) || !(event.target instanceof Element)) return;
  const retry = retries.find(({ field, advice }) => !attempt.fields.has(field) && error.next.includes(advice));
  if (!retry) return;
  event.preventDefault();
  event.target.closest("dialog")?.close();
  offerRetry(attempt, retry, error.message);
}

document.addEventListener(
  "submit",
  (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement)) return;
    const action = form.getAttribute("action") ?? "";
    if (!/\/actions\/(land|pull-request)$/.test(action)) return;
    holdBackAcceptance(event);
    attempt = { action, fields: new FormData(form) };
    form.addEventListener("failed", afterLandingFailed);
  },
  true,
);

document.addEventListener(
  "click",
  (event) => {
    if (!(event.target instanceof Element)) return;
    if (event.target.closest("button[data-accepts]")) holdBackAcceptance(event);
    if (event.target.id === "message-discard") {
      messageField()?.form?.reset();
      messageField()?.focus();
      showWhetherEdited();
    }
    const read = event.target.getAttribute("data-read");
    if (!read) return;
    document.querySelector("#message-form .form-error")?.remove();
    void showAsRead(read).then(() => messageField()?.focus());
  },
  true,
);

document.addEventListener("sent", (event) => {
  if (!(event instanceof CustomEvent) || !(event.target instanceof HTMLFormElement)) return;
  const form = event.target;
  const reply = /** @type {{notice: string, read: string}} */ (event.detail);
  if (form.id === "preview-undo-form") {
    event.preventDefault();
    ask("undo-dialog", { "undo-preview": reply.notice });
  } else if (form.id === "message-form") {
    event.preventDefault();
    void afterMessageSaved(form, reply);
  }
});

/** The text that is being saved. */
let saving = "";

/**
 * Shows the message as it was stored, unless the person has typed on in the meantime.
 * @param {HTMLFormElement} form
 * @param {{notice: string, read: string}} reply
 */
async function afterMessageSaved(form, reply) {
  await showAsRead(reply.read);
  const field = messageField();
  if (field?.value === saving) form.reset();
  else field?.dispatchEvent(new Event("input", { bubbles: true }));
  showWhetherEdited();
  showNotice(reply.notice);
}

document.addEventListener("submit", () => (saving = messageField()?.value ?? ""), true);

document.addEventListener("input", ({ target }) => {
  showWhetherEdited();
  if (!(target instanceof HTMLInputElement) || !target.matches("#land-dialog [name=branch]")) return;
  const choice = target.form?.querySelector("[name=where][value=branch]");
  if (choice instanceof HTMLInputElement) choice.checked = true;
});

// A dialog that was open missed the updates, and its error and its confirmation are about what it showed then.
document.getElementById("run-actions")?.addEventListener(
  "close",
  ({ target }) => {
    if (!(target instanceof Element)) return;
    target.querySelector(".form-error")?.remove();
    const confirmation = target.querySelector("[name=confirmed]");
    if (confirmation instanceof HTMLInputElement) confirmation.checked = false;
    void refresh();
  },
  true,
);

onChange(showWhetherEdited);
showWhetherEdited();

bindKey("a", "Go to the button that accepts", () => {
  const button = document.querySelector("#run-actions .run-bar .primary");
  if (button instanceof HTMLElement) button.focus();
});
bindKey("e", "Edit the commit message", () => messageField()?.focus());
bindKey("x", "Reject the run", () => document.getElementById("reject-open")?.click());
