"""The intervals that a report shows for arms' means."""

from collections.abc import Sequence

import numpy as np

from ..analysis_context import AnalysisContext
from . import sum_columns as columns
from .adaptive_boundary import compute_boundary
from .arm_snapshot import ArmMeansSnapshot
from .mean_intervals import compute_arm_thresholds, compute_mean_intervals


def compute_arm_intervals(
    context: AnalysisContext, snapshots: Sequence[ArmMeansSnapshot], arms: np.ndarray
) -> np.ndarray:
    """Return means, lower limits and upper limits, with shape (3, len(snapshots), len(arms)).

    The limits ignore alarms, and are NaN without an assumption about the reward.
    """
    counts, sums = np.zeros((2, len(snapshots), len(arms)))
    arm_sums = np.zeros((len(snapshots), len(arms), columns.ARM_COLUMN_COUNT))
    for index, snapshot in enumerate(snapshots):
        observed = arms[is_observed := arms < len(snapshot.counts)]
        counts[index, is_observed] = snapshot.counts[observed]
        sums[index, is_observed] = snapshot.sums[observed]
        arm_sums[index, is_observed] = snapshot.arm_sums[observed]
    divisors = np.where(counts, counts, np.nan)
    means, assumption = sums / divisors, context.assumption
    if assumption is None:
        return np.stack([means, means * np.nan, means * np.nan])
    log_thresholds = compute_arm_thresholds(len(context.layout.arms), context.settings.delta)[arms]
    if not context.settings.range:
        return np.stack([means, *compute_mean_intervals(counts, sums, log_thresholds, assumption)])
    # Intersect with the variance-adaptive interval, each at half of the arm's share of δ.
    log_thresholds += np.log(2)
    low, high = compute_mean_intervals(counts, sums, log_thresholds, assumption)
    squares, *cubes = np.moveaxis(arm_sums[..., : columns.TOTAL], -1, 0)
    with np.errstate(invalid="ignore"):  # sums can overflow after a range alarm
        boundaries = compute_boundary(squares, np.stack(cubes), -log_thresholds)
    below, above = boundaries * assumption.unit / divisors
    return np.stack([means, np.fmax(low, means - below), np.fmin(high, means + above)])
