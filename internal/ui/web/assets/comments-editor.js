// The editor of one draft. It stores the text on the server while it is typed. Until the server has a text,
// the tab keeps a copy, unless the run is sealed.
import { post } from "./base.js";
import { address, button, describe, element } from "./comments-model.js";

/** @typedef {import("./comments-model.js").Place} Place */
/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {number} version 0 until the server has it
 * @property {string} text
 * @property {Place} place
 * @property {import("./comments-model.js").Trees} trees
 * @property {Place} now
 * @property {string} [stepText]
 * @property {string} [writer]
 */

const pauseMilliseconds = 400;
const copyPrefix = `draft:${address}:`;

/**
 * Returns the drafts whose latest text may not have reached the server before this page was loaded.
 * @returns {Draft[]}
 */
export function unsavedDrafts() {
  const keys = Object.keys(sessionStorage).filter((key) => key.startsWith(copyPrefix));
  return keys.map((key) => JSON.parse(sessionStorage.getItem(key) ?? ""));
}

export class Editor {
  /** The text that the server is known to have. */
  #stored;
  #sealed;
  #onClose;
  #timer = 0;
  /** Whether the last request failed only because the server was away, so that it is worth repeating. */
  failed = false;
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #field = element("textarea", "");
  #status = element("span", "hint grow");

  /**
   * @param {Draft} draft
   * @param {{stored: string, sealed: boolean, onClose: () => void}} options
   */
  constructor(draft, { stored, sealed, onClose }) {
    this.draft = { writer: crypto.randomUUID(), ...draft };
    this.#stored = stored;
    this.#sealed = sealed;
    this.#onClose = onClose;
    const where = describe(draft.now);
    this.#field.value = draft.text;
    this.#field.rows = 3;
    this.#field.placeholder = "What should change?";
    this.#status.role = "status";
    const remove = button("quiet danger", "Delete", `Delete the comment on ${where}`, () => this.#discard());
    const done = button("primary", "Done", `Done with the comment on ${where}`, () => this.close());
    this.element = element(
      "div",
      "comment comment-editor",
      element("label", "field", element("span", "", `Comment on ${where}`), this.#field),
      element("div", "cluster", this.#status, remove, done),
    );
    this.#field.addEventListener("input", () => this.#typed());
    this.#field.addEventListener("keydown", (event) => {
      const finished = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
      if (!finished || event.isComposing) return;
      event.preventDefault();
      void this.close();
    });
  }

  get empty() {
    return this.#field.value.trim() === "";
  }

  get unsaved() {
    return !this.empty && this.#field.value !== this.#stored;
  }

  focus() {
    this.#field.focus();
  }

  #typed() {
    this.draft.text = this.#field.value;
    this.#keepCopy();
    this.#say("");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.save(), pauseMilliseconds);
  }

  #keepCopy() {
    const key = copyPrefix + this.draft.writer;
    if (this.unsaved && !this.#sealed) sessionStorage.setItem(key, JSON.stringify(this.draft));
    else sessionStorage.removeItem(key);
  }

  /**
   * @param {string} text
   * @param {string} [tone]
   */
  #say(text, tone = "") {
    this.#status.textContent = text;
    this.#status.className = `hint grow ${tone}`;
  }

  /** @returns {Record<string, string>} */
  #fields() {
    const { id, version, writer, place, trees, stepText } = this.draft;
    const all = { ...place, ...trees, id, version, writer, step_text: stepText ?? "", text: this.#field.value };
    return Object.fromEntries(Object.entries(all).map(([name, value]) => [name, String(value)]));
  }

  /**
   * Runs a request after the earlier ones, and reports whether it succeeded.
   * @param {() => Promise<void>} request
   */
  #inTurn(request) {
    this.failed = false;
    const result = this.#turn.then(request).then(
      () => true,
      (/** @type {import("./base.js").Failure} */ error) => {
        this.failed = error.code === "gone" || error.code === "signed_out";
        this.#say(`Not saved: ${error.message}`, "bad");
        return false;
      },
    );
    this.#turn = result;
    return result;
  }

  /** Stores the text, and reports whether the server has it. */
  save() {
    return this.#inTurn(async () => {
      if (!this.unsaved) return;
      const fields = this.#fields();
      /** @type {{id: string, version: number}} */
      const { id, version } = await post(address, fields);
      if (id === this.draft.id) this.#say("Saved as a draft");
      else this.#say("It was changed somewhere else, so both texts are kept.", "warning");
      Object.assign(this.draft, { id, version });
      this.#stored = fields.text ?? "";
      this.#keepCopy();
    });
  }

  /** Stores the text with a request that outlives the page. */
  saveOnLeaving() {
    if (!this.unsaved) return;
    fetch(address, { method: "POST", body: new URLSearchParams(this.#fields()), keepalive: true }).catch(console.warn);
  }

  /** Closes the editor once its text is stored, and reports whether it did. A draft with no text is deleted. */
  async close() {
    do {
      if (!(await this.save())) return false;
    } while (this.unsaved);
    if (this.empty && !(await this.#inTurn(() => this.#delete()))) return false;
    this.#onClose();
    return true;
  }

  async #delete() {
    if (this.draft.version === 0) return;
    await post(`${address}/delete`, this.#fields()).catch((/** @type {{code?: string}} */ error) => {
      if (error.code !== "wrong_state") throw error; // that is someone else's text by now, which stays
    });
  }

  #discard() {
    this.#field.value = "";
    this.#typed();
    return this.close();
  }
}
