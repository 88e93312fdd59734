// Requests to the server, and what the person is told of them.
import { refresh } from "./live.js";
import { forgetTyped } from "./typed.js";

/** @typedef {{code: string, message: string, next?: string}} Fault */
/** @typedef {{notice?: string, go?: string, error?: Fault}} Reply */

/** A refusal or failure, with what to do next. */
export class Failure extends Error {
  /** @param {Fault} fault */
  constructor(fault) {
    super(fault.message);
    this.code = fault.code;
    this.next = fault.next ?? "";
  }
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
async function ask(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Failure({ code: "gone", message: "landrail web did not answer.", next: "landrail web" });
  });
  if (response.ok) return response;
  if (response.headers.get("Content-Type") !== "application/json") {
    throw new Failure({ code: "signed_out", message: "This browser is no longer signed in.", next: "landrail web" });
  }
  throw new Failure(/** @type {{error: Fault}} */ (await response.json()).error);
}

/**
 * Fetches a page or a fragment. It throws a Failure.
 * @param {string} url
 * @returns {Promise<string>}
 */
export async function getText(url) {
  return (await ask(url)).text();
}

/**
 * Sends fields, and returns the JSON of the answer. It throws a Failure.
 * @template [T=Reply]
 * @param {string} url
 * @param {FormData | Record<string, string>} [fields]
 * @returns {Promise<T>}
 */
export async function post(url, fields = {}) {
  const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
  return (await ask(url, { method: "POST", body })).json();
}

/**
 * @param {string} tone
 * @param {string} text
 * @param {string} [next]
 * @returns {HTMLElement}
 */
function callout(tone, text, next) {
  const box = document.createElement("div");
  box.className = `callout ${tone}`;
  box.appendChild(document.createElement("p")).textContent = text;
  if (next) {
    const advice = box.appendChild(document.createElement("p"));
    advice.append("Next: ");
    advice.appendChild(document.createElement("code")).textContent = next;
  }
  return box;
}

/** @param {HTMLElement} box */
function toast(box) {
  const close = box.appendChild(document.createElement("button"));
  close.className = "quiet small";
  close.textContent = "×";
  close.ariaLabel = "Dismiss";
  close.addEventListener("click", () => box.remove());
  const toasts = document.getElementById("toasts");
  toasts?.append(box);
  if (toasts && toasts.childElementCount > 3) toasts.firstElementChild?.remove();
}

/**
 * Tells of a success. One line goes away by itself. More lines hold warnings, and stay.
 * @param {string} text
 */
export function showNotice(text) {
  const box = callout("good", text);
  toast(box);
  if (!text.includes("\n")) setTimeout(() => box.remove(), 8000);
}

/**
 * Shows an error until it is dismissed: in the form if that has a field or a dialog, or else in a corner.
 * @param {unknown} error
 * @param {HTMLFormElement} [form]
 */
export function showError(error, form) {
  const message = error instanceof Error ? error.message : String(error);
  const box = callout("bad", message, error instanceof Failure ? error.next : "");
  box.role = "alert";
  if (form?.checkVisibility() && (form.closest("dialog") || form.querySelector("textarea"))) {
    box.classList.add("form-error");
    form.append(box);
    box.scrollIntoView({ block: "nearest" });
  } else {
    toast(box);
  }
}

/**
 * Sends a form. On success it fires "sent" at the form, and on failure "failed", with the reply or the error as
 * the detail. A listener that cancels the event takes over from there.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  form.querySelector(".form-error")?.remove();
  /** @type {(name: string, detail: unknown) => boolean} */
  const fire = (name, detail) => form.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, cancelable: true }));
  try {
    const url = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
    /** @type {Reply} */
    const reply = await post(url, new FormData(form, button));
    forgetTyped(form);
    if (!fire("sent", reply)) return;
    HTMLFormElement.prototype.reset.call(form); // a field may be named "reset"
    form.closest("dialog")?.close();
    if (reply.go) {
      sessionStorage.setItem("notice", reply.notice ?? "");
      location.assign(reply.go);
      return;
    }
    if (reply.notice) showNotice(reply.notice);
    await refresh();
  } catch (error) {
    if (fire("failed", error)) showError(error, form);
  } finally {
    form.ariaBusy = null;
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  void send(form, event.submitter);
});

const carried = sessionStorage.getItem("notice");
sessionStorage.removeItem("notice");
if (carried) showNotice(carried);
