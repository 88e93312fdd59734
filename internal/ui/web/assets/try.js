// Shows the output of the program that is tried. The rest of that part of the page is drawn by the server.
import { bindKey, getText, onChange, refresh } from "./base.js";

const pollMilliseconds = 500;

let timer = 0;
let latest = Promise.resolve();

/** Fetches the output as text, and follows its end unless the person has scrolled away from there. */
async function drawOutput() {
  const output = document.querySelector(".try-output");
  if (!(output instanceof HTMLElement)) return;
  const text = await getText(output.dataset.source ?? "");
  if (text === output.textContent) return;
  const following = output.scrollHeight - output.scrollTop - output.clientHeight < 8;
  const shown = output.textContent ?? "";
  // Adding to the text, where that is enough, keeps what the person has selected.
  if (text.startsWith(shown)) output.append(text.slice(shown.length));
  else output.textContent = text;
  if (following) output.scrollTop = output.scrollHeight;
}

/** Draws the output, and does so again and again while the program runs. A failure waits for the next change. */
function follow() {
  latest = latest
    .then(async () => {
      clearTimeout(timer);
      if (document.hidden) return;
      await drawOutput();
      if (document.querySelector("#try-state[data-running]")) timer = setTimeout(follow, pollMilliseconds);
    })
    .catch(console.warn);
}

onChange(follow);
document.addEventListener("visibilitychange", follow);
bindKey("T", "Try the change", () => document.getElementById("try-command")?.focus());
void refresh();
