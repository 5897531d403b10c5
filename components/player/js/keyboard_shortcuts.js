// Maps key presses to player commands.

import { SPEEDS } from "./playback.js";

export const SHORTCUT_HELP_ROWS = [
  ["Key", "Does"],
  ["Space", "play or pause"],
  ["→ ← or . ,", "one round on or back"],
  ["↑ ↓", "ten times later or earlier (with Shift)"],
  ["Home", "back to the start"],
  ["+ −", "faster or slower"],
  ["G", "go to a round"],
  ["L", "go to the sliders"],
  ["N", "new seed"],
  ["P", "pin this run, or unpin"],
  ["H", "play by hand, or stop"],
  ["1, 2, 3…", "enlarge a chart"],
  ["S", "stage mode"],
  ["Esc", "back to normal"],
];

const TEXT_INPUT_SELECTOR =
  "textarea, select, [role=combobox], [role=option], input:not([type=range], [type=checkbox], [type=radio])";

// `signal` removes the listeners.
export function installShortcuts(player, signal) {
  const options = { signal, capture: true };
  let isPointerFocus = false;
  addEventListener("pointerdown", () => {
    isPointerFocus = true;
  }, options);
  addEventListener("change", ({ target }) => {
    if (isPointerFocus && target.matches(".bs select")) target.blur();
  }, options);
  addEventListener("keydown", event => {
    if (["Tab", "h", "H"].includes(event.key)) isPointerFocus = false; // H focuses the arm picker
    if (event.ctrlKey || event.metaKey || event.altKey || isHandledByTarget(event, isPointerFocus)) return;
    const command = findCommand(player, event);
    if (!command) return;
    if (isClosedList(event.target)) event.target.blur(); // Firefox ignores preventDefault in a list
    command();
    event.preventDefault();
    event.stopPropagation();
  }, options);
}

function isClosedList(element) {
  return Boolean(element.matches?.(".bs select")) && !element.matches(":is(:open)");
}

// The board's action buttons take precedence over the built-in shortcuts.
function findCommand(player, { key, shiftKey }) {
  const { board, playback, toolbar } = player;
  const actionButton = [...player.node.querySelectorAll("[data-keys]")]
    .find(button => button.dataset.keys.split(" ").includes(key));
  if (actionButton) return () => actionButton.click();

  switch (key.length === 1 ? key.toLowerCase() : key) {
    case " ":
      return () => playback.setPlaying(!playback.isPlaying);
    case "ArrowRight":
    case ".":
      return () => playback.stepForward();
    case "ArrowLeft":
    case ",":
      return () => playback.stepBackward();
    case "PageDown": // a presenter's remote control; off stage it scrolls the page
      return player.node.closest(".bs-stage") ? () => playback.stepForward() : null;
    case "PageUp":
      return player.node.closest(".bs-stage") ? () => playback.stepBackward() : null;
    case "ArrowUp":
      return shiftKey ? () => playback.seekRound(Math.max(10, playback.round * 10)) : null;
    case "ArrowDown":
      return shiftKey ? () => playback.seekRound(playback.round / 10) : null;
    case "Home":
      return () => playback.pauseAt(0);
    case "+":
    case "=":
      return () => stepSpeed(player, 1);
    case "-":
      return () => stepSpeed(player, -1);
    case "g":
      return () => toolbar.roundInput.focus();
    case "l":
      return () => toolbar.sliderBar.focusFirstSlider();
    case "s":
      return () => {
        document.activeElement?.blur(); // so that the arrow keys step the run
        player.toggleStageMode();
      };
    case "Escape":
      return () => closeTopLayer(player);
    default: {
      const panel = board.chartPanels[Number(key) - 1];
      return panel ? () => board.toggleEnlarged(panel) : null;
    }
  }
}

function stepSpeed({ playback, state }, offset) {
  playback.setSpeed(SPEEDS[SPEEDS.indexOf(state.speed) + offset] ?? state.speed);
}

function closeTopLayer(player) {
  const { board, toolbar } = player;
  if (toolbar.shortcutHelp.open) toolbar.shortcutHelp.open = false;
  else if (board.enlargedPanel) board.toggleEnlarged(null);
  else player.setStageMode(false);
}

// Whether the focused element handles the key itself. An element focused by pointer rather than
// by Tab does not get Space, Home and the page keys, and a list then gets no key at all.
function isHandledByTarget({ target, key }, isPointerFocus) {
  if (document.querySelector("[role=dialog]")) return true; // the board is covered
  if (key.startsWith("Arrow") && !isPointerFocus && target.closest?.(".bs-picker")) return true;
  if (key === "Escape") return Boolean(target.closest?.("[role=combobox], [role=menu], .bs [type=text]"));
  if (isPointerFocus && isClosedList(target)) return false;
  if (target.closest?.(TEXT_INPUT_SELECTOR)) return true;
  if (key === " ") {
    return !isPointerFocus && Boolean(target.matches?.("button, summary, input:not([type=range]), a"));
  }
  if (!target.closest?.("[role=slider], [type=range], [type=radio]")) return false;
  return /^(Arrow|End)/.test(key) || (/^(Home|Page)/.test(key) && !isPointerFocus);
}
