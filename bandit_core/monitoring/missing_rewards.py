"""The `missing_rewards` alarm: the drift test, applied to whether a reward is blank."""

from collections.abc import Sequence

import numpy as np

from ..formatting import format_percent
from .alarms import Alarm, Withdrawal
from .assumption import ZERO_OR_ONE
from .models.analysis_context import AnalysisContext
from .models.arm_means.drift_detector import DriftDetector, Totals
from .snapshot import Snapshot


def detect_missing_rewards(context: AnalysisContext, snapshot: Snapshot) -> Alarm | None:
    """Return the first alarm up to `snapshot` that the share of skipped rows has changed."""
    if not snapshot.skipped:
        return None
    return context.compute_once(_create_blank_detector).get_result(snapshot).alarm


def _create_blank_detector(context: AnalysisContext) -> DriftDetector:
    return DriftDetector(context, "missing_rewards", ZERO_OR_ONE, _stack_totals, _create_alarm)


def _stack_totals(snapshots: Sequence[Snapshot]) -> Totals:
    used, skipped = np.array([[[item.round], [item.skipped]] for item in snapshots]).swapaxes(0, 1)
    return used + skipped, skipped


def _create_alarm(_: int, before: float, after: float, snapshots: Sequence[Snapshot]) -> Alarm:
    split, snapshot = snapshots[0], snapshots[-1]
    message = (
        f"The share of blank rewards was {format_percent(before)} up to row {split.row:,} and "
        f"{format_percent(after)} from there to row {snapshot.row:,}. Skipping them is valid only "
        "if whether a reward is blank does not depend on its value."
    )
    return Alarm("missing_rewards", snapshot.row, snapshot.round, message, Withdrawal.NOTHING)
