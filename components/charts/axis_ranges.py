"""Axis ranges that change in infrequent steps, so that the data moves against fixed axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..player.frame_values import GrowingSeries, PiecewiseConstant

_MANTISSAS = np.array([1, 1.5, 2, 3, 5, 7, 10])
_MAX_HISTORY_LENGTH = 100


def round_up_to_step(values: np.ndarray, mantissas: np.ndarray = _MANTISSAS) -> np.ndarray:
    """Round positive `values` up to one of `mantissas` times a power of ten."""
    values = np.fmax(values, 1e-30)
    power = 10 ** np.floor(np.log10(values))
    return power * mantissas[np.searchsorted(mantissas[:-1], values / power * (1 - 1e-9))]


def compute_ticks(axis_range: Sequence[float], min_step: float) -> tuple[np.ndarray, list[str]]:
    """Return round values in `axis_range`, at least `min_step` apart, and distinct labels."""
    low, high = axis_range
    step = float(round_up_to_step(np.array(min_step), np.array([1, 2, 5, 10])))
    values = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
    digit_count = max(5, math.ceil(math.log10(max(-low, high) / step)) + 1)
    return values, [f"{value:.{digit_count}g}".replace("-", "−") for value in values.tolist()]


def clamp_points(points: np.ndarray, half_lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scale `points` (count × axis) to within ±`half_lengths`, and return which were outside."""
    ratios = (abs(points) / half_lengths).max(axis=1)
    return points / np.maximum(ratios, 1)[:, None], ratios > 1


def compute_running_max(*series: GrowingSeries) -> np.ndarray:
    """Return, for each frame, the maximum of all `series` up to that frame."""
    return _accumulate_extremum(np.fmax, series)


def compute_running_min(*series: GrowingSeries) -> np.ndarray:
    return _accumulate_extremum(np.fmin, series)


def _accumulate_extremum(ufunc: np.ufunc, series: tuple[GrowingSeries, ...]) -> np.ndarray:
    extrema = [ufunc(ufunc.accumulate(line.values)[line.counts - 1], line.tips) for line in series]
    return ufunc.accumulate(ufunc.reduce(extrema))


@dataclass(frozen=True)
class BoundingBox:
    """An axis-aligned cube."""

    centre: tuple[float, ...]
    half_width: float

    @classmethod
    def from_bounds(cls, low: np.ndarray, high: np.ndarray, margin: float) -> BoundingBox:
        """Return the smallest cube that contains `low` and `high`, scaled by `margin`."""
        centre = (low + high) / 2
        half_width = max(margin * (high - low).max() / 2, 1e-13 * abs(centre).max(), 1e-30)
        return cls(tuple(centre.tolist()), float(half_width))

    def get_range(self, axis: int, scale: float = 1) -> list[float]:
        half_width = scale * self.half_width
        return [self.centre[axis] - half_width, self.centre[axis] + half_width]

    def contains(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.maximum(self.centre - low, high - self.centre).max(axis=-1) <= self.half_width


def get_axis_ranges(boxes: list[BoundingBox], axis: int, scale: float = 1) -> PiecewiseConstant:
    return PiecewiseConstant(boxes, lambda box: box.get_range(axis, scale))


def get_transforms(boxes: Sequence[BoundingBox]) -> tuple[np.ndarray, np.ndarray]:
    """Return the boxes' centres (box × axis) and half widths (box × 1)."""
    return np.array([box.centre for box in boxes]), np.array([[box.half_width] for box in boxes])


@dataclass
class Viewport:
    """A box that is refitted only when the data leaves it or is `max_size_ratio` times smaller.

    It keeps its previous boxes, so that pausing or changing a setting does not move the axes.
    """

    max_size_ratio: float
    margin: float
    is_held: bool = False  # whether to keep the current box, even if the data leaves it
    _history: list[tuple[int, BoundingBox]] = field(default_factory=list)  # (first round, box)

    def fit_boxes(self, rounds: np.ndarray, low: np.ndarray, high: np.ndarray) -> list[BoundingBox]:
        """Return a box for each frame that contains its row of `low` and `high` (frame × axis)."""
        max_half_widths = self.max_size_ratio * ((high - low).max(axis=1) / 2)
        self._history = [
            (first_round, box)
            for first_round, box in self._history[-_MAX_HISTORY_LENGTH:]
            if first_round <= rounds[0] and len(box.centre) == low.shape[1]
        ]
        if self.is_held and self._history:
            return [self._history[-1][1]] * len(rounds)

        def is_usable(box: BoundingBox, start: int) -> np.ndarray:
            is_small_enough = box.half_width <= max_half_widths[start:]
            return box.contains(low[start:], high[start:]) & is_small_enough

        boxes: list[BoundingBox] = []
        while (i := len(boxes)) < len(rounds):
            if not self._history or not is_usable(self._history[-1][1], i)[0]:
                box = BoundingBox.from_bounds(low[i], high[i], self.margin)
                self._history.append((int(rounds[i]), box))
            box = self._history[-1][1]
            boxes += [box] * (1 + int(np.append(is_usable(box, i + 1), False).argmin()))
        return boxes

    def fit_scaled_boxes(
        self, rounds: np.ndarray, low: np.ndarray, high: np.ndarray, extents: np.ndarray
    ) -> list[BoundingBox]:
        """Like `fit_boxes`, but the data may extend to `extents` half widths along each axis."""
        boxes = self.fit_boxes(rounds, low / extents, high / extents)
        return [replace(box, centre=tuple((extents * box.centre).tolist())) for box in boxes]
