"""Apply `unit`, `include_arms` and `shuffle`, in that order.

These are not pipeline stages: their state may only advance past rows that the encoder accepts.
Units come first, so that a unit's first row depends on neither the filter nor the shuffle.
"""

import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...messages import Message, SettingOption
from ...settings.log_settings import MAX_LOG_ARM_COUNT, LogSettings
from ..row_batch import RowBatch, concatenate_batches
from .arm_filter import filter_arms
from .row_shuffler import compute_shuffled_order
from .unit_aggregator import UnitAggregator, UnitMatch

_BATCH_ROW_COUNT = 2**16


def describe_finished_log_requirement(
    settings: LogSettings, has_reward_log: bool
) -> Message | None:
    """Return why `settings` need the whole log at once, or None if they do not."""
    if (has_reward_log or settings.aggregate != "first") and not settings.window:
        option = SettingOption(
            *["rewards"] if has_reward_log else ["aggregate", settings.aggregate]
        )
        return Message(
            t"Without {SettingOption('window')}, {option} requires a finished log "
            t"(later rows change a unit's reward)"
        )
    if settings.shuffle:
        return Message(t"{SettingOption('shuffle')} requires a finished log")
    return None


@dataclass(frozen=True)
class RowSelection:
    ready_rows: RowBatch
    deferred_rows: RowBatch | None  # held until `release_rows`
    unit_match: UnitMatch | None
    excluded_arms: list[str]


class RowSelector:
    """Selects rows in two steps: `select_rows` changes no state, and `commit_selection` does.

    Attributes:
        aggregator: The units; None without `unit`.
        defers_rows: Whether rows are held until `release_rows`.
        excluded_arms: The first arms that `include_arms` excluded, as the keys.
        is_finished: Whether every deferred row was released, so that no row may follow.
    """

    def __init__(self, settings: LogSettings, has_reward_log: bool) -> None:
        self._settings = settings
        self.aggregator = UnitAggregator(settings, has_reward_log) if settings.unit else None
        self._deferred_batches: deque[RowBatch] = deque()
        self._needs_finished_log = bool(describe_finished_log_requirement(settings, has_reward_log))
        self.defers_rows = settings.shuffle or bool(
            self.aggregator and self.aggregator.defers_units
        )
        self.excluded_arms: dict[str, None] = {}
        self.is_finished = False

    def select_rows(self, batch: RowBatch) -> RowSelection:
        """Return the rows of `batch` that are observations, or raise `InvalidRowError`."""
        match = None
        if self.aggregator:
            match = self.aggregator.match_rows(batch)
            columns = dict(batch.columns)
            del columns[str(self._settings.unit)]
            batch = replace(batch, columns=columns)[match.first_row_indices]
        if self.defers_rows:
            return RowSelection(batch[:0], batch, match, [])
        batch, excluded_arms = filter_arms(batch, self._settings)
        return RowSelection(batch, None, match, excluded_arms)

    def commit_selection(self, selection: RowSelection) -> None:
        if self.aggregator and selection.unit_match:
            self.aggregator.commit_match(selection.unit_match)
        if selection.deferred_rows:
            self._deferred_batches.append(selection.deferred_rows)
        self._record_excluded_arms(selection.excluded_arms)

    def release_rows(self, is_end_of_log: bool) -> Iterator[RowBatch]:
        """Yield the deferred rows that are final, in the order of the units' first rows.

        The end of the log closes every unit, unless a window is still open by the clock.
        """
        aggregator, row_count = self.aggregator, sys.maxsize
        if aggregator:
            aggregator.match_held_rewards()
        is_live = bool(aggregator and aggregator.has_future_deadline())
        if aggregator and aggregator.has_window and (is_live or not is_end_of_log):
            row_count = aggregator.count_expired_units()
        self.is_finished |= self._needs_finished_log or (is_end_of_log and not is_live)
        batches = self._iter_deferred_batches(row_count)
        if not self._settings.shuffle:
            yield from batches
        elif buffer := list(batches):
            merged = concatenate_batches(buffer)
            del buffer
            order = compute_shuffled_order(merged, self._settings)
            for start in range(0, len(order), _BATCH_ROW_COUNT):
                rows = slice(start, start + _BATCH_ROW_COUNT)
                shuffled = merged[order[rows]]
                yield replace(
                    shuffled,
                    positions=merged.get_positions()[rows],
                    unshuffled_positions=shuffled.positions,
                )

    def _iter_deferred_batches(self, row_count: int) -> Iterator[RowBatch]:
        batches = self._deferred_batches
        while batches and row_count:
            if len(batch := batches.popleft()) > row_count:
                batches.appendleft(batch[row_count:])
                batch = batch[:row_count]
            row_count -= len(batch)
            if self.aggregator and self.aggregator.defers_units:
                batch = self.aggregator.close_units(batch)
            batch, excluded_arms = filter_arms(batch, self._settings)
            self._record_excluded_arms(excluded_arms)
            if len(batch):
                yield batch

    def _record_excluded_arms(self, names: list[str]) -> None:
        for name in names:
            if len(self.excluded_arms) < MAX_LOG_ARM_COUNT:
                self.excluded_arms[name] = None
