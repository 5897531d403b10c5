// DOM helpers. Strings are always inserted as text, never parsed as HTML.

const renderedContentKeys = new WeakMap();

// An attribute named "onclick" etc. adds a listener. Null attributes and children are skipped.
export function createElement(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.filter(child => child != null));
  return node;
}

export function createButton(label, onclick, attributes) {
  return createElement("button", { type: "button", onclick, ...attributes }, label);
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Replaces the children with `createChildren(content)`, unless `content` is unchanged.
export function updateChildren(node, content, createChildren) {
  const contentKey = JSON.stringify(content);
  if (renderedContentKeys.get(node) === contentKey) return;
  renderedContentKeys.set(node, contentKey);
  node.replaceChildren(...createChildren(content));
}

export function downloadFile(fileName, url) {
  createElement("a", { href: url, download: fileName }).click();
}
