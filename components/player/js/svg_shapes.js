// Describes SVG elements as { tag, attributes, children }, and updates a DOM tree to match.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const renderedShapes = new WeakMap();

export function createSvgNode(tag) {
  return document.createElementNS(SVG_NAMESPACE, tag);
}

// `children` is an array of shapes, or a string that is inserted as text.
export function createShape(tag, attributes, children = []) {
  return { tag, attributes, children };
}

export function createPath(points, attributes) {
  const pathData = `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;
  return createShape("path", { d: pathData, ...attributes });
}

export function createEllipse({ centre, radii, angle }, attributes) {
  const transform = `translate(${centre}) rotate(${angle * 180 / Math.PI})`;
  return createShape("ellipse", { rx: radii[0], ry: radii[1], transform, ...attributes });
}

export function createText([x, y], text, anchor, attributes) {
  return createShape("text", { x, y, dy: "0.35em", "text-anchor": anchor, ...attributes }, text);
}

// Writes only the attributes and children that differ from the last call.
export function updateSvgNode(node, shape) {
  const previous = renderedShapes.get(node);
  if (previous === shape) return;
  renderedShapes.set(node, shape);
  const { attributes, children } = shape;
  for (const name in previous?.attributes) if (!(name in attributes)) node.removeAttribute(name);
  for (const name in attributes) if (attributes[name] !== previous?.attributes[name]) node.setAttribute(name, attributes[name]);
  if (typeof children === "string") {
    if (children !== previous?.children) node.textContent = children;
    return;
  }
  while (node.children.length > children.length) node.lastChild.remove();
  children.forEach((child, index) => {
    if (!node.children[index]) node.append(createSvgNode(child.tag));
    else if (node.children[index].tagName !== child.tag) node.children[index].replaceWith(createSvgNode(child.tag));
    updateSvgNode(node.children[index], child);
  });
}
