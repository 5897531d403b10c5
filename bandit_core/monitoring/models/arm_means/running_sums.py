"""The mutable sums of arms and pairs, and the selection of the pairs to track."""

import numpy as np

from ....settings.log_settings import MAX_LOG_ARM_COUNT, LogSettings
from ...assumption import ZERO_OR_ONE, get_stated_assumption
from ...design_layout import DesignLayout
from ...named_arms import find_baselines
from ...propensities import compute_row_weights, uses_propensities
from ...snapshot import Snapshot
from . import sum_columns as columns
from .arm_snapshot import ArmMeansSnapshot, TrackedPairs, compute_pair_keys
from .mean_intervals import compute_ranking_scores
lazy from ...row_encoder import EncodedBatch  # for annotations; row_encoder imports the registry
lazy from .sums_kernel import add_rows

# The slots of a segment's reference arms: two for its baseline, and two for its best arms.
_BASELINE_SLOTS, _BEST_SLOTS, _SLOT_COUNT = slice(0, 2), slice(2, 4), 4
_NO_WEIGHTS = np.empty(0)


def count_max_tracked_pairs(layout: DesignLayout) -> int:
    """Return an upper bound on the number of tracked pairs. It never decreases as arms appear."""
    sizes = np.bincount(layout.segment_indices)
    capped_sizes = np.minimum(sizes, columns.MAX_ALL_PAIRS_ARM_COUNT)
    return int((capped_sizes * (capped_sizes - 1) // 2 + 3 * (sizes - capped_sizes)).sum())


class RunningSums:
    """The arrays that `sums_kernel.add_rows` updates. No result depends on how rows are batched."""

    def __init__(self, settings: LogSettings, layout: DesignLayout) -> None:
        self._settings, self._layout = settings, layout
        self._assumption = get_stated_assumption(settings) or ZERO_OR_ONE
        self._is_weighted = uses_propensities(settings)
        self._links = np.arange(2 * MAX_LOG_ARM_COUNT).repeat(2).reshape(-1, 2)
        self._reference_arms = np.full((MAX_LOG_ARM_COUNT, _SLOT_COUNT), -1)
        self._segment_sums = np.zeros((MAX_LOG_ARM_COUNT, columns.SEGMENT_COLUMN_COUNT))
        self._arm_sums = np.zeros((MAX_LOG_ARM_COUNT, columns.ARM_COLUMN_COUNT))
        self._weighted_sums = np.zeros((MAX_LOG_ARM_COUNT, columns.PAIR_COLUMN_COUNT))
        self._pair_sums = np.zeros((0, columns.PAIR_COLUMN_COUNT))
        self._segment_arms: list[list[int]] = []
        self._initial_pairs = np.empty((2, 0), int)  # among each segment's first 64 arms
        self._tracked_pairs: dict[int, TrackedPairs] = {}  # for at most one arm count

    def add_rows(self, batch: EncodedBatch, row_slice: slice, layout: DesignLayout) -> None:
        if layout is not self._layout:
            self._register_arms(layout)
        weights = _NO_WEIGHTS
        if self._is_weighted:
            weights = compute_row_weights(self._settings, layout, batch, row_slice)
        add_rows(
            np.require(batch.arms[row_slice], np.int64, ["C", "W"]),
            (batch.rewards[row_slice] - self._assumption.low) / self._assumption.unit,
            weights,
            self._assumption.is_bounded,
            layout.segment_indices,
            self._reference_arms,
            self._links,
            self._segment_sums,
            self._arm_sums,
            self._weighted_sums,
            self._pair_sums,
        )

    def create_snapshot(self, totals: Snapshot) -> ArmMeansSnapshot:
        arm_count = len(totals.counts)
        if arm_count not in self._tracked_pairs:
            self._tracked_pairs = {arm_count: self._list_tracked_pairs(arm_count)}
        pairs = self._tracked_pairs[arm_count]
        return ArmMeansSnapshot(
            **vars(totals),
            segment_sums=self._segment_sums[: len(self._segment_arms)].copy(),
            arm_sums=self._arm_sums[:arm_count].copy(),
            pairs=pairs,
            comparison_sums=self._weighted_sums[:arm_count].copy()
            if self._is_weighted
            else self._pair_sums.take(pairs.keys, axis=0),
        )

    def select_reference_arms(self, checkpoint: Snapshot) -> None:
        """In each large segment, track the pairs of the two best arms until the next checkpoint."""
        for segment in self._find_large_segments():
            arms = self._list_observed_arms(segment, len(checkpoint.counts))
            scores = compute_ranking_scores(
                checkpoint.counts[arms],
                checkpoint.sums[arms],
                self._assumption,
                self._settings.minimize,
            )
            best_arms, slots = arms[np.argsort(-scores, kind="stable")[:2]], self._reference_arms
            is_baseline = np.isin(best_arms, slots[segment, _BASELINE_SLOTS])
            slots[segment, _BEST_SLOTS] = np.where(is_baseline, -1, best_arms)
            self._tracked_pairs = {}

    def _register_arms(self, layout: DesignLayout) -> None:
        self._layout, arm_count = layout, len(layout.arms)
        new_pairs: list[tuple[int, int]] = []
        for arm in range(sum(map(len, self._segment_arms)), arm_count):
            if (segment := layout.segment_indices[arm]) == len(self._segment_arms):
                self._segment_arms.append([])
            arms = self._segment_arms[segment]
            if len(arms) < columns.MAX_ALL_PAIRS_ARM_COUNT:
                new_pairs += [(arm, other) for other in arms]
            arms.append(arm)
        new_columns = np.array(new_pairs, int).reshape(-1, 2).T
        self._initial_pairs = np.hstack([self._initial_pairs, new_columns])
        # Without `control`, a segment's first arm is its baseline until the log's first arm comes.
        baselines = find_baselines(layout, self._settings, arm_count)
        for segment, (first_arm, *_) in enumerate(self._segment_arms):
            interim = (
                -1 if self._settings.control or baselines[first_arm] == first_arm else first_arm
            )
            self._reference_arms[segment, _BASELINE_SLOTS] = baselines[first_arm], interim
        if not self._is_weighted and arm_count * (arm_count - 1) // 2 > len(self._pair_sums):
            capacity = min(2 * arm_count, MAX_LOG_ARM_COUNT)
            pair_sums = np.zeros((capacity * (capacity - 1) // 2, columns.PAIR_COLUMN_COUNT))
            pair_sums[: len(self._pair_sums)] = self._pair_sums
            self._pair_sums = pair_sums

    def _find_large_segments(self) -> np.ndarray:
        arm_counts = self._segment_sums[: len(self._segment_arms), columns.ARM_COUNT]
        return np.flatnonzero(arm_counts > columns.MAX_ALL_PAIRS_ARM_COUNT)

    def _list_observed_arms(self, segment: int, arm_count: int) -> np.ndarray:
        return np.flatnonzero(self._layout.segment_indices[:arm_count] == segment)

    def _list_tracked_pairs(self, arm_count: int) -> TrackedPairs:
        large_segments, later = self._find_large_segments(), self._initial_pairs[0]
        is_in_large_segment = np.isin(self._layout.segment_indices[later], large_segments)
        blocks = [self._initial_pairs[:, (later < arm_count) & ~is_in_large_segment]]
        for segment in large_segments:
            arms = self._list_observed_arms(segment, arm_count)
            for reference_arm in self._reference_arms[segment]:
                if 0 <= reference_arm < arm_count:
                    others = arms[arms != reference_arm]
                    blocks.append(np.stack([others, np.full_like(others, reference_arm)]))
        pairs = np.hstack(blocks)
        keys, indices = np.unique(compute_pair_keys(*pairs), return_index=True)
        return TrackedPairs(keys, pairs.max(axis=0)[indices], pairs.min(axis=0)[indices])
