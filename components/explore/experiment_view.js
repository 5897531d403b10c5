// Shows an experiment's finding, progress and charts: the browser side of experiment_endpoint.py.

import { createButton, createElement, downloadFile, setText, updateChildren } from "../player/js/dom.js";
import { Channel } from "../server/channel.js";
import { ChartGrid } from "./chart_grid.js";

const DOWNLOAD_URL_LIFETIME_MS = 60_000;

let currentView; // a page has one view
let requestCount = 0;

class ExperimentView {
  #channel = new Channel(reply => this.#receiveReply(reply));
  #component;
  #refreshTimer;
  #isCancelled = false;
  #sentence = createElement("p", { class: "experiment-sentence" });
  #note = createElement("p", { class: "experiment-note" });
  #progressText = createElement("span");
  #progressBar = createElement("progress");
  #cancelButton = createButton("Cancel", () => this.#sendRequest(this.#isCancelled ? "continue" : "cancel"));
  #progressGroup = createElement("div", { hidden: "" },
    createElement("label", {}, this.#progressText, this.#progressBar), this.#cancelButton);
  #linkSelect = createElement("select");
  #openButton = createButton("Open on Live", () => this.#openRun(this.#linkSelect.value));
  #csvButton = createButton("Download CSV", () => this.#sendRequest("csv"));
  #resultGroup = createElement("div", { hidden: "" }, this.#linkSelect, this.#openButton, this.#csvButton);
  #grid;

  constructor(parent) {
    this.node = createElement("div", { class: "experiment" },
      createElement("div", { class: "experiment-finding" }, this.#sentence, this.#note),
      createElement("div", { class: "experiment-bar" }, this.#progressGroup, this.#resultGroup));
    parent.append(this.node);
    this.#grid = new ChartGrid(this.node, linkName => this.#openRun(linkName));
  }

  setComponent(component) {
    this.#component = component;
    this.#channel.setComponent(component);
    this.#sendRequest();
  }

  close() {
    clearTimeout(this.#refreshTimer);
    this.#channel.close();
  }

  #sendRequest(action) {
    clearTimeout(this.#refreshTimer);
    requestCount++;
    if (this.node.isConnected) this.#channel.send({ id: requestCount, action });
    else this.close();
  }

  #openRun(linkName) {
    this.#component.setTriggerValue("clicked", linkName);
  }

  #receiveReply({ id, view, file, message, refresh_ms: refreshMs }) {
    if (file) {
      const url = URL.createObjectURL(new Blob([file.content.data], { type: "text/csv" }));
      downloadFile(file.name, url);
      setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_URL_LIFETIME_MS);
    }
    if (id !== requestCount) return;
    if (refreshMs) this.#refreshTimer = setTimeout(() => this.#sendRequest(), refreshMs);
    if (view) this.#renderView(view);
    else setText(this.#sentence, message);
  }

  #renderView(view) {
    const { done, total } = view;
    this.#isCancelled = view.is_cancelled;
    setText(this.#sentence, view.sentence);
    setText(this.#note, view.note);

    this.#progressGroup.hidden = done === total;
    this.#progressBar.value = done / total;
    const countText = `${done.toLocaleString("en")} of ${total.toLocaleString("en")} runs`;
    setText(this.#progressText, this.#isCancelled ? `Cancelled after ${countText}` : countText);
    setText(this.#cancelButton, this.#isCancelled ? "Continue" : "Cancel");

    const hasLinks = view.has_rows && view.link_names.length > 0;
    this.#resultGroup.hidden = done < total && !this.#isCancelled;
    this.#linkSelect.ariaLabel = view.link_label;
    updateChildren(this.#linkSelect, hasLinks ? view.link_names : [view.link_placeholder],
      names => names.map(name => new Option(name, name)));
    this.#linkSelect.disabled = !hasLinks;
    this.#openButton.disabled = !hasLinks;
    this.#csvButton.disabled = !view.has_rows;
    this.#grid.setPanels(view.layout, view.panels);
  }
}

// Streamlit calls this after every script run.
export function renderComponent(component) {
  const { parentElement } = component;
  if (!parentElement.isConnected) return;
  if (currentView?.node.parentElement !== parentElement) {
    currentView?.close();
    currentView = new ExperimentView(parentElement);
  }
  currentView.setComponent(component);
}
