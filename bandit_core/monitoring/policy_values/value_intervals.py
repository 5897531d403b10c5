"""Intervals for the mean reward of the logged policy, the uniform policy and each fixed arm."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..alarms import Alarm, Withdrawal
from ..assumption import ZERO_OR_ONE
from ..design_layout import DesignLayout
from ..models.analysis_context import AnalysisContext
from ..models.arm_means.adaptive_boundary import compute_boundary
from ..models.arm_means.mean_intervals import compute_arm_thresholds
from ..propensities import get_min_propensity, uses_propensities
from ..report import PolicyValueTable
from ..snapshot import Snapshot
from .policy_sums import SUM_COUNT

POLICY_NAMES = ("logged", "uniform")  # the arms follow them


def list_policy_names(layout: DesignLayout) -> list[str]:
    return [*POLICY_NAMES, *layout.arms_by_name]


def compute_value_intervals(
    context: AnalysisContext, snapshots: Sequence[Snapshot], policies: np.ndarray
) -> np.ndarray:
    """Return values, lower limits and upper limits, ignoring alarms.

    `policies` are indices into `list_policy_names`. The result has the shape
    (len(snapshots), 3, len(policies)). It is NaN during the warm-up and until an arm appears.
    """
    settings, assumption = context.settings, context.assumption or ZERO_OR_ONE
    min_propensity = get_min_propensity(settings) or 1
    sums = np.zeros((len(snapshots), len(policies), SUM_COUNT))
    divisors, centres = np.full((2, len(snapshots), len(policies)), np.nan)
    for index, snapshot in enumerate(snapshots):
        if not ((item := snapshot.policy_sums) and item.row_count):
            continue
        table = np.vstack([item.logged_sums, item.arm_sums.sum(axis=0), item.arm_sums])
        scales = np.full(len(table), min_propensity, float)
        scales[:2] = 1, min_propensity * (len(settings.split_shares) or len(item.arm_sums))
        observed = policies[is_observed := policies < len(table)]
        sums[index, is_observed] = table[observed]
        divisors[index, is_observed] = scales[observed] * item.row_count
        centres[index] = item.centre_sum / item.row_count

    arm_thresholds = compute_arm_thresholds(len(context.layout.arms_by_name), settings.delta)
    log_thresholds = np.append(np.full(2, np.log(2 / settings.delta)), arm_thresholds)[policies]
    squares, *cubes, total = np.moveaxis(sums, -1, 0)
    with np.errstate(all="ignore"):  # sums can overflow after an alarm, or without π₀
        below, above = compute_boundary(squares, np.stack(cubes), -log_thresholds)
        intervals = centres + np.stack([total, total - below, total + above]) / divisors
    if context.assumption and assumption.is_bounded:
        intervals = intervals.clip(0, 1)
        if not uses_propensities(settings):  # only the logged policy needs no π₀
            intervals[1:, :, policies > 0] = np.nan
    else:
        intervals[1:] = np.nan
    return (assumption.low + assumption.unit * intervals).swapaxes(0, 1)


def mask_withdrawn_values(
    intervals: np.ndarray, rounds: np.ndarray, policies: np.ndarray, alarms: Iterable[Alarm]
) -> None:
    """Write NaN into a result of `compute_value_intervals` where `alarms` invalidate it."""
    for alarm in alarms:
        # `drift` and `noise` reject a reward model or R, on which no value depends.
        if alarm.withdraws and alarm.kind not in ("drift", "noise"):
            is_withdrawn = rounds >= alarm.round
            intervals[np.ix_(is_withdrawn, range(3), policies > 0)] = np.nan
            if alarm.withdraws == Withdrawal.INTERVALS:
                intervals[is_withdrawn, 1:] = np.nan


def create_value_table(
    context: AnalysisContext, snapshot: Snapshot, alarms: Iterable[Alarm]
) -> PolicyValueTable | None:
    """Return the values at `snapshot`, or None if the log has no propensities."""
    if snapshot.policy_sums is None:
        return None
    arm_count = len(snapshot.policy_sums.arm_sums)
    kinds = ["policy"] * len(POLICY_NAMES) + ["arm"] * arm_count
    policies = np.arange(len(kinds))
    intervals = compute_value_intervals(context, [snapshot], policies)
    mask_withdrawn_values(intervals, np.array([snapshot.round]), policies, alarms)
    return PolicyValueTable(list_policy_names(context.layout)[: len(kinds)], kinds, *intervals[0])
