"""What a viewer sees of a playing dashboard, measured from outside in headless Chromium.

On every animation tick it reads the lines that the page's Plotly charts have drawn.
A tick on which they differ from the last drawn is a frame. A tick on which fewer charts
have lines than usual is blank. Works on the product and on stock_app.py alike.
"""

import statistics
from itertools import pairwise

from playwright.sync_api import Browser, Page

LINES = ".js-plotly-plot .scatterlayer path.js-line"
SAMPLING_SCRIPT = """seconds => new Promise(done => {
  const start = performance.now(), ticks = [];
  (function tick() {
    const charts = [...document.querySelectorAll(".js-plotly-plot")]
      .map(chart => [...chart.querySelectorAll(".scatterlayer path.js-line")]
        .map(path => path.getAttribute("d")?.slice(-200) ?? "").join(""))
      .filter(Boolean);
    const ms = performance.now() - start;
    ticks.push({ms, charts: charts.length, picture: charts.join()});
    ms < 1000 * seconds ? requestAnimationFrame(tick) : done(ticks);
  })();
})"""


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1600, "height": 1000})
    page.goto(url)
    page.wait_for_selector(LINES, state="attached", timeout=60_000)
    return page


def measure_frame_rate(page: Page, seconds: float) -> dict[str, float]:
    page.wait_for_timeout(2000)
    ticks = page.evaluate(SAMPLING_SCRIPT, seconds)
    usual_chart_count = statistics.quantiles((tick["charts"] for tick in ticks), n=4)[-1]
    complete_ticks = [tick for tick in ticks if tick["charts"] >= usual_chart_count]
    frames = [
        tick["ms"]
        for previous, tick in pairwise(complete_ticks)
        if tick["picture"] != previous["picture"]
    ]
    frame_times = [0, *frames, ticks[-1]["ms"]]
    return {
        "fps": round(1000 * len(frames) / frame_times[-1], 1),
        "blank": round(1 - len(complete_ticks) / len(ticks), 3),
        "longest_stall_ms": round(max(b - a for a, b in pairwise(frame_times))),
    }
