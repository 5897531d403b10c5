"""Record the README's animation from the running dashboard: python -m scripts.record_demo

Each frame is a screenshot of a paused board, so the result does not depend on the machine's speed.
"""

import argparse
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, expect

from tests.support import harness, page_actions

type Frame = tuple[Image.Image, int]  # a screenshot, and its duration in milliseconds

VIEWPORT_WIDTH, VIEWPORT_HEIGHT = 1280, 760
ROUNDS_BEFORE_DRAG = [*range(6), *np.geomspace(7, 50, 9).round().astype(int).tolist()]
ROUNDS_AFTER_DRAG = np.geomspace(70, 10**5, 25).round().astype(int).tolist()
DRAGGED_SLIDER = "m₂"
DRAG_FRACTIONS = 0.5 + 0.17 * np.sin(np.linspace(0, np.pi, 21)[1:]) ** 2  # of the track, and back
ROUND_FRAME_MS, DRAG_FRAME_MS, PAUSE_MS, LAST_FRAME_MS = 170, 120, 600, 2000
RENDER_DELAY_MS = 400

# Screenshots omit the pointer, so this element follows it.
POINTER_SCRIPT = """() => {
  document.body.insertAdjacentHTML("beforeend", `
    <svg id="pointer" width="24" height="30" style="position: fixed; left: -99px; z-index: 2000000;
        pointer-events: none">
      <path d="M2 2v22l6-5 4 9 4-2-4-9h8z" fill="#1c2430" stroke="#fff" stroke-width="1.5"/>
    </svg>`);
  addEventListener("pointermove", ({ x, y }) => {
    Object.assign(document.getElementById("pointer").style, { left: `${x}px`, top: `${y}px` });
  }, true);
}"""


def take_screenshot(page: Page) -> Image.Image:
    page.wait_for_timeout(RENDER_DELAY_MS)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def record_rounds(page: Page, rounds: list[int]) -> Iterator[Frame]:
    for round_number in rounds:
        page_actions.seek_round(page, round_number)
        page_actions.expect_round(page, round_number)
        yield take_screenshot(page), ROUND_FRAME_MS


def record_drag(page: Page) -> Iterator[Frame]:
    page.evaluate(POINTER_SCRIPT)
    box = page_actions.locate_slider(page, f"^{DRAGGED_SLIDER},").bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + DRAG_FRACTIONS[-1] * box["width"], y)
    page.mouse.down()
    yield take_screenshot(page), PAUSE_MS
    for fraction in DRAG_FRACTIONS.tolist():
        previous_text = page_actions.locate_metric(page, "ρ").inner_text()
        page.mouse.move(box["x"] + fraction * box["width"], y)
        expect(page_actions.locate_metric(page, "ρ")).not_to_have_text(previous_text)
        yield take_screenshot(page), DRAG_FRAME_MS
    page.mouse.up()
    yield take_screenshot(page), PAUSE_MS
    page.mouse.move(VIEWPORT_WIDTH - 1, VIEWPORT_HEIGHT - 1)  # the pointer is drawn off screen


def write_gif(frames: list[Frame], output_path: Path) -> None:
    screenshots, durations_ms = zip(*frames, strict=True)
    # With one palette and no dithering, unchanged pixels add nothing after the first frame.
    palette = screenshots[len(screenshots) // 2].quantize(128, Image.Quantize.FASTOCTREE)
    first_image, *other_images = (
        screenshot.quantize(palette=palette, dither=Image.Dither.NONE) for screenshot in screenshots
    )
    duration = [*durations_ms[:-1], LAST_FRAME_MS]
    first_image.save(
        output_path, save_all=True, append_images=other_images, duration=duration, loop=0
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=harness.ROOT / "docs/demo.gif")
    output_path = parser.parse_args().out
    with (
        harness.start_dashboard() as (url, _),
        harness.launch_chromium("chromium-headless-shell") as browser,
    ):
        page = browser.new_page(viewport={"width": VIEWPORT_WIDTH, "height": VIEWPORT_HEIGHT})
        page.goto(f"{url}/?round=0")
        page.locator(".bs-idle .js-line").first.wait_for(state="attached")
        frames = [
            *record_rounds(page, ROUNDS_BEFORE_DRAG),
            *record_drag(page),
            *record_rounds(page, ROUNDS_AFTER_DRAG),
        ]
    write_gif(frames, output_path)


if __name__ == "__main__":
    main()
