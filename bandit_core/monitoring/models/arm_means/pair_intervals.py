"""Intervals for the difference between two arms' means, and for the lift."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ...assumption import RewardAssumption
from ...propensities import get_min_propensity, uses_propensities
from ..analysis_context import AnalysisContext
from ..union_bound import compute_union_penalty
from . import sum_columns as columns
from .adaptive_boundary import compute_boundary
from .arm_snapshot import ArmMeansSnapshot

_WARM_UP_SHARE = 0.9  # of δ, for the pairs of arms that appear by the end of the warm-up
_MIN_ESTIMATE_OVERLAP = 8  # below this H, the estimate of an undecided pair is mostly noise
# Exchanging a pair's arms negates S and D, and exchanges k⁻ and k⁺.
_REVERSED_COLUMNS, _REVERSED_SIGNS = [0, 2, 1, 3, 4, 5], np.array([1, 1, 1, -1, 1, -1])


def stack_pair_sums(
    context: AnalysisContext,
    snapshots: Sequence[ArmMeansSnapshot],
    arms: np.ndarray,
    baselines: np.ndarray,
) -> np.ndarray:
    """Return the sums of each arm minus its baseline, with or without known propensities.

    The shape is (len(snapshots), len(arms), PAIR_COLUMN_COUNT). They are 0 for an untracked pair.
    """
    blocks = []
    for pairs, group in groupby(snapshots, lambda snapshot: snapshot.pairs):
        items = list(group)  # snapshots that share `pairs` have the same arms
        sums = np.zeros((len(items), len(arms), columns.PAIR_COLUMN_COUNT))
        if uses_propensities(context.settings):
            # An arm that has not appeared has had weight 0 on every row.
            for side, is_reversed in ((arms, False), (baselines, True)):
                observed = side[is_observed := side < len(items[0].counts)]
                values = np.array([item.comparison_sums.take(observed, axis=0) for item in items])
                sums[:, is_observed] += _reverse_pair_sums(values) if is_reversed else values
        else:
            indices = pairs.find_pairs(arms, baselines)
            tracked = indices[indices >= 0]
            sums[:, indices >= 0] = [item.comparison_sums.take(tracked, axis=0) for item in items]
            sums[:, arms < baselines] = _reverse_pair_sums(sums[:, arms < baselines])
        blocks.append(sums)
    sums = np.concatenate(blocks)
    if uses_propensities(context.settings):
        row_counts = _stack_segment_values(context, snapshots, arms, columns.ROWS_SINCE_SECOND_ARM)
        row_counts = np.maximum(row_counts - columns.WARM_UP_ROW_COUNT, 0)
        sums[..., columns.OVERLAP] = (get_min_propensity(context.settings) or 0) * row_counts
    return sums


def get_checkpoint_pair_sums(
    context: AnalysisContext,
    checkpoints: Sequence[ArmMeansSnapshot],
    arms: np.ndarray,
    baselines: np.ndarray,
) -> np.ndarray:
    """Return the pair sums at the last of `checkpoints`, including pairs untracked by then.

    An untracked pair's sums are constant, so they are those of the last checkpoint that has them.
    """
    if uses_propensities(context.settings):
        return stack_pair_sums(context, checkpoints[-1:], arms, baselines)[0]
    sums, pending = np.zeros((len(arms), columns.PAIR_COLUMN_COUNT)), np.arange(len(arms))
    for checkpoint in reversed(checkpoints):
        pending = pending[np.maximum(arms, baselines)[pending] < len(checkpoint.counts)]
        if not len(pending):
            break
        is_tracked = checkpoint.pairs.find_pairs(arms[pending], baselines[pending]) >= 0
        found, pending = pending[is_tracked], pending[~is_tracked]
        sums[found] = stack_pair_sums(context, [checkpoint], arms[found], baselines[found])[0]
    return sums


def compute_log_shares(
    context: AnalysisContext, snapshots: Sequence[ArmMeansSnapshot], later_arms: np.ndarray
) -> np.ndarray:
    """Return log(α / δ) by snapshot and pair, given the arm of each pair that appeared later."""
    k = _stack_segment_values(context, snapshots, later_arms, columns.WARM_UP_ARM_COUNT)
    i = context.layout.positions_in_segment[later_arms] + 1.0
    shares = np.where(
        i <= k,
        _WARM_UP_SHARE / np.maximum(k * (k - 1) / 2, 1),
        (1 - _WARM_UP_SHARE) / (i * np.maximum(i - 1, 1) ** 2),
    )
    segments = context.layout.segment_indices[later_arms]
    return np.log(shares) - (compute_union_penalty(segments) if context.settings.by else 0)


def compute_difference_intervals(
    pair_sums: np.ndarray,
    log_alphas: np.ndarray,
    midpoints: np.ndarray,
    assumption: RewardAssumption,
) -> np.ndarray:
    """Return differences, lower limits and upper limits in the reward's units, along axis 0.

    Args:
        pair_sums: Of shape (..., PAIR_COLUMN_COUNT).
        log_alphas: Of shape (...).
        midpoints: Of shape (3, ...): the average of the two arms' means, lower limits and upper
            limits, in the reward's units.
        assumption: It sets the units of `pair_sums`.

    Returns:
        Limits that may exceed the reward's range. They are infinite if H = 0. The difference is
        NaN if the arms have hardly been served together.
    """
    squares, *cubes, total, overlap, imbalance = np.moveaxis(pair_sums, -1, 0)
    with np.errstate(all="ignore"):
        below, above = compute_boundary(squares, np.stack(cubes), log_alphas)
        c, c1, c2 = imbalance * (midpoints - assumption.low) / assumption.unit
        low, high = total - below - np.maximum(c1, c2), total + above - np.minimum(c1, c2)
        intervals = np.stack([total - c, low, high]) * assumption.unit / overlap
    is_unknown = (overlap <= 0) | np.isnan(intervals).any(axis=0)
    intervals[:, is_unknown] = [[np.nan], [-np.inf], [np.inf]]
    intervals[0, (overlap < _MIN_ESTIMATE_OVERLAP) & (low <= 0) & (high >= 0)] = np.nan
    return intervals


def clip_differences(intervals: np.ndarray, assumption: RewardAssumption) -> np.ndarray:
    """Return `intervals` limited to the differences that the reward's range allows."""
    return intervals.clip(-assumption.unit, assumption.unit) if assumption.is_bounded else intervals


