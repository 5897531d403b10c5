"""Move the labels of lines apart so that they do not overlap."""

import numpy as np


def space_labels(heights: np.ndarray, min_gap: float, margin: float = 0) -> np.ndarray:
    """Return `heights` (label × frame) at least `min_gap` apart in each frame, in the same order.

    All values are fractions of the axis. The results stay `margin` away from both of its ends.
    """
    order = np.argsort(heights, axis=0, kind="stable")
    offsets = min_gap * np.arange(len(heights))[:, None]
    residuals = np.take_along_axis(heights, order, axis=0) - offsets
    shifted_up = np.maximum.accumulate(residuals, axis=0)
    shifted_down = np.minimum.accumulate(residuals[::-1], axis=0)[::-1]
    spaced = np.clip((shifted_up + shifted_down) / 2, margin, 1 - margin - offsets[-1]) + offsets
    return np.take_along_axis(spaced, np.argsort(order, axis=0), axis=0)
