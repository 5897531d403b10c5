// The Plotly configuration and theme that the player and the Explore page's chart grid share.

export const PLOTLY_CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false };

const CHART_FONT_SCALE = 0.86;
const MID_GREY_CHANNEL_SUM = 3 * 128;

// Returns the theme ("dark" or "light"), colors and chart font size that CSS gives `node`.
export function readChartStyle(node) {
  const { backgroundColor, color, fontSize } = getComputedStyle(node);
  const [red, green, blue] = backgroundColor.match(/[\d.]+/g).map(Number);
  return {
    theme: red + green + blue < MID_GREY_CHANNEL_SUM ? "dark" : "light",
    backgroundColor,
    textColor: color,
    fontSize: CHART_FONT_SCALE * parseFloat(fontSize),
  };
}

// Plotly zooms on a swipe and cancels the page's scrolling. A tap still reaches it as mouse events.
export function allowTouchScrolling(plot) {
  plot.addEventListener("touchstart", event => event.stopPropagation(), { capture: true, passive: true });
}
