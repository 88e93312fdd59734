// Single keys, and the list of them in the help dialog.

/** @type {Map<string, () => void>} */
const bound = new Map();

/**
 * Makes a key do something while no field has the focus and no dialog is open, and lists it in the help.
 * @param {string} key the value of KeyboardEvent.key
 * @param {string} description
 * @param {() => void} action
 */
export function bindKey(key, description, action) {
  if (!bound.has(key)) listKey(key, description);
  bound.set(key, action);
}

/**
 * @param {string} key
 * @param {string} description
 */
function listKey(key, description) {
  const term = document.createElement("dt");
  term.appendChild(document.createElement("kbd")).textContent = key;
  const meaning = document.createElement("dd");
  meaning.textContent = description;
  document.getElementById("keys-list")?.append(term, meaning);
}

listKey("Ctrl+Enter", "Send the form that you are typing in");

document.addEventListener("keydown", (event) => {
  const target = event.target;
  if (event.defaultPrevented || event.isComposing || !(target instanceof Element)) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && target instanceof HTMLTextAreaElement) {
    event.preventDefault();
    const primary = target.form?.querySelector("button.primary:not([type=button])");
    target.form?.requestSubmit(primary instanceof HTMLButtonElement ? primary : null);
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog:modal")) return;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) return;
  if ((event.key === "Enter" || event.key === " ") && target.matches("a, button, summary, input")) return;
  const action = bound.get(event.key);
  if (action) {
    event.preventDefault();
    action();
  }
});