def compute_lift_intervals(
    differences: np.ndarray, baseline_means: np.ndarray, assumption: RewardAssumption | None
) -> np.ndarray:
    """Return lifts with their limits. Axis 0 of each array is (estimate, lower, upper limit)."""
    is_known = (baseline_means[1] > 0) & ~np.isnan(differences[0])
    mean, *limits = np.where(is_known, baseline_means, np.nan)
    difference, low, high = differences
    lifts = np.stack([difference / mean, (low / limits).min(axis=0), (high / limits).max(axis=0)])
    is_nonnegative = assumption and assumption.is_bounded and assumption.low >= 0
    return lifts.clip(-1) if is_nonnegative else lifts


def _reverse_pair_sums(sums: np.ndarray) -> np.ndarray:
    return sums[..., _REVERSED_COLUMNS] * _REVERSED_SIGNS


def _stack_segment_values(
    context: AnalysisContext, snapshots: Sequence[ArmMeansSnapshot], arms: np.ndarray, column: int
) -> np.ndarray:
    """Return `column` of the sums of each arm's segment, by snapshot and arm."""
    values = np.zeros((len(snapshots), len(context.layout.segments)))
    for index, snapshot in enumerate(snapshots):
        values[index, : len(snapshot.segment_sums)] = snapshot.segment_sums[:, column]
    return values[:, context.layout.segment_indices[arms]]
