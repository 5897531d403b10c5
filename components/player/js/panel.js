// One panel of the board: a title, a caption, controls, and a chart, table or text.

import { ArmPicker } from "./arm_picker.js";
import { Chart } from "./chart.js";
import { createControl } from "./controls.js";
import { createButton, createElement, setText, updateChildren } from "./dom.js";
import { resolveValue, selectBranch } from "./frame_resolver.js";
import { updateTable } from "./table.js";

const LARGE_FONT_SCALE = 1.25;

// A `Panel` can be reused for any specification with the same key.
export function getPanelKey(spec) {
  return [spec.id, Boolean(spec.figure)].join();
}

export class Panel {
  #player;
  #title = createElement("h3");
  #caption = createElement("p", { class: "bs-caption" });
  #controls = createElement("div", { class: "bs-controls" });
  #tools = createElement("div", { class: "bs-tools" });
  #body;
  #resetZoomButton;
  #enlargeButton;
  #rendered = {};

  constructor(spec, player) {
    this.#player = player;
    this.id = spec.id;
    this.key = getPanelKey(spec);
    this.#body = createElement("div", { class: spec.figure ? "bs-plot" : "bs-text" });
    this.node = createElement("section", { class: "bs-panel", "data-panel": spec.id },
      createElement("header", {}, this.#title, this.#tools),
      createElement("div", { class: "bs-subheader" }, this.#caption, this.#controls),
      this.#body);
    if (spec.figure) this.#addChart();
    if (spec.arm_picker) this.armPicker = new ArmPicker(this.#body, arm => player.playback.chooseArm(arm));
  }

  // Whether the chart has been drawn, and is out of view.
  get isHidden() {
    return this.#body.hasChildNodes() && !this.chart.isVisible;
  }

  // Returns false if the panel needs another call.
  renderFrame(spec, frameIndex, tick, useLargeFont) {
    const { options } = this.#player.state;
    const { figure, slots, arm_picker: armPicker, ...content } = spec;
    this.#renderContent(resolveValue(content, frameIndex, options));
    for (const name in slots) {
      setText(this.#body.querySelector(`[data-slot="${name}"]`), resolveValue(slots[name], frameIndex, {}));
    }
    if (armPicker) this.armPicker.renderFrame(resolveValue(armPicker, frameIndex, options));
    if (!figure) return true;
    const { isZoomed } = this.chart;
    if (this.#resetZoomButton.hidden === isZoomed) this.#resetZoomButton.hidden = !isZoomed;
    const fontSize = options.fontSize * (useLargeFont ? LARGE_FONT_SCALE : 1);
    return this.chart.renderFrame(selectBranch(figure, frameIndex, options), frameIndex, { ...options, fontSize }, tick);
  }

  setEnlarged(isEnlarged) {
    this.node.classList.toggle("bs-enlarged", isEnlarged);
    this.#enlargeButton.setAttribute("aria-pressed", isEnlarged);
  }

  #addChart() {
    const { board } = this.#player;
    this.chart = new Chart(this.#body, () => board.invalidate());
    this.#body.addEventListener("bs-action", ({ detail }) => this.#player.playback.queueAction(detail));
    const downloadImage = format =>
      this.chart.downloadImage(format, `banditscope-${this.id}`, this.#title.innerHTML, this.#player.backgroundColor);
    this.#resetZoomButton = createButton("Unzoom", () => this.chart.resetZoom(), { class: "bs-reset-zoom", hidden: "" });
    this.#enlargeButton = createButton("⤢", () => board.toggleEnlarged(this), { "aria-label": "Enlarge", title: "Enlarge" });
    this.#tools.append(
      this.#resetZoomButton,
      createButton("PNG", () => downloadImage("png"), { title: "Save as PNG" }),
      createButton("SVG", () => downloadImage("svg"), { title: "Save as SVG" }),
      this.#enlargeButton,
    );
  }

  // `title` and `html` are trusted markup. Every other field may contain user input.
  #renderContent({ title, caption, controls, html, table, grow, overlay_text: overlayText }) {
    const body = this.#body;
    const rendered = this.#rendered;
    if (rendered.title !== title) this.#title.innerHTML = title;
    if (rendered.grow !== grow) this.node.style.flexGrow = grow;
    if (html && rendered.html !== html) body.innerHTML = html;
    this.#rendered = { title, grow, html: html || rendered.html };
    setText(this.#caption, caption ?? "");
    updateChildren(this.#controls, controls ?? [], specs => specs.map(spec => createControl(this.#player, spec)));
    if (table) updateTable(body.firstChild ?? body.appendChild(createElement("table")), table);
    if (this.node.dataset.overlay !== (overlayText ?? "")) this.node.dataset.overlay = overlayText ?? "";
  }
}
