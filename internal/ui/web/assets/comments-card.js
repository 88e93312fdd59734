// Draws one comment that is not being edited.
import { button, element, isTick } from "./comments-model.js";

/** @typedef {import("./comments-model.js").Placed} Placed */

/** @param {Placed} comment */
export function badgeOf({ outcome, outdated }) {
  if (outcome) return element("span", `badge ${outcome.changed ? "good" : ""}`, outcome.changed ? "Sent, changed" : "Sent");
  return element("span", `badge ${outdated ? "warning" : "accent"}`, outdated ? "Outdated draft" : "Draft");
}

/**
 * @param {Placed} comment
 * @param {{inline: boolean, edit?: () => unknown, remove?: () => unknown}} options inline says that it stands at its lines
 */
export function drawCard(comment, { inline, edit, remove }) {
  const { where, outcome, outdated, quote, text, place } = comment;
  const subject = isTick(comment) ? `Ticked ${place.kind} on ${where}` : where;
  const header = element("div", "cluster", badgeOf(comment), element("span", "hint grow", subject));
  if (edit) header.append(button("quiet comment-edit", "Edit", `Edit the comment on ${where}`, edit));
  if (remove) header.append(button("quiet danger", "Delete", `Delete the comment on ${where}`, remove));
  const card = element("article", outcome ? "comment sent" : "comment", header);
  card.ariaLabel = `Comment on ${where}`;
  card.tabIndex = -1;
  if (outdated && !outcome) {
    card.append(element("p", "hint", "This has changed since you wrote the comment, which is sent with the old text:"));
  }
  if (quote && (isTick(comment) || ((outdated || !inline) && !outcome?.lines))) {
    card.append(element("pre", "", quote.join("\n")));
  }
  if (text) card.append(element("p", "comment-text", text.trim()));
  if (outcome) card.append(element("p", "comment-outcome hint", outcome.text));
  if (outcome?.lines) {
    const lines = outcome.lines.map((line) => element("span", line[0] === "+" ? "good" : "bad", `${line}\n`));
    card.append(element("pre", "comment-change", ...lines));
  }
  return card;
}
