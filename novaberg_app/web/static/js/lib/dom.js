// Building elements. Strings always become text nodes: nothing on the page is ever parsed as HTML.

/** `el("button.quiet", { onclick }, "Text")`. The attributes may be left out, and so may any child. */
export function el(selector, ...rest) {
  return build((tag) => document.createElement(tag || "div"), selector, rest);
}

export function svg(selector, ...rest) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);
}

/** Replace the children. If one with a `data-key` had the focus, its successor gets that, and what was typed. */
export function fill(parent, ...children) {
  const focused = /** @type {HTMLInputElement} */ (document.activeElement);
  const key = parent.contains(focused) && focused.dataset.key;
  parent.replaceChildren(...present(children));
  const successor = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!successor) return parent;
  if (successor.type === "text" && !successor.value) successor.value = focused.value;
  successor.focus({ preventScroll: true });
  return parent;
}

/** Make `nodes` the children, and leave alone those already in place, with their focus and selection. */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of Array.from(parent.children)) if (!wanted.has(child)) child.remove();
  nodes.forEach((node, index) => {
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  });
}

export function uniqueId() {
  // crypto.randomUUID is missing on plain HTTP.
  return [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const node = create(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (typeof value === "boolean" && !name.startsWith("aria-")) node.toggleAttribute(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...present(rest));
  return node;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false);
}
