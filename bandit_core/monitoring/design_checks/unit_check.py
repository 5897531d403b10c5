"""The `unit` check: rows that share a value of some column are not independent."""

from dataclasses import dataclass

import numpy as np

from ...formatting import quote_value
from ...messages import Hint, Message, SettingOption
from ..alarms import Alarm, Remedy, Withdrawal
from ..design_layout import DesignLayout
from .column_profile import BLANK_CODE, ColumnProfile
from .design_sample import DesignSample

MIN_UNIT_COUNT = 21
_MIN_Z_SCORE = 4.0
_MIN_VARIANCE_RATIO = 1.5  # below 2, the ratio of a log that has every row twice


@dataclass(frozen=True)
class ClusteredColumn:
    name: str
    excess_variance: float  # the relative increase in the variance of the arms' difference


def find_clustered_column(sample: DesignSample, layout: DesignLayout) -> ClusteredColumn | None:
    """Return the column whose repeated values inflate the variance most, if significantly."""
    _, name_codes = np.unique([name for _, name in layout.arms], return_inverse=True)
    # Renumber by first appearance, so that ties do not depend on arms that appear later.
    arms = np.unique(name_codes, return_index=True)[1][name_codes][sample.arms]
    counts = np.bincount(arms)
    if np.count_nonzero(counts) < 2:
        return None
    first_arm, second_arm = np.argsort(-counts, kind="stable")[:2]
    rows = np.flatnonzero((arms == first_arm) | (arms == second_arm))
    means = np.bincount(sample.arms, sample.rewards) / np.maximum(np.bincount(sample.arms), 1)
    is_first_arm = arms[rows] == first_arm
    scores = (is_first_arm - is_first_arm.mean()) * (sample.rewards - means[sample.arms])[rows]
    if not scores.any():
        return None
    scores /= np.abs(scores).max()  # fourth powers must stay finite
    candidates = [
        ClusteredColumn(column.name, excess)
        for column in sample.columns
        if (excess := _measure_excess_variance(column.codes[rows], is_first_arm, scores))
        and not _is_period(column, rows, is_first_arm)
        and not column.is_funnel_step(sample.rewards, accepts_blank=False)
    ]
    return max(candidates, key=lambda candidate: candidate.excess_variance, default=None)


def compute_single_arm_share(codes: np.ndarray, is_first_arm: np.ndarray) -> float:
    """Return the share of rows whose value occurs in only one of two arms."""
    counts, first_counts = np.bincount(codes), np.bincount(codes, is_first_arm)
    return float(counts[(first_counts == 0) | (first_counts == counts)].sum() / len(codes))


def _measure_excess_variance(
    codes: np.ndarray, is_first_arm: np.ndarray, scores: np.ndarray
) -> float:
    """Return Σ_values (Σ z)² / Σ z² − 1 for the scores z = h e, or 0 if it is not significant."""
    total_variance = (scores**2).sum()
    has_value = codes != BLANK_CODE  # a row without an ID is its own unit
    codes, is_first_arm, scores = codes[has_value], is_first_arm[has_value], scores[has_value]
    if not MIN_UNIT_COUNT <= np.count_nonzero(np.bincount(codes)) < len(codes):
        return 0.0
    if compute_single_arm_share(codes, is_first_arm) <= 0.5:
        return 0.0
    squares = scores**2
    sums, square_sums, quartic_sums = (
        np.bincount(codes, weights) for weights in (scores, squares, squares**2)
    )
    covariance = (sums**2 - square_sums).sum()  # Σ zᵢ zⱼ over pairs of rows with one value
    null_variance = 2 * (square_sums**2 - quartic_sums).sum()
    is_significant = covariance > _MIN_Z_SCORE * np.sqrt(max(null_variance, 0)) > 0
    return float(covariance / total_variance) if is_significant else 0.0


def _is_period(column: ColumnProfile, rows: np.ndarray, is_first_arm: np.ndarray) -> bool:
    """Return whether a sorted column marks periods of time, as opposed to units.

    In a log sorted by unit the arm changes between values, but rarely within one.
    """
    if not column.is_sequential:
        return False
    is_boundary, is_switch = np.diff(column.codes[rows]) != 0, np.diff(is_first_arm)
    if column.is_time or is_boundary.all():
        return True
    return bool(is_switch[~is_boundary].mean() > is_switch[is_boundary].mean() / 4)


def create_unit_alarm(sample: DesignSample, column: ClusteredColumn, scale: float) -> Alarm | None:
    """Return the alarm if the variance ratio matters in a log `scale` times the sample's size."""
    if 1 + scale * column.excess_variance < _MIN_VARIANCE_RATIO:
        return None
    name, label = column.name, quote_value(column.name)
    hint = Hint(
        t" To count each value once, give {SettingOption('unit', name)}. In a finished log, "
        t"{SettingOption('aggregate', 'max')} or {SettingOption('aggregate', 'sum')} uses "
        t"all of its rows' rewards."
    )
    message = Message(
        t"Rows with the same value in column {label} have similar rewards, so they are not "
        t"independent and the intervals would be too narrow.{hint}"
    )
    return sample.create_alarm(
        "unit",
        name,
        message,
        Withdrawal.INTERVALS,
        Remedy(f"Use the first row of each {label}", {"unit": name}),
        Remedy(f"Use the highest reward of each {label}", {"unit": name, "aggregate": "max"}),
    )
