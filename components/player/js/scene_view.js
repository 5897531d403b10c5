// Draws a `Scene` (scene_spec.py) as SVG, and lets the user turn it.

import { resolveValue } from "./frame_resolver.js";
import { Camera } from "./scene_geometry.js";
import { createContents, createWalls } from "./scene_shapes.js";
import { createShape, createSvgNode, createText, updateSvgNode } from "./svg_shapes.js";

const INITIAL_ANGLES = { azimuth: -0.92, elevation: 0.29 };
const MIN_ELEVATION = 0.05; // the camera stays above the floor
const MAX_ELEVATION = 1.45;
const RADIANS_PER_PX = 0.008;
const KEY_STEPS_PX = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] };
const MARGINS_EM = { left: 3.6, right: 1.2, top: 0.3, bottom: 0.9 };
const IMAGE_TITLE_HEIGHT_PX = 50;
const PNG_SCALE = 2;
let sceneCount = 0;

export class SceneView {
  #svg = createSvgNode("svg");
  #id = `bs-shading-${sceneCount++}`;
  #onChange;
  #angles = INITIAL_ANGLES;
  #pointerPosition;
  #wallsKey;
  #walls;
  #shape;
  #style;
  isZoomed = false;

  constructor(node, onChange) {
    const svg = this.#svg;
    this.#onChange = onChange;
    node.append(svg);
    svg.addEventListener("pointerdown", event => {
      svg.setPointerCapture(event.pointerId);
      this.#pointerPosition = [event.clientX, event.clientY];
    });
    svg.addEventListener("mousedown", event => event.preventDefault()); // the focus would take the arrow keys
    svg.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
      if (!svg.hasPointerCapture(pointerId)) return;
      this.#rotateCamera(clientX - this.#pointerPosition[0], clientY - this.#pointerPosition[1]);
      this.#pointerPosition = [clientX, clientY];
    });
    svg.addEventListener("keydown", event => {
      if (!KEY_STEPS_PX[event.key]) return;
      event.preventDefault();
      this.#rotateCamera(...KEY_STEPS_PX[event.key]);
    });
    svg.addEventListener("dblclick", () => {
      this.#angles = INITIAL_ANGLES;
      onChange();
    });
  }

  // See `Chart.renderFrame`.
  renderFrame(figure, frameIndex, options, tick, size) {
    const scene = resolveValue(figure.scene, frameIndex, options);
    const { fontSize } = options;
    const { left, right, top, bottom } = MARGINS_EM;
    const area = {
      left: left * fontSize,
      top: top * fontSize,
      width: Math.max(size.width - (left + right) * fontSize, 1),
      height: Math.max(size.height - (top + bottom) * fontSize, 1),
    };
    const camera = new Camera(this.#angles, scene.axes.map(axis => axis.half_length), area);
    this.#style = { ...size, fontSize, backgroundColor: scene.palette.background, id: this.#id };
    const wallsKey = JSON.stringify([scene.axes, this.#angles, this.#style]);
    if (wallsKey !== this.#wallsKey) this.#walls = createWalls(scene, camera, this.#style);
    this.#wallsKey = wallsKey;
    const attributes = {
      ...size,
      class: "bs-scene",
      role: "slider", // so the arrow keys turn it, and do not step the playback
      tabindex: 0,
      "aria-label": "Angle of the 3-D view",
      "aria-valuemax": 360,
      "aria-valuenow": Math.round((this.#angles.azimuth * 180 / Math.PI % 360 + 360) % 360),
      "data-azimuth": this.#angles.azimuth,
      "data-elevation": this.#angles.elevation,
    };
    const groupAttributes = { fill: "none", "font-size": fontSize, "stroke-linejoin": "round" };
    this.#shape = createShape("g", groupAttributes, [this.#walls, ...createContents(scene, camera, this.#style)]);
    updateSvgNode(this.#svg, createShape("svg", attributes, [this.#shape]));
    return true;
  }

  resetZoom() {} // the camera's angles suit any run

  // Returns a data URL.
  async createImage(format, title, backgroundColor) {
    const { width, height: sceneHeight, fontSize } = this.#style;
    const height = sceneHeight + IMAGE_TITLE_HEIGHT_PX;
    const { color, fontFamily } = getComputedStyle(this.#svg);
    const svg = createSvgNode("svg");
    updateSvgNode(svg, createShape("svg", { width, height, "font-family": fontFamily }, [
      createShape("rect", { width, height, fill: backgroundColor }),
      createText([fontSize, IMAGE_TITLE_HEIGHT_PX / 2], title, "start", { fill: color, "font-size": 1.4 * fontSize }),
      createShape("svg", { y: IMAGE_TITLE_HEIGHT_PX }, [this.#shape]),
    ]));
    const url = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
    if (format === "svg") return url;
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: PNG_SCALE * width, height: PNG_SCALE * height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.toDataURL();
  }

  dispose() {
    this.#svg.remove();
  }

  #rotateCamera(xOffsetPx, yOffsetPx) {
    const { azimuth, elevation } = this.#angles;
    this.#angles = {
      azimuth: azimuth - RADIANS_PER_PX * xOffsetPx,
      elevation: Math.min(Math.max(elevation + RADIANS_PER_PX * yOffsetPx, MIN_ELEVATION), MAX_ELEVATION),
    };
    this.#onChange();
  }
}
