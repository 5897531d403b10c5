"""The inputs, besides a snapshot, from which a reward model computes results."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...settings.log_settings import LogSettings
from ..alarms import Alarm, Withdrawal
from ..assumption import RewardAssumption
from ..design_layout import DesignLayout
from ..log_findings import ConfounderCheck
from ..result_cache import ResultCache
from ..snapshot import Snapshot


@dataclass(frozen=True, eq=False, kw_only=True)
class AnalysisContext:
    """One view's settings, and the parts of its `MonitorState` that all its snapshots share."""

    settings: LogSettings  # with the view's λ, δ, m₂ and θ₀
    layout: DesignLayout  # at the latest round
    assumption: RewardAssumption | None
    checkpoints: tuple[Snapshot, ...]
    alarms: tuple[Alarm, ...]  # the candidate alarms that fire at the view's δ
    find_confounder: ConfounderCheck | None
    first_untestable_round: float
    cache: ResultCache  # shared with other views, unlike the results of `compute_once`
    delta_share: float = 1  # of δ, for the intervals of one arm's own model
    _results: dict[Callable[..., Any], Any] = field(default_factory=dict, init=False)

    @property
    def delta(self) -> float:
        return self.settings.delta * self.delta_share

    @cached_property
    def withdrawal_round(self) -> float:
        """The round from which an alarm withdraws the intervals, or infinity."""
        alarms = (alarm for alarm in self.alarms if alarm.withdraws == Withdrawal.INTERVALS)
        return min((alarm.round for alarm in alarms), default=math.inf)

    def is_withdrawn(self, snapshot: Snapshot) -> bool:
        return snapshot.round >= self.withdrawal_round

    def has_verdict(self, snapshot: Snapshot) -> bool:
        """Return whether `snapshot` has rows, an assumption, and no withdrawing alarm."""
        return bool(snapshot.round and self.assumption) and not self.is_withdrawn(snapshot)

    def compute_once[Result](self, compute: Callable[[AnalysisContext], Result]) -> Result:
        """Return `compute(self)`, memoized for this view. `compute` is a module-level function."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        return self._results[compute]
