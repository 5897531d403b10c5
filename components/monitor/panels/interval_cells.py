"""Table cells that show intervals as text and as bars on a labelled scale."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ...charts.axis_ranges import round_up_to_step
from ...charts.colours import Colour
from ...player.board_spec import IntervalCell, ScaleCell

type ValueFormatter = Callable[[float], str]

_TICK_MANTISSAS = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 10])
_MAX_TICK_GAP_COUNT = 3.4  # keeps the labels apart in the narrowest column


def format_interval(low: float, high: float, format_value: ValueFormatter) -> str:
    if math.isnan(low):
        return "–"
    if math.isfinite(low):
        if math.isfinite(high):
            return f"{format_value(low)} to {format_value(high)}"
        return f"at least {format_value(low)}"
    return f"at most {format_value(high)}" if math.isfinite(high) else "unbounded"


def create_mean_formatter(values: np.ndarray, is_rate: bool) -> ValueFormatter:
    """Use about three significant digits of the spread of `values`."""
    values = values[np.isfinite(values)]
    spread = (np.ptp(values) or abs(values[0]) if len(values) else 0) or 1
    decimals = int(np.clip(2 - np.floor(np.log10(spread)), 0, 12))
    format_spec = f"z.{max(decimals - 2, 0)}%" if is_rate else f"z,.{decimals}f"
    return lambda value: format(value, format_spec).replace("-", "−")


def create_scale_cell(bar_range: Sequence[float], format_tick: ValueFormatter) -> ScaleCell:
    """Label the multiples of a round step, which include zero if `bar_range` does."""
    start, end = bar_range
    step = float(round_up_to_step(np.array((end - start) / _MAX_TICK_GAP_COUNT), _TICK_MANTISSAS))
    values = [step * i for i in range(math.ceil(start / step), math.floor(end / step) + 1)]
    return ScaleCell(
        [
            (_to_percentage(value, bar_range), format_tick(value) if value else "0")
            for value in values
        ]
    )


def create_interval_cell(
    interval: Sequence[float],
    bar_range: Sequence[float],
    colour: Colour,
    scale: ScaleCell | None = None,
    reference: float = 0,
) -> IntervalCell | str:
    """`interval` is low, centre and high. A NaN bound is drawn at the centre.

    A vertical line marks `reference`.
    """
    centre = interval[1]
    if math.isnan(centre):
        return ""
    values = [centre if math.isnan(value) else value for value in (*interval, reference)]
    return IntervalCell([_to_percentage(value, bar_range) for value in values], colour, scale)


def _to_percentage(value: float, bar_range: Sequence[float]) -> float:
    start, end = bar_range
    return round(min(max(100 * (value - start) / (end - start), 0), 100), 1)
