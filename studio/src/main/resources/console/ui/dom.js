// The only way in which text reaches the page: a string always becomes a text node.

/**
 * @typedef {Node | string | false | undefined} Leaf
 * @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Child
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} [attributes] left out if false or undefined
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) {
      element.setAttribute(name, String(value));
    }
  }
  element.append(...nodes(children));
  return element;
}

/**
 * Gives the parent those children, and touches only what differs, so that a poll disturbs no focus, selection or
 * scrolling. Listeners on the new children may be lost.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, ...children) {
  const wanted = nodes(children);
  for (const [index, next] of wanted.entries()) {
    const present = parent.childNodes[index];
    if (!present) {
      parent.append(next);
    } else if (!present.isEqualNode(next)) {
      morph(present, next);
    }
  }
  while (parent.childNodes.length > wanted.length) {
    parent.lastChild?.remove();
  }
}

/** @param {ChildNode} present @param {Node} next */
function morph(present, next) {
  if (!(present instanceof HTMLElement && next instanceof HTMLElement && present.tagName === next.tagName)) {
    present.replaceWith(next);
    return;
  }
  for (const name of present.getAttributeNames().filter((each) => !next.hasAttribute(each))) {
    present.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    present.setAttribute(name, value);
  }
  patch(present, [...next.childNodes]);
}

/** @param {Child[]} children */
function nodes(children) {
  return children
    .flat(3)
    .flatMap((child) => (child ? [typeof child === "string" ? document.createTextNode(child) : child] : []));
}
