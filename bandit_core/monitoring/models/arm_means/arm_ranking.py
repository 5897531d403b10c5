"""Which arm beats which at one snapshot, and each segment's favourite."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from ...assumption import RewardAssumption
from ..analysis_context import AnalysisContext
from ..union_bound import compute_union_penalty
from . import sum_columns as columns
from .arm_drift import get_arm_drift
from .arm_snapshot import ArmMeansSnapshot, TrackedPairs
from .mean_intervals import compute_arm_thresholds, compute_mean_intervals, compute_ranking_scores
from .pair_intervals import (
    compute_difference_intervals,
    compute_log_shares,
    get_checkpoint_pair_sums,
    stack_pair_sums,
)

_UNKNOWN_INTERVAL = np.array([[np.nan], [-np.inf], [np.inf]])
_MIN_CHALLENGER_ROW_COUNT = 100  # an arm with fewer rows is not the favourite on its estimate alone


@dataclass(frozen=True)
class PairResults:
    """Differences between arms. Interval arrays have shape (3, pair_count): estimate, low, high."""

    intervals: np.ndarray  # over the whole log
    decisive: np.ndarray  # after drift, widened to include the interval since the split
    overlaps: np.ndarray  # H

    def select_pairs(
        self, pairs: TrackedPairs, arms: np.ndarray, baselines: np.ndarray
    ) -> PairResults:
        """Return the results of `arms` minus `baselines`, given that `self` is of `pairs`."""
        indices, is_reversed = pairs.find_pairs(arms, baselines), arms < baselines
        intervals, decisive = (
            negate_intervals(np.hstack([values, _UNKNOWN_INTERVAL])[:, indices], is_reversed)
            for values in (self.intervals, self.decisive)
        )
        return PairResults(intervals, decisive, np.append(self.overlaps, 0)[indices])


@dataclass(frozen=True)
class ArmRanking:
    """The comparisons at one snapshot. Other arrays than `winners` and `losers` are by arm."""

    pairs: TrackedPairs
    results: PairResults  # each of `pairs`: the later arm minus the earlier one
    winners: np.ndarray  # of the decided pairs, by descending H
    losers: np.ndarray
    leads: np.ndarray
    behind: np.ndarray
    is_within_tolerance: np.ndarray  # whether no arm can beat it by more than the tolerance
    favourites: np.ndarray  # the favourite of the arm's segment

    def compare_arms(self, arms: np.ndarray, baselines: np.ndarray) -> PairResults:
        """Return the results of `arms` minus `baselines`, unbounded if a pair is not tracked."""
        return self.results.select_pairs(self.pairs, arms, baselines)


def negate_intervals(intervals: np.ndarray, condition: np.ndarray | bool) -> np.ndarray:
    """Negate (estimate, low, high) along axis 0 where `condition` holds."""
    return np.where(condition, -intervals[[0, 2, 1]], intervals)


def rank_arms(
    context: AnalysisContext,
    snapshot: ArmMeansSnapshot,
    arm_intervals: np.ndarray,
    assumption: RewardAssumption,
) -> ArmRanking:
    """Rank the arms, whose means and limits are the (3, arm_count) array `arm_intervals`."""
    settings, pairs, arm_count = context.settings, snapshot.pairs, len(snapshot.counts)
    results = _compare_tracked_pairs(context, snapshot, arm_intervals, assumption)
    # From here each pair is listed in both orders, and a positive advantage favours `arms`.
    arms, rivals = np.append(pairs.later, pairs.earlier), np.append(pairs.earlier, pairs.later)
    later_advantages = negate_intervals(results.decisive, settings.minimize)
    min_advantages = np.append(later_advantages[1], -later_advantages[2])
    decided = np.flatnonzero(min_advantages > 0)
    decided = decided[np.argsort(-np.tile(results.overlaps, 2)[decided], kind="stable")]
    segments = context.layout.segment_indices[:arm_count]
    rival_counts = np.bincount(segments)[segments] - 1

    def is_true_for_every_rival(selected_arms: np.ndarray) -> np.ndarray:
        return (np.bincount(selected_arms, minlength=arm_count) == rival_counts) & (
            rival_counts > 0
        )

    def select_first_by(*keys: np.ndarray) -> np.ndarray:
        """Return, for each arm, the arm of its segment with the greatest `keys`."""
        order = np.lexsort((*(-1.0 * key for key in reversed(keys)), segments))
        return order[np.searchsorted(segments[order], segments)]

    leads = is_true_for_every_rival(arms[decided])
    behind = np.bincount(rivals[decided], minlength=arm_count) > 0
    is_within_tolerance = np.zeros(arm_count, bool)
    if settings.tolerance is not None:
        is_within_tolerance = is_true_for_every_rival(arms[min_advantages >= -settings.tolerance])
    status = (leads, is_within_tolerance, ~behind, is_true_for_every_rival(arms))
    scores = compute_ranking_scores(snapshot.counts, snapshot.sums, assumption, settings.minimize)
    # The scores favour busy arms, so an arm that is estimated to be ahead replaces their choice.
    incumbents, all_arms = select_first_by(*status, scores), np.arange(arm_count)
    estimate, low, _ = negate_intervals(
        results.select_pairs(pairs, all_arms, incumbents).intervals, settings.minimize
    )
    min_row_counts = np.minimum(_MIN_CHALLENGER_ROW_COUNT, snapshot.counts[incumbents] / 2)
    is_challenger = (estimate > 0) & (snapshot.counts >= min_row_counts)
    favourites = select_first_by(*status, np.where(is_challenger, low, -np.inf), scores)
    return ArmRanking(
        pairs,
        results,
        arms[decided],
        rivals[decided],
        leads,
        behind,
        is_within_tolerance,
        favourites,
    )


def _compare_tracked_pairs(
    context: AnalysisContext,
    snapshot: ArmMeansSnapshot,
    arm_intervals: np.ndarray,
    assumption: RewardAssumption,
) -> PairResults:
    later, earlier = snapshot.pairs.later, snapshot.pairs.earlier
    sums = stack_pair_sums(context, [snapshot], later, earlier)[0]
    log_alphas = compute_log_shares(context, [snapshot], later)[0] + np.log(context.settings.delta)
    midpoints = (arm_intervals[:, later] + arm_intervals[:, earlier]) / 2
    intervals = decisive = compute_difference_intervals(sums, log_alphas, midpoints, assumption)
    if (split := get_arm_drift(context, snapshot).split) >= 0:
        checkpoints = cast(tuple[ArmMeansSnapshot, ...], context.checkpoints[: split + 1])
        penalty = compute_union_penalty(split)
        recent = _compute_recent_means(context, snapshot, checkpoints[-1], penalty, assumption)
        _, low, high = compute_difference_intervals(
            sums - get_checkpoint_pair_sums(context, checkpoints, later, earlier),
            log_alphas - penalty,
            (recent[:, later] + recent[:, earlier]) / 2,
            assumption,
        )
        decisive = np.stack([intervals[0], np.fmin(intervals[1], low), np.fmax(intervals[2], high)])
    return PairResults(intervals, decisive, sums[:, columns.OVERLAP])


def _compute_recent_means(
    context: AnalysisContext,
    snapshot: ArmMeansSnapshot,
    split: ArmMeansSnapshot,
    penalty: np.ndarray,
    assumption: RewardAssumption,
) -> np.ndarray:
    """Return the arms' means and limits on the rows after `split`, with shape (3, arm_count)."""
    counts, sums = snapshot.counts.copy(), snapshot.sums.copy()
    counts[: len(split.counts)] -= split.counts
    sums[: len(split.sums)] -= split.sums
    log_thresholds = compute_arm_thresholds(len(counts), context.settings.delta) + penalty
    limits = compute_mean_intervals(counts, sums, log_thresholds, assumption)
    return np.stack([sums / np.maximum(counts, 1), *limits])
