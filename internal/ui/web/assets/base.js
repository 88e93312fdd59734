// What every page loads, and the one module that a screen's script imports.
import { bindKey } from "./keys.js";

export { post, getText, showNotice, showError, Failure } from "./forms.js";
export { bindKey } from "./keys.js";
export { onChange, refresh } from "./live.js";
export { morph, parseHTML } from "./morph.js";
export { restoreTyped } from "./typed.js";

/** Switches the theme. Choosing the system's own theme means following the system again. */
function toggleTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  if (next === system) {
    delete root.dataset.theme;
    localStorage.removeItem("theme");
  } else {
    root.dataset.theme = next;
    localStorage.setItem("theme", next);
  }
}

document.getElementById("theme-toggle")?.addEventListener("click", toggleTheme);

// A button with data-opens="ID" opens that dialog, and one with data-closes closes the dialog that it is in.
document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  event.target.closest("[data-closes]")?.closest("dialog")?.close();
  const dialog = document.getElementById(event.target.closest("[data-opens]")?.getAttribute("data-opens") ?? "");
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
});

bindKey("?", "Show these keys", () => {
  const dialog = document.getElementById("keys-dialog");
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
});
bindKey("I", "Go to the inbox", () => location.assign("/"));
bindKey("H", "Go to the history", () => location.assign("/history"));
