// One chart, mounted once. It tracks its size and visibility, and delegates drawing to a view.

import { downloadFile } from "./dom.js";
import { PlotlyView } from "./plotly_view.js";
import { SceneView } from "./scene_view.js";

export class Chart {
  #node;
  #onChange;
  #observers;
  #view; // created for the first figure
  #size;
  #isVisible = true;

  // `onChange` is called when the chart needs to be rendered again.
  constructor(node, onChange) {
    this.#node = node;
    this.#onChange = onChange;
    this.#observers = [
      // Reading the size in every frame would force one page layout per chart.
      new ResizeObserver(() => {
        this.#size = { width: node.clientWidth, height: node.clientHeight };
        onChange();
      }),
      new IntersectionObserver(entries => {
        this.#isVisible = entries.at(-1).isIntersecting;
        onChange();
      }),
    ];
    for (const observer of this.#observers) observer.observe(node);
  }

  get isVisible() {
    return this.#isVisible;
  }

  get isZoomed() {
    return Boolean(this.#view?.isZoomed);
  }

  // Returns false if the chart needs another call. `tick.redrawBudget` is the number of Plotly
  // redraws left in this tick. If `tick.isIdle`, hover labels must be current too. If
  // `tick.isDragging`, the axes keep their ranges, so that the traces move without a redraw.
  renderFrame(figure, frameIndex, options, tick) {
    if (!this.#isVisible && this.#node.firstChild) return true;
    if (!this.#size?.width || !this.#size.height) return true;
    this.#view ??= new (figure.scene ? SceneView : PlotlyView)(this.#node, this.#onChange);
    return this.#view.renderFrame(figure, frameIndex, options, tick, this.#size);
  }

  resetZoom() {
    this.#view?.resetZoom();
  }

  async downloadImage(format, fileStem, title, backgroundColor) {
    if (this.#view) downloadFile(`${fileStem}.${format}`, await this.#view.createImage(format, title, backgroundColor));
  }

  dispose() {
    for (const observer of this.#observers) observer.disconnect();
    this.#view?.dispose();
  }
}
