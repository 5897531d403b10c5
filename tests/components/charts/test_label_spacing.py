import numpy as np
import pytest

from components.charts.label_spacing import space_labels


def test_close_labels_move_apart_symmetrically_and_distant_labels_stay():
    heights = space_labels(np.array([[0.52], [0.1], [0.48]]), min_gap=0.1)
    assert heights.ravel() == pytest.approx([0.55, 0.1, 0.45])


def test_labels_keep_order_gap_and_margin():
    heights = np.random.default_rng(0).uniform(-0.2, 1.2, size=(5, 200))
    spaced = space_labels(heights, min_gap=0.1, margin=0.05)
    ordered = np.take_along_axis(spaced, heights.argsort(axis=0), axis=0)
    assert np.diff(ordered, axis=0).min() == pytest.approx(0.1)
    assert (spaced.min(), spaced.max()) == pytest.approx((0.05, 0.95))
