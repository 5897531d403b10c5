"""Each arm against its baseline: at one snapshot as a table, and over many as series."""

from collections.abc import Sequence

import numpy as np

from ...assumption import RewardAssumption
from ...named_arms import find_baselines
from ...policy_values.value_intervals import POLICY_NAMES, compute_value_intervals
from ...propensities import uses_propensities
from ...report import ComparisonTable
from ...snapshot import Snapshot
from ..analysis_context import AnalysisContext
from .arm_intervals import compute_arm_intervals
from .arm_ranking import ArmRanking, negate_intervals
from .arm_snapshot import ArmMeansSnapshot
from .pair_intervals import (
    clip_differences,
    compute_difference_intervals,
    compute_lift_intervals,
    compute_log_shares,
    stack_pair_sums,
)


def select_lift_bases(
    context: AnalysisContext,
    snapshots: Sequence[Snapshot],
    baselines: np.ndarray,
    means: np.ndarray,
) -> np.ndarray:
    """Return the intervals by which lifts are divided, given those of the baselines' `means`.

    Both have the shape (3, len(snapshots), len(baselines)). Routing biases an arm's mean, so a
    causal difference is divided by the baseline's policy value, which a segment does not have.
    """
    if not (context.settings.propensity and uses_propensities(context.settings)):
        return means
    if context.settings.by:
        return np.full_like(means, np.nan)
    return compute_value_intervals(context, snapshots, len(POLICY_NAMES) + baselines).swapaxes(0, 1)


def create_comparison_table(
    context: AnalysisContext,
    snapshot: Snapshot,
    arm_intervals: np.ndarray,
    ranking: ArmRanking | None,
) -> ComparisonTable:
    """Return the table for the arms of `arm_intervals`. Without `ranking`, its values are NaN."""
    arm_count = arm_intervals.shape[1]
    baselines = find_baselines(context.layout, context.settings, arm_count)
    arms = np.flatnonzero((baselines >= 0) & (baselines != np.arange(arm_count)))
    baselines = baselines[arms]
    differences = advantages = np.full((3, len(arms)), np.nan)
    if ranking and context.assumption:
        results = ranking.compare_arms(arms, baselines)
        differences = clip_differences(results.intervals, context.assumption)
        advantages = negate_intervals(results.decisive, context.settings.minimize)
    bases = select_lift_bases(context, [snapshot], baselines, arm_intervals[:, None, baselines])
    lifts = compute_lift_intervals(differences, bases[:, 0], context.assumption)
    labels = context.layout.arms
    return ComparisonTable(
        arm=[labels[arm][1] for arm in arms.tolist()],
        baseline=[labels[arm][1] for arm in baselines.tolist()],
        segment=[labels[arm][0] for arm in arms.tolist()],
        difference=differences[0],
        low=differences[1],
        high=differences[2],
        lift=lifts[0],
        lift_low=lifts[1],
        lift_high=lifts[2],
        result=np.select([advantages[1] > 0, advantages[2] < 0], ["better", "worse"], "open"),
    )


def compute_comparison_series(
    context: AnalysisContext,
    snapshots: Sequence[ArmMeansSnapshot],
    arms: np.ndarray,
    baselines: np.ndarray,
    assumption: RewardAssumption,
) -> np.ndarray:
    """Return differences and lifts, ignoring alarms, with shape (len(snapshots), 2, 3, len(arms)).

    Axis 2 is (estimate, low, high). A pair has NaN until both arms have appeared.
    """
    pair_sums = stack_pair_sums(context, snapshots, arms, baselines)
    log_shares = compute_log_shares(context, snapshots, np.maximum(arms, baselines))
    distinct_arms, inverse = np.unique(np.append(arms, baselines), return_inverse=True)
    means = compute_arm_intervals(context, snapshots, distinct_arms)[..., inverse]
    arm_means, baseline_means = np.split(means, 2, axis=-1)
    differences = compute_difference_intervals(
        pair_sums,
        log_shares + np.log(context.settings.delta),
        (arm_means + baseline_means) / 2,
        assumption,
    )
    differences = clip_differences(differences, assumption)
    differences[:, np.isnan(arm_means[0] + baseline_means[0])] = np.nan
    bases = select_lift_bases(context, snapshots, baselines, baseline_means)
    lifts = compute_lift_intervals(differences, bases, assumption)
    return np.moveaxis(np.stack([differences, lifts]), 2, 0)
