"""The drift test of the arms' mean rewards."""

from collections.abc import Sequence

from ...alarms import Alarm, create_drift_alarm
from ...assumption import ZERO_OR_ONE
from ...snapshot import Snapshot, stack_arm_totals
from ..analysis_context import AnalysisContext
from .drift_detector import DriftDetector, DriftResult


def get_arm_drift(context: AnalysisContext, snapshot: Snapshot) -> DriftResult:
    """Return the result of the tests at `snapshot` and at every checkpoint before it."""
    return context.compute_once(_create_arm_detector).get_result(snapshot)


def _create_arm_detector(context: AnalysisContext) -> DriftDetector:
    names = context.layout.columns

    def create_alarm(arm: int, before: float, after: float, snapshots: Sequence[Snapshot]) -> Alarm:
        return create_drift_alarm(f"The mean reward of {names[arm]}", before, after, snapshots)

    return DriftDetector(
        context,
        "drift",
        # An alarm that fired under the inferred range persists after a reward ends the inference.
        context.assumption or ZERO_OR_ONE,
        lambda snapshots: stack_arm_totals(snapshots, len(names)),
        create_alarm,
        stop_round=min(context.withdrawal_round, context.first_untestable_round),
    )
