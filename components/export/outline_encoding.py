"""Encode the 2-D view's outlines so that they compress well. They are most of a recording."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..player.board_spec import Panel
from ..player.frame_values import FrameValue, PerFrameArray

_LEVEL_COUNT = 2**14  # over the extent of one outline, so a point moves by far less than a pixel
_MIN_POINT_COUNT = 32


@dataclass(frozen=True)
class QuantizedRows(FrameValue):
    """A matrix whose row i is `lows[i] + steps[i] * levels[i]`; see decompression.js.

    The second differences of `levels` are small, since an outline is smooth. They are stored
    modulo 2¹⁶, as a plane of low bytes followed by a plane of high bytes.
    """

    lows: np.ndarray  # a column, since the serializer never reduces its precision
    steps: np.ndarray
    byte_planes: np.ndarray


def quantize_outlines(panel: Panel) -> Panel:
    """Return `panel`, whose axes must be linear, with the coordinates of its lines quantized."""
    if not isinstance(panel.figure, dict):
        return panel
    traces = [
        trace | {axis: _quantize_rows(trace[axis]) for axis in "xy"}
        if isinstance(trace, dict) and trace.get("mode") == "lines"
        else trace
        for trace in panel.figure["data"]
    ]
    return replace(panel, figure=panel.figure | {"data": traces})


def _quantize_rows(value: Any) -> Any:
    if not isinstance(value, PerFrameArray):
        return value
    rows = value.rows
    if rows.shape[1] < _MIN_POINT_COUNT or not np.isfinite(rows).all():
        return value
    lows, steps = (
        rows.min(axis=1, keepdims=True),
        np.ptp(rows, axis=1, keepdims=True) / _LEVEL_COUNT,
    )
    levels = np.rint((rows - lows) / np.where(steps > 0, steps, 1)).astype(int)
    differences = np.diff(levels, n=2, prepend=np.zeros((len(rows), 2), int))
    # The offset gives small differences of either sign the same high byte.
    codes = (differences + 128).astype(np.uint16)
    quantized: Any = QuantizedRows(
        lows, steps, np.stack([codes & 255, codes >> 8]).astype(np.uint8)
    )
    return replace(value, rows=quantized)
