"""The drift test for means: a series' intervals before and after a split are disjoint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...alarms import Alarm
from ...assumption import RewardAssumption
from ...snapshot import Snapshot
from ...snapshot_schedule import count_checkpoints
from ..analysis_context import AnalysisContext
from ..union_bound import compute_union_penalty
from .mean_intervals import (
    compute_arm_thresholds,
    compute_log_e_values,
    compute_mean_intervals,
    compute_scaled_means,
)

_CANDIDATE_CHUNK_SIZE = 1024

type Totals = tuple[np.ndarray, np.ndarray]  # counts and sums, by snapshot and series


@dataclass(frozen=True)
class DriftResult:
    """The result of the tests up to one snapshot."""

    alarm: Alarm | None = None  # the first alarm
    split: int = -1  # checkpoint index of the latest split that fired, or −1


@dataclass(frozen=True)
class DriftDetector:
    """The tests of one view. Results at checkpoints are shared with other views of the log.

    Attributes:
        name: Identifies the test in the cache.
        stack_totals: Returns the cumulative totals of the series at the given snapshots.
        create_alarm: Takes a series' index, its means before and after the split, and the
            snapshots from the split to the one at which the test fired.
        stop_round: Snapshots from this round on are not tested.
    """

    context: AnalysisContext
    name: str
    assumption: RewardAssumption
    stack_totals: Callable[[Sequence[Snapshot]], Totals]
    create_alarm: Callable[[int, float, float, Sequence[Snapshot]], Alarm]
    stop_round: float = np.inf

    def get_result(self, snapshot: Snapshot) -> DriftResult:
        """Return the result of the tests at `snapshot` and at every checkpoint before it."""
        count = count_checkpoints(snapshot.round)
        if not count:
            return DriftResult()
        result = self._checkpoint_results[count - 1]
        if snapshot.row == self.context.checkpoints[count - 1].row:
            return result
        if (key := (snapshot.round, snapshot.row)) not in self._snapshot_results:
            self._snapshot_results[key] = self._test_snapshot(result, snapshot, count)
        return self._snapshot_results[key]

    @cached_property
    def _snapshot_results(self) -> dict[tuple[int, int], DriftResult]:
        return {}

    @cached_property
    def _checkpoint_totals(self) -> Totals:
        return self.stack_totals(self.context.checkpoints)

    @cached_property
    def _checkpoint_results(self) -> dict[int, DriftResult]:
        cache, result = self.context.cache, DriftResult()
        results = cache.get_results(self.name, self.context.settings.delta, self.stop_round)
        # Intervals are narrowest at δ = 1, so a checkpoint that passes there passes at every δ.
        can_fire = cache.get_results(self.name)
        for index, checkpoint in enumerate(self.context.checkpoints):
            if index not in results and checkpoint.round < self.stop_round:
                if index not in can_fire:
                    rejection = self._find_rejections(checkpoint, np.arange(index), 1, False)
                    can_fire[index] = rejection is not None
                if can_fire[index]:
                    results[index] = self._test_snapshot(result, checkpoint, index)
            result = results.setdefault(index, result)
        return results

    def _test_snapshot(
        self, previous: DriftResult, snapshot: Snapshot, split_count: int
    ) -> DriftResult:
        """Test the first `split_count` splits. Those up to `previous.split` change nothing."""
        if snapshot.round >= self.stop_round:
            return previous
        splits, alarm = np.arange(previous.split + 1, split_count), previous.alarm
        rejections = self._find_rejections(snapshot, splits, self.context.settings.delta, not alarm)
        if rejections is None:
            return previous
        latest_split, split, series = rejections
        if alarm is None:
            count, total = (values[split, series] for values in self._checkpoint_totals)
            last_count, last_total = (values[0, series] for values in self.stack_totals([snapshot]))
            alarm = self.create_alarm(
                series,
                total / count,
                (last_total - total) / (last_count - count),
                [*self.context.checkpoints[split:split_count], snapshot],
            )
        return DriftResult(alarm, latest_split)

    def _find_rejections(
        self, snapshot: Snapshot, splits: np.ndarray, delta: float, finds_strongest: bool
    ) -> tuple[int, int, int] | None:
        """Return the latest rejected split, and the split and series of the strongest rejection.

        Without `finds_strongest`, the search ends early, and the last two are of any rejection.
        """
        counts, sums = (values[splits] for values in self._checkpoint_totals)
        last_counts, last_sums = self.stack_totals([snapshot])
        series_count = counts.shape[1]
        log_thresholds = compute_arm_thresholds(series_count, delta) + np.log(2)
        before = counts, sums, np.broadcast_to(log_thresholds, counts.shape)
        after_thresholds = log_thresholds + compute_union_penalty(splits[:, None])
        after = last_counts - counts, last_sums - sums, after_thresholds
        test_statistic, p = _compute_test_statistic(before, after, self.assumption)
        candidates = np.flatnonzero(test_statistic >= 1)[::-1]  # the latest splits first
        rejections: list[int] = []
        for start in range(0, len(candidates), _CANDIDATE_CHUNK_SIZE):
            chunk = candidates[start : start + _CANDIDATE_CHUNK_SIZE]
            n, total, log_threshold = (
                np.stack([a.flat[chunk], b.flat[chunk]]) for a, b in zip(before, after, strict=True)
            )
            # Solving for the limits is unnecessary where both intervals contain p.
            log_e_values = compute_log_e_values(
                n.ravel(),
                compute_scaled_means(n, total, self.assumption).ravel(),
                np.tile(p.flat[chunk], 2),
                self.assumption.is_bounded,
            )
            if (log_e_values < log_threshold.ravel()).all():
                continue
            (low, later_low), (high, later_high) = compute_mean_intervals(
                n, total, log_threshold, self.assumption
            )
            rejections += chunk[(high <= later_low) | (later_high <= low)].tolist()
            if rejections and not finds_strongest:
                break
        if not rejections:
            return None
        strongest = rejections[test_statistic.flat[rejections].argmax()]
        index, series = divmod(strongest, series_count)
        return int(splits[rejections[0] // series_count]), int(splits[index]), series


def _compute_test_statistic(
    before: tuple[np.ndarray, ...], after: tuple[np.ndarray, ...], assumption: RewardAssumption
) -> tuple[np.ndarray, np.ndarray]:
    """Return a cheap statistic that is below 1 only if the two intervals intersect, and p.

    log E(p) is at most n (mean − p)² / v, with v = p (1 − p) in a range and v = 2 otherwise.
    The statistic evaluates this bound at the p between the means that balances both thresholds.
    """
    mean_before, mean_after = (
        compute_scaled_means(n, sums, assumption) for n, sums, _ in (before, after)
    )
    width_before, width_after = (
        np.sqrt(log_threshold / np.maximum(n, 1)) for n, _, log_threshold in (before, after)
    )
    gap = (mean_after - mean_before) / (width_before + width_after)
    p = mean_before + gap * width_before
    variance = np.maximum(p * (1 - p), 1e-300) if assumption.is_bounded else 2
    return gap**2 / variance * (before[0] * after[0] > 0), p
