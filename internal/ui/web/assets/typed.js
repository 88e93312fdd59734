// Keeps what is typed into a field with data-keep="KEY" through a reload, until its form has been sent.
// The key names what the text is for, such as "steer-12". Each tab has its own texts, and closing it forgets them.

/**
 * @param {ParentNode} root
 * @returns {(HTMLInputElement | HTMLTextAreaElement)[]}
 */
function keptFields(root) {
  return [...root.querySelectorAll("[data-keep]")].filter(
    (field) => field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement,
  );
}

/**
 * Fills in the kept fields of markup that a script has added.
 * @param {ParentNode} root
 */
export function restoreTyped(root) {
  for (const field of keptFields(root)) {
    const text = sessionStorage.getItem(`typed:${field.dataset.keep}`);
    if (text !== null && text !== field.value) field.value = text;
  }
}

/** @param {HTMLFormElement} form */
export function forgetTyped(form) {
  for (const field of keptFields(form)) sessionStorage.removeItem(`typed:${field.dataset.keep}`);
}

document.addEventListener("input", ({ target }) => {
  if ((target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) && target.dataset.keep) {
    sessionStorage.setItem(`typed:${target.dataset.keep}`, target.value);
  }
});
document.addEventListener("reset", ({ target }) => {
  if (target instanceof HTMLFormElement) forgetTyped(target);
});
restoreTyped(document);
