// Changes a part of the page in place, so that the focus, the selection and typed text stay where they are.

/**
 * Parses markup that the server rendered.
 * @param {string} html
 * @returns {DocumentFragment}
 */
export function parseHTML(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * Makes an element like a fresh one. Children are matched by id, or else by position. An open dialog is left
 * as it is, so that a person confirms what they read. So is an element with data-fixed, which a script owns.
 * @param {Element} shown
 * @param {Element} fresh
 */
export function morph(shown, fresh) {
  if (shown.matches("dialog[open], [data-fixed]") || shown.isEqualNode(fresh)) return;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || name === "aria-busy") continue;
    const value = fresh.getAttribute(name);
    if (value === null) shown.removeAttribute(name);
    else if (value !== shown.getAttribute(name)) shown.setAttribute(name, value);
  }
  morphChildren(shown, fresh);
}

/**
 * Says what a node is for. A node is never reused for another purpose, so text that was typed for one run
 * cannot end up in the form of another.
 * @param {Node} node
 */
function purposeOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return [node.nodeName, ...["id", "action", "name", "data-keep"].map((name) => node.getAttribute(name))].join(" ");
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function morphChildren(shown, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const child of shown.childNodes) {
    const alike = spare.get(purposeOf(child));
    if (alike) alike.push(child);
    else spare.set(purposeOf(child), [child]);
  }
  const wanted = [...fresh.childNodes].map((child) => {
    const old = spare.get(purposeOf(child))?.shift();
    if (old instanceof Element && child instanceof Element) morph(old, child);
    else if (old && old.nodeValue !== child.nodeValue) old.nodeValue = child.nodeValue;
    return old ?? child;
  });
  for (const child of [...spare.values()].flat()) {
    if (!(child instanceof Element && child.matches(".form-error, dialog[open]"))) child.remove();
  }
  // Moving a node takes the focus from it and closes its dialog, so the others move around the one that has it.
  const anchor = wanted.find((child) => child.parentNode === shown && child.contains(document.activeElement));
  let next = shown.firstChild;
  for (const child of wanted) {
    if (child === next || child === anchor) next = child.nextSibling;
    else shown.insertBefore(child, next);
  }
}
