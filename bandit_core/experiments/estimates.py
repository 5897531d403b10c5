"""Proportions, means and medians over runs, with 95% confidence intervals."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtr, betaincinv, stdtrit

_TAIL_PROBABILITY = 0.025


class Estimate(NamedTuple):
    """A number, or an array of them, with its 95% interval."""

    value: Any
    low: Any
    high: Any

    def format_interval(self, format_value: Callable[[float], str]) -> str:
        interval = (
            ""
            if math.isnan(self.low)
            else f" ({format_value(self.low)} to {format_value(self.high)})"
        )
        return format_value(self.value) + interval


def estimate_proportion(count: Any, run_count: int) -> Estimate:
    """Return count / run_count with the exact binomial (Clopper–Pearson) interval."""
    low = np.where(count > 0, betaincinv(count, run_count - count + 1, _TAIL_PROBABILITY), 0.0)
    high = np.where(
        count < run_count, betaincinv(count + 1, run_count - count, 1 - _TAIL_PROBABILITY), 1.0
    )
    return Estimate(count / run_count, low[()], high[()])


def estimate_median(values: np.ndarray) -> Estimate:
    """Return the lower median, with a distribution-free interval between two order statistics.

    `values` may include inf. Fewer than six values give no 95% interval, so its limits are NaN.
    """
    ordered, run_count = np.sort(values), len(values)
    median = float(ordered[(run_count - 1) // 2])
    # The true median is below the k-th smallest value with probability P(Binomial(n, ½) < k).
    rank = int((bdtr(np.arange(run_count), run_count, 0.5) <= _TAIL_PROBABILITY).sum())
    if rank == 0:
        return Estimate(median, math.nan, math.nan)
    return Estimate(median, float(ordered[rank - 1]), float(ordered[-rank]))


def estimate_mean(values: np.ndarray) -> Estimate:
    """Return the mean of values that cannot be negative, with Student's interval."""
    mean_value, run_count = float(values.mean()), len(values)
    if run_count == 1:
        return Estimate(mean_value, math.nan, math.nan)
    half_width = float(
        stdtrit(run_count - 1, 1 - _TAIL_PROBABILITY) * values.std(ddof=1)
    ) / math.sqrt(run_count)
    return Estimate(mean_value, max(mean_value - half_width, 0.0), mean_value + half_width)
