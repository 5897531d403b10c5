import numpy as np
import pytest

from components.charts.axis_ranges import Viewport, compute_ticks

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_viewport_changes_rarely_and_contains_bounds():
    rounds = np.arange(1, 10_000)
    half_widths = np.outer(1 / np.sqrt(rounds), [1, 0.5])
    boxes = Viewport(max_size_ratio=6, margin=1.5).fit_boxes(
        rounds, 3 - half_widths, 3 + half_widths
    )
    assert 2 < len(set(boxes)) < 6
    assert all(box.contains(3 - r, 3 + r) for box, r in zip(boxes, half_widths, strict=True))


def test_held_viewport_keeps_its_box_until_released():
    viewport, rounds = Viewport(max_size_ratio=2, margin=1.2), np.array([100])
    bounds = np.array([[[-1.0]], [[1.0]]])
    initial_boxes = viewport.fit_boxes(rounds, *bounds)
    viewport.is_held = True
    assert viewport.fit_boxes(rounds, *10 * bounds) == initial_boxes
    viewport.is_held = False
    assert viewport.fit_boxes(rounds, *10 * bounds)[0].half_width == pytest.approx(12)


@pytest.mark.parametrize(
    ("axis_range", "min_step", "expected_labels"),
    [
        ([-0.7, 0.7], 0.3, ["−0.5", "0", "0.5"]),
        ([99.99985, 100.00015], 1e-4, ["99.9999", "100", "100.0001"]),
    ],
)
def test_tick_labels_are_round_and_distinct(axis_range, min_step, expected_labels):
    assert compute_ticks(axis_range, min_step)[1] == expected_labels
