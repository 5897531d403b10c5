// A grid of charts that are redrawn in place. It reports clicks on points that link to a run.

import { allowTouchScrolling, PLOTLY_CONFIG, readChartStyle } from "../player/js/chart_style.js";
import { createElement } from "../player/js/dom.js";

const POLL_INTERVAL_MS = 100;

export class ChartGrid {
  #node = createElement("div", { class: "chart-grid" });
  #panels = [];
  // Streamlit does not notify a component of every theme change, so the grid polls.
  #timer = setInterval(() => this.#renderPanels(), POLL_INTERVAL_MS);
  #onLinkClick;
  #content;
  #renderedStyleKey;
  #renderedJson;

  constructor(parent, onLinkClick) {
    this.#onLinkClick = onLinkClick;
    parent.append(this.#node);
  }

  // `layout` names a grid in chart_grid.css.
  setPanels(layout, panelsJson) {
    this.#content = { layout, panelsJson };
    this.#renderPanels();
  }

  #renderPanels() {
    if (!this.#node.isConnected) {
      clearInterval(this.#timer);
      this.#removePanels();
      return;
    }
    if (!this.#content) return;
    const { layout, panelsJson } = this.#content;
    const style = readChartStyle(this.#node);
    const styleKey = [style.theme, this.#node.clientWidth, innerHeight].join();
    if (styleKey === this.#renderedStyleKey && panelsJson === this.#renderedJson) return;
    this.#renderedStyleKey = styleKey;
    this.#renderedJson = panelsJson;

    const specs = JSON.parse(panelsJson, (_, value) => value?.[style.theme] ?? value);
    if (this.#node.dataset.layout !== layout) {
      this.#removePanels();
      this.#node.dataset.layout = layout;
      this.#panels = specs.map(({ id }) => new GridPanel(this.#node, id, this.#onLinkClick));
    }
    // All text is set first, because it determines the size of each chart.
    specs.forEach(({ title, caption }, index) => this.#panels[index].setLabels(title, caption));
    specs.forEach(({ figure }, index) => this.#panels[index].renderFigure(figure, style, styleKey));
  }

  #removePanels() {
    for (const panel of this.#panels) panel.dispose();
    this.#panels = [];
  }
}

class GridPanel {
  #title = createElement("h3");
  #caption = createElement("p");
  #plot = createElement("div");
  #container = createElement("figure", { role: "img" }, this.#plot);
  #node;
  #onLinkClick;
  #renderedKey;

  constructor(parent, id, onLinkClick) {
    this.#onLinkClick = onLinkClick;
    this.#node = createElement("section", { "data-panel": id }, this.#title, this.#caption, this.#container);
    parent.append(this.#node);
  }

  // `title` is trusted markup.
  setLabels(title, caption) {
    this.#title.innerHTML = title;
    this.#caption.textContent = caption;
    this.#container.ariaLabel = `${this.#title.textContent}. ${caption}`;
  }

  renderFigure(figure, style, styleKey) {
    const size = { width: this.#container.clientWidth, height: this.#container.clientHeight };
    const renderKey = JSON.stringify([styleKey, size, figure]);
    if (renderKey === this.#renderedKey) return;
    this.#renderedKey = renderKey;
    const isFirstDraw = !this.#plot.data;
    const hoverlabel = { bgcolor: style.backgroundColor, font: { color: style.textColor } };
    figure.layout.font.size = style.fontSize;
    Plotly.react(this.#plot, figure.data, { ...figure.layout, ...size, hoverlabel, dragmode: false }, PLOTLY_CONFIG);
    if (isFirstDraw) this.#addListeners();
  }

  dispose() {
    Plotly.purge(this.#plot);
    this.#node.remove();
  }

  #addListeners() {
    const plot = this.#plot;
    allowTouchScrolling(plot);
    const getLink = event => event.points[0]?.customdata;
    plot.on("plotly_click", event => {
      if (getLink(event)) this.#onLinkClick(getLink(event));
    });
    plot.on("plotly_hover", event => plot.classList.toggle("chart-grid-link", Boolean(getLink(event))));
    plot.on("plotly_unhover", () => plot.classList.remove("chart-grid-link"));
  }
}
