// Connects the playback, the board and the toolbar, and runs the animation loop.

import { Board } from "./board.js";
import { readChartStyle } from "./chart_style.js";
import { createElement, downloadFile, setText } from "./dom.js";
import { installShortcuts } from "./keyboard_shortcuts.js";
import { hasStageParameter, PageUrl, writeQueryParameters } from "./page_url.js";
import { Playback, RETRY_INTERVAL_MS } from "./playback.js";
import { Toolbar } from "./toolbar.js";

export const INITIAL_SEEK_ID = "initial"; // as in streamlit_component.py
const VISIT_SEEK_PREFIX = "visit-"; // as in query_params.py

const IDLE_DELAY_MS = 150;
const MESSAGE_BASE_MS = 6000;
const MESSAGE_MS_PER_CHARACTER = 40;
const DOWNLOAD_URL_LIFETIME_MS = 60_000;

// These outlive a player, so that they survive navigation between pages.
const statesByName = new Map();
let isStageMode = hasStageParameter();

function getPlayerState(name) {
  if (!statesByName.has(name)) {
    statesByName.set(name, { round: 0, isPlaying: false, isFollowing: false, speed: 1, options: {}, selections: {} });
  }
  return statesByName.get(name);
}

export class Player {
  #listeners = new AbortController();
  #message = createElement("div", { class: "bs-status", role: "alert" });
  #progress = createElement("div", { class: "bs-status bs-busy", role: "progressbar" });
  #messageTimer;
  #previousTickAt;
  #previousRound;
  #roundChangedAt;

  // `sendRequest(body)` is the transport, which passes each reply to `playback.receiveReply`.
  constructor(parent, name, sendRequest, { isOffline = false, hasUrl = !isOffline } = {}) {
    this.isOffline = isOffline;
    this.hasUrl = hasUrl; // whether the page's address describes the view
    this.state = getPlayerState(name);
    this.playback = new Playback(this.state, sendRequest, reply => this.#handleReply(reply));
    this.board = new Board(this);
    this.toolbar = new Toolbar(this);
    this.playback.getHiddenPanels = () => this.board.listHiddenPanels();
    this.node = createElement("div", { class: "bs" },
      createElement("div", { class: "bs-screen" }, this.board.header.node, this.toolbar.node, this.board.primaryRows),
      this.board.secondaryRows,
      this.#message,
      this.#progress);
    parent.append(this.node);

    const { signal } = this.#listeners;
    this.pageUrl = new PageUrl(this, signal);
    addEventListener("resize", () => this.updateStyle(), { signal });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.updateStyle(), { signal });
    installShortcuts(this, signal);
    this.setStageMode(isStageMode);
    requestAnimationFrame(now => this.#handleTick(now));
  }

  // Applies each command once. The initial command is ignored after any other.
  applySeekCommand({ id, round, playing }) {
    const { state, playback } = this;
    if (id === state.seekId || (id === INITIAL_SEEK_ID && state.seekId)) return;
    state.seekId = id;
    if (this.hasUrl && (id === INITIAL_SEEK_ID || id.startsWith(VISIT_SEEK_PREFIX))) this.pageUrl.restoreView();
    this.board.resetZoom();
    playback.lastRound = undefined;
    if (round == null) {
      playback.followLog();
      return;
    }
    state.isPlaying = playing && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    playback.seekRound(round);
  }

  showMessage(text, { selectText = false } = {}) {
    setText(this.#message, text);
    if (selectText) getSelection().selectAllChildren(this.#message);
    clearTimeout(this.#messageTimer);
    const durationMs = MESSAGE_BASE_MS + MESSAGE_MS_PER_CHARACTER * text.length;
    this.#messageTimer = setTimeout(() => setText(this.#message, ""), durationMs);
  }

  setOption(name, isEnabled) {
    this.state.options[name] = isEnabled;
    for (const checkbox of this.node.querySelectorAll("[data-option]")) {
      if (checkbox.dataset.option === name) checkbox.checked = isEnabled;
    }
    if (name === "linear") this.board.resetZoom();
    this.board.invalidate();
  }

  setSelection(name, index) {
    this.state.selections = { ...this.state.selections, [name]: index };
    this.board.resetZoom();
    this.playback.reloadFrames(true);
  }

  setStageMode(isEnabled) {
    isStageMode = isEnabled;
    document.documentElement.classList.toggle("bs-stage", isEnabled);
    this.toolbar.stageButton.setAttribute("aria-pressed", isEnabled);
    if (this.hasUrl) writeQueryParameters({ stage: isEnabled ? 1 : null });
    this.updateStyle();
  }

  toggleStageMode() {
    this.setStageMode(!isStageMode);
  }

  // Applies the theme and font size of the CSS to the charts.
  updateStyle() {
    const { theme, backgroundColor, fontSize } = readChartStyle(this.node);
    this.backgroundColor = backgroundColor;
    this.node.dataset.theme = theme;
    this.state.options.dark = theme === "dark";
    this.state.options.fontSize = fontSize;
    this.board.header.resetHeight();
    this.board.invalidate();
  }

  // A hidden tab gets no animation frames, so it sends no requests.
  #handleTick(now) {
    if (!this.node.isConnected) {
      this.#dispose();
      return;
    }
    requestAnimationFrame(next => this.#handleTick(next));
    const { playback, state } = this;
    const elapsedMs = now - (this.#previousTickAt ?? now);
    this.#previousTickAt = now;
    playback.handleTick(now, elapsedMs);
    if (state.round !== this.#previousRound) {
      this.#previousRound = state.round;
      this.#roundChangedAt = now;
    }
    const unchangedMs = now - this.#roundChangedAt;
    const isIdle = playback.isPlaying ? state.isFollowing && unchangedMs > RETRY_INTERVAL_MS : unchangedMs > IDLE_DELAY_MS;
    if (playback.currentFrame) this.board.renderFrame(playback.currentFrame, now, isIdle);
    this.toolbar.updateControls();
    setText(this.#progress, playback.getProgressText(now) ?? (playback.currentFrame ? "" : "Starting…"));
    this.node.classList.toggle("bs-idle", isIdle);
    this.pageUrl.handleTick(now, isIdle);
  }

  #handleReply({ file, message, rejectedSetting }) {
    if (rejectedSetting) this.toolbar.sliderBar.showError(rejectedSetting.name, rejectedSetting.message);
    if (message) this.showMessage(message);
    if (!file) return;
    const url = URL.createObjectURL(new Blob([file.content.data]));
    downloadFile(file.name, url);
    setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_URL_LIFETIME_MS);
  }

  #dispose() {
    this.#listeners.abort();
    this.board.dispose();
    if (!document.querySelector(".bs")) document.documentElement.classList.remove("bs-stage");
  }
}
