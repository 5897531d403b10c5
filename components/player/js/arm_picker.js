// Draws an `ArmPicker` (board_spec.py): each arm as a clickable spoke, and as a named button.

import { createElement } from "./dom.js";
import { createSvgNode } from "./svg_shapes.js";

const FOCUS_OFFSETS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

function createSvgElement(tag, attributes, ...children) {
  const node = createSvgNode(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export class ArmPicker {
  #svg = createSvgElement("svg", { viewBox: "-1.1 -1.1 2.2 2.2", "aria-hidden": "true" });
  #list = createElement("div", { role: "toolbar", "aria-label": "Arms" });
  #chooseArm;
  #names;
  #namesKey;
  #vectors;
  #chosenIndex;

  constructor(parent, chooseArm) {
    this.#chooseArm = chooseArm;
    this.#list.addEventListener("keydown", event => this.#moveFocus(event));
    parent.append(createElement("div", { class: "bs-picker" }, this.#svg, this.#list));
  }

  // The elements are kept while the names are equal, so that the focus survives each choice.
  renderFrame({ names, vectors, chosen_index: chosenIndex }) {
    if (vectors !== this.#vectors) {
      const namesKey = JSON.stringify(names);
      if (namesKey !== this.#namesKey) this.#createArms(names);
      // Enter then plays an arm. On the tour, the arrow keys must keep changing the scene.
      if (!this.#namesKey && !this.#list.closest(".bs-minimal")) this.#list.firstChild.focus({ preventScroll: true });
      this.#namesKey = namesKey;
      this.#vectors = vectors;
      this.#names.forEach((_, index) => this.#moveSpoke(index, vectors[2 * index], -vectors[2 * index + 1]));
    }
    this.#setArmClass(this.#chosenIndex, "bs-chosen", false);
    this.#setArmClass(chosenIndex, "bs-chosen", true);
    this.#chosenIndex = chosenIndex;
  }

  #createArms(names) {
    this.#names = names;
    this.#svg.replaceChildren(...names.map(name =>
      createSvgElement("g", {}, createSvgElement("line", {}), createSvgElement("circle", { r: 0.045 }), createSvgElement("title", {}, name))));
    this.#list.replaceChildren(...names.map((name, index) => createElement("button", { type: "button", title: name, tabindex: index ? -1 : 0 }, name)));
    names.forEach((_, index) => {
      for (const node of this.#getArmNodes(index)) {
        node.addEventListener("click", () => this.#chooseArm(index));
        for (const type of ["pointerenter", "focusin"]) node.addEventListener(type, () => this.#setArmClass(index, "bs-active", true));
        for (const type of ["pointerleave", "focusout"]) node.addEventListener(type, () => this.#setArmClass(index, "bs-active", false));
      }
    });
  }

  #getArmNodes(index) {
    return [this.#svg.children[index], this.#list.children[index]].filter(Boolean);
  }

  #setArmClass(index, name, isSet) {
    for (const node of this.#getArmNodes(index)) node.classList.toggle(name, isSet);
  }

  #moveSpoke(index, x, y) {
    const [line, tip] = this.#svg.children[index].children;
    line.setAttribute("x2", x);
    line.setAttribute("y2", y);
    tip.setAttribute("cx", x);
    tip.setAttribute("cy", y);
  }

  // The list is one tab stop, within which the arrow keys move.
  #moveFocus(event) {
    const offset = FOCUS_OFFSETS[event.key];
    if (!offset) return;
    const buttons = [...this.#list.children];
    const target = buttons.at((buttons.indexOf(event.target) + offset) % buttons.length);
    for (const button of buttons) button.tabIndex = button === target ? 0 : -1;
    target.focus();
    event.preventDefault();
  }
}
