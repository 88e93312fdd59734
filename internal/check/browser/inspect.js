// Takes one look at a step's target, and answers with a sight (scenario.go).
async (/** @type {{verb: string, target: string}} */ {verb, target}) => {
  /** @param {string} text */
  const tidy = text => text.replace(/\s+/g, " ").trim();
  /** @param {Element} e */
  const name = e => `<${e.localName}${e.id ? ` id="${e.id}"` : ""}${e.classList.length ? ` class="${e.classList}"` : ""}>`;

  // The innermost elements that hold the words, whole matches first.
  /** @param {string} words */
  const withText = words => {
    const buttons = "input[type=button], input[type=submit], input[type=reset]";
    /** @param {Element} e */
    const text = e => tidy(e instanceof HTMLInputElement && e.matches(buttons) ? e.value : e.textContent ?? "");
    /** @param {Element} e */
    const holds = e => text(e).includes(words);
    /** @param {Element} e */
    const itself = e => [...e.childNodes].some(n => n.nodeType == Node.TEXT_NODE && tidy(n.nodeValue ?? "").includes(words));
    return [...document.querySelectorAll("body, body *:not(script, style, noscript)")]
      .filter(e => holds(e) && (itself(e) || ![...e.children].some(holds)))
      .sort((a, b) => Number(text(b) == words) - Number(text(a) == words));
  };

  /** @type {(e: Element) => Promise<DOMRectReadOnly>} */
  const unclipped = e => new Promise(done => {
    const observer = new IntersectionObserver(([entry]) => { observer.disconnect(); done(entry.intersectionRect); });
    observer.observe(e);
  });

  // The part of an element that a person can see after scrolling to it, or why there is none.
  /** @type {(e: Element) => Promise<{box?: DOMRectReadOnly, why?: string}>} */
  const see = async e => {
    for (let at = /** @type {Element | null} */ (e); at; at = at.parentElement) {
      const style = getComputedStyle(at), who = at == e ? "it" : `its ancestor ${name(at)}`;
      if (style.display == "none") return {why: `${who} has ${at.hasAttribute("hidden") ? "the hidden attribute" : "display: none"}`};
      if (style.opacity == "0") return {why: `${who} has opacity: 0`};
    }
    const {visibility, display} = getComputedStyle(e);
    if (visibility != "visible") return {why: `it has visibility: ${visibility}`};
    if (display == "contents" && e.parentElement) return see(e.parentElement); // it has no box of its own
    if (!e.checkVisibility()) return {why: "it is not rendered, as in a closed <details>"};
    const {width, height} = e.getBoundingClientRect();
    if (!width || !height) return {why: `its size is ${width}x${height}`};
    e.scrollIntoView({block: "center", inline: "nearest", behavior: "instant"});
    const box = await unclipped(e);
    return box.width && box.height ? {box} : {why: "it lies outside the viewport, or an ancestor clips it"};
  };

  /** @type {(e: Element, box: DOMRectReadOnly) => {problem: string} | {x: number, y: number}} */
  const click = (e, box) => {
    const lines = e.getClientRects(); // the middle of a link that wraps is not on the link
    const {left, top, width, height} = lines.length > 1 ? lines[0] : box;
    const x = left + width / 2, y = top + height / 2, hit = document.elementFromPoint(x, y);
    if (!hit || !e.contains(hit) && hit.closest("label")?.control != e && !(hit.contains(e) && hit.matches("a, button, label"))) {
      return {problem: `a click on ${name(e)} would land on ${hit ? name(hit) : "nothing"}`};
    }
    return {x, y};
  };

  /** @param {Element} found */
  const focus = found => {
    const e = found instanceof HTMLLabelElement && found.control || found; // a label stands for its field
    if (!(e instanceof HTMLElement) || !e.isContentEditable && !e.matches("input:read-write, textarea:read-write")) {
      return {problem: `${name(e)} takes no text`};
    }
    e.focus();
    if (document.activeElement != e) return {problem: `${name(e)} does not take the focus`};
    if (e instanceof HTMLInputElement || e instanceof HTMLTextAreaElement) e.select();
    else getSelection()?.selectAllChildren(e);
    return {};
  };

  if (document.readyState != "complete") return {problem: "the page is still loading"};
  const matches = target.startsWith("text=") ? withText(tidy(target.slice("text=".length))) : [...document.querySelectorAll(target)];
  if (!matches.length) return verb == "hidden" ? {remark: " (nothing matches it)"} : {problem: "no element matches"};
  let unseen;
  for (const e of matches) {
    const {box, why} = await see(e);
    if (!box) {
      unseen ??= `${name(e)} is not visible: ${why}`;
      continue;
    }
    if (verb == "visible") return {};
    if (verb == "hidden") return {problem: `${name(e)} is visible`};
    if (e.closest("button, input, select, textarea")?.matches(":disabled")) return {problem: `${name(e)} is disabled`};
    return verb == "click" ? click(e, box) : focus(e);
  }
  return verb == "hidden" ? {} : {problem: unseen};
}
