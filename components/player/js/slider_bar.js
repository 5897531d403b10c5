// The board's sliders. Each has a track and a text box, and the server validates both.

import { createElement, setText, updateChildren } from "./dom.js";
import { createScale, findAdjacentStop } from "./slider_scale.js";

const KEY_DIRECTIONS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

export class SliderBar {
  node = createElement("div", { class: "bs-sliders", role: "group", "aria-label": "Parameters" });

  #player;
  #sliders = [];
  #specs;

  constructor(player) {
    this.#player = player;
  }

  // Shows the values of the displayed frame, unless newer ones are on their way to the server.
  updateSliders() {
    const { playback } = this.#player;
    const specs = playback.currentFrame?.batch.board.sliders ?? [];
    if (specs !== this.#specs) {
      this.#specs = specs;
      const definitions = specs.map(spec => ({ ...spec, value: null }));
      updateChildren(this.node, definitions, () => {
        this.#sliders = specs.map(spec => new Slider(spec, playback));
        return this.#sliders.map(slider => slider.node);
      });
    }
    if (playback.isChangingSettings) return;
    specs.forEach(({ value }, index) => this.#sliders[index].showValue(value));
  }

  // Shows why the server has rejected a slider's value.
  showError(name, message) {
    this.#sliders.find(slider => slider.name === name)?.showError(message);
  }

  focusFirstSlider() {
    this.node.querySelector("[type=range]:enabled")?.focus();
  }
}

class Slider {
  #playback;
  #scale;
  #track;
  #textBox;
  #error;
  #errorListeners;
  #value;
  #isHeld = false; // by a pointer or a key
  #isDragging = false; // whether the value has changed while held
  #isEdited = false; // whether the text box holds text that is not submitted

  constructor(spec, playback) {
    const { name, label, description } = spec;
    const disabled = spec.disabled ? "" : null;
    this.name = name;
    this.#playback = playback;
    this.#scale = createScale(spec);
    this.#track = createElement("input", {
      type: "range",
      min: 0,
      max: this.#scale.maxPosition,
      step: this.#scale.step,
      disabled,
      "aria-label": `${label}, ${description}`,
      oninput: () => this.#moveTo(this.#scale.toValue(this.#track.valueAsNumber)),
      onpointerdown: () => this.#holdByPointer(),
      onchange: () => this.#release(),
      onkeydown: event => this.#handleTrackKey(event),
      onkeyup: event => {
        if (event.key in KEY_DIRECTIONS) this.#release();
      },
      onblur: () => this.#release(),
    });
    this.#error = createElement("p", { class: "bs-slider-error", id: `bs-${name}-error`, role: "alert" });
    this.#textBox = createElement("input", {
      type: "text",
      autocomplete: "off",
      spellcheck: "false",
      enterkeyhint: "done",
      disabled,
      "aria-label": `${label} value`,
      "aria-describedby": this.#error.id,
      onfocus: () => this.#textBox.select(),
      oninput: () => {
        this.#isEdited = true;
      },
      onkeydown: event => this.#handleTextKey(event),
      onblur: () => this.#submitText(),
    });
    const title = spec.disabled ? `Another setting determines ${label}.` : null;
    this.node = createElement("div", { class: "bs-slider", "data-slider": name, title },
      createElement("b", { "aria-hidden": true }, label),
      createElement("span", { "aria-hidden": true }, description),
      this.#textBox,
      this.#track,
      this.#error);
    this.showValue(spec.value);
  }

  showValue(value) {
    if (value === this.#value) return;
    const position = this.#scale.toPosition(value);
    this.#value = value;
    if (this.#scale.toValue(this.#track.valueAsNumber) !== value) this.#track.value = position;
    this.#track.style.setProperty("--fraction", position / this.#scale.maxPosition);
    this.#track.setAttribute("aria-valuetext", value);
    if (!this.#isEdited) this.#textBox.value = value;
  }

  // The message stays until the next input elsewhere, so that a command in it can be copied.
  showError(message) {
    this.#clearError();
    setText(this.#error, message);
    this.#errorListeners = new AbortController();
    const dismissError = ({ target, ctrlKey, metaKey, repeat }) => {
      if (target !== this.#error && !ctrlKey && !metaKey && !repeat) this.#clearError();
    };
    for (const type of ["pointerdown", "keydown"]) {
      addEventListener(type, dismissError, { capture: true, signal: this.#errorListeners.signal });
    }
  }

  #clearError() {
    this.#errorListeners?.abort();
    setText(this.#error, "");
  }

  #moveTo(value) {
    if (value === this.#value) return;
    this.#clearError();
    this.showValue(value);
    this.#isDragging = this.#isHeld;
    this.#playback.changeSetting(this.name, String(value), this.#isHeld);
  }

  // Browsers send no "change" event if the drag ends where it began, or becomes a scroll.
  #holdByPointer() {
    const listeners = new AbortController();
    const handleRelease = () => {
      listeners.abort();
      this.#release();
      // On stage the arrow keys belong to the presenter's remote control.
      if (this.node.closest(".bs-stage")) this.#track.blur();
    };
    this.#isHeld = true;
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, handleRelease, { capture: true, signal: listeners.signal });
    }
  }

  #release() {
    this.#isHeld = false;
    if (!this.#isDragging) return;
    this.#isDragging = false;
    this.#playback.changeSetting(this.name, String(this.#value), false);
  }

  // A key that repeats is a drag.
  #handleTrackKey(event) {
    const direction = KEY_DIRECTIONS[event.key];
    if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.#isHeld = true;
    this.#moveTo(findAdjacentStop(this.#scale.keyStops, this.#value, direction));
  }

  #handleTextKey({ key }) {
    if (key === "Escape") this.#isEdited = false;
    if (key === "Enter" || key === "Escape") this.#textBox.blur();
  }

  #submitText() {
    const text = this.#textBox.value.trim();
    if (this.#isEdited && text) {
      this.#value = undefined; // so that the reply's value replaces the text, even if it is the same
      this.#playback.changeSetting(this.name, text, false);
    } else if (this.#value !== undefined) {
      this.#textBox.value = this.#value;
    }
    this.#isEdited = false;
  }
}
