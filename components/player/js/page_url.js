// Keeps the player's view in the query string, and restores it from there. The names of these
// parameters are in shell/page_spelling.py. Python parses the position, since it validates it.

import { SPEEDS } from "./playback.js";

const NO_POSITION = { round: null, from: null, follow: null };
const STYLE_OPTIONS = ["dark", "fontSize"]; // set by the theme, not by a checkbox
// Browsers limit the rate of writes, and list every written URL in their history.
const WRITE_INTERVAL_MS = 400;
const IDLE_WRITE_INTERVAL_MS = 100;
const MIN_RELATIVE_ROUND_CHANGE = 0.02;

function getQueryParameter(name) {
  return new URLSearchParams(location.search).get(name);
}

function getQueryList(name) {
  return getQueryParameter(name)?.match(/[^,]+/g) ?? [];
}

// A null value removes the parameter.
function createUrl(parameters) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(parameters)) {
    url.searchParams.delete(name);
    if (value != null) url.searchParams.append(name, value);
  }
  url.search = url.search.replace(/%2C|%3A/g, decodeURIComponent);
  return url.href;
}

// Adds no history entry.
export function writeQueryParameters(parameters) {
  if (Object.entries(parameters).every(([name, value]) => getQueryParameter(name) === (value?.toString() ?? null))) return;
  history.replaceState(history.state, "", createUrl(parameters));
  dispatchEvent(new Event("bs-url-change")); // for shell/query_params.js
}

export function hasStageParameter() {
  return ["1", "true", ""].includes(getQueryParameter("stage"));
}

export class PageUrl {
  #player;
  #pathname = location.pathname;
  #isAwaitingRestore = false;
  #pendingEnlargedId = null; // the panels do not exist until the first frame is rendered
  #checkedAt = -Infinity;

  constructor(player, signal) {
    this.#player = player;
    addEventListener("bs-navigate", () => {
      this.#isAwaitingRestore = true;
    }, { signal });
    // A click or a key may leave the page, whose history entry must then have the exact round.
    for (const type of ["click", "keydown"]) {
      addEventListener(type, event => {
        if (!player.node.contains(event.target) && event.target !== document.body) this.#writeView();
      }, { signal, capture: true });
    }
  }

  // After a navigation, the URL describes another view until `restoreView` has read it.
  get #ownsUrl() {
    return this.#player.hasUrl && !this.#isAwaitingRestore && location.pathname === this.#pathname;
  }

  // Applies everything but the position.
  restoreView() {
    const player = this.#player;
    const { state } = player;
    const toggles = getQueryList("show");
    for (const name of [...Object.keys(state.options), ...toggles]) {
      if (!STYLE_OPTIONS.includes(name)) state.options[name] = toggles.includes(name);
    }
    for (const checkbox of player.node.querySelectorAll("[data-option]")) {
      checkbox.checked = toggles.includes(checkbox.dataset.option);
    }
    const selections = getQueryList("select").map(text => text.match(/^([\w-]+):([1-9]\d{0,5})$/)).filter(Boolean);
    state.selections = Object.fromEntries(selections.map(([, name, number]) => [name, number - 1]));
    state.speed = SPEEDS.find(speed => speed === Number(getQueryParameter("speed"))) ?? 1;
    this.#pendingEnlargedId = getQueryParameter("enlarge");
    if (player.board.enlargedPanel) player.board.toggleEnlarged(null);
    this.#isAwaitingRestore = false;
    this.#pathname = location.pathname;
    player.setStageMode(hasStageParameter());
  }

  handleTick(now, isIdle) {
    const { board, playback } = this.#player;
    if (this.#pendingEnlargedId && playback.currentFrame && !playback.isSeeking) {
      board.toggleEnlarged(board.chartPanels.find(({ id }) => id === this.#pendingEnlargedId) ?? null);
      this.#pendingEnlargedId = null;
    }
    if (now - this.#checkedAt < (isIdle ? IDLE_WRITE_INTERVAL_MS : WRITE_INTERVAL_MS)) return;
    this.#checkedAt = now;
    this.#writeView(playback.isPlaying ? MIN_RELATIVE_ROUND_CHANGE : 0);
  }

  createLink() {
    return createUrl(this.#getParameters());
  }

  #writeView(relativeTolerance = 0) {
    const { playback } = this.#player;
    if (!this.#ownsUrl || !playback.currentFrame || playback.isSeeking) return;
    writeQueryParameters(this.#getParameters(relativeTolerance));
  }

  // The round in the URL is kept if it is within `relativeTolerance` of the displayed round.
  #getParameters(relativeTolerance = 0) {
    const { board, state } = this.#player;
    const positionName = state.isPlaying ? (state.isFollowing ? "follow" : "from") : "round";
    const writtenRound = Number(getQueryParameter(positionName) ?? NaN);
    const isClose = Math.abs(state.round - writtenRound) <= relativeTolerance * state.round;
    const toggles = Object.keys(state.options).filter(name => state.options[name] === true && !STYLE_OPTIONS.includes(name));
    return {
      ...NO_POSITION,
      [positionName]: isClose ? writtenRound : state.round,
      show: toggles.join() || null,
      select: Object.entries(state.selections).map(([name, index]) => `${name}:${index + 1}`).join() || null,
      speed: state.speed === 1 ? null : state.speed,
      enlarge: this.#pendingEnlargedId ?? board.enlargedPanel?.id,
    };
  }
}
