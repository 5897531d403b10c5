"""The `aggregated` check: each row is a count of outcomes, not one decision."""

import re

import numpy as np

from ...formatting import quote_value
from ...messages import Message
from ..alarms import Alarm, Withdrawal
from .column_profile import ColumnProfile
from .design_sample import DesignSample

_COUNT_NAME_PATTERN = re.compile(
    r"(?i)count(?!r|y)|cnt|total|freq|weight|(user|visitor|session|row|visit|impression)s|^n(um)?$"
)
_MIN_MEAN_COUNT = 10
_MIN_T_SCORE = 6
_MIN_PAIRED_ROW_COUNT = 20


def detect_aggregation(sample: DesignSample) -> Alarm | None:
    """Return an alarm if a column holds counts. Every arm must have as many 0s as 1s."""
    columns = [column for column in sample.columns if _contains_counts(column, sample)]
    if not columns:
        return None
    name = max(columns, key=lambda column: bool(_COUNT_NAME_PATTERN.search(column.name))).name
    message = Message(
        t"Every arm has exactly as many 0s as 1s, and column {quote_value(name)} holds counts, so "
        t"each row seems to be a group. Export one row for each decision, in time order."
    )
    return sample.create_alarm("aggregated", name, message, Withdrawal.INTERVALS)


def _contains_counts(column: ColumnProfile, sample: DesignSample) -> bool:
    counts, rewards = column.numbers, sample.rewards
    if counts is None or column.is_time or not ((counts >= 0) & (counts % 1 == 0)).all():
        return False
    groups = [np.log1p(counts[rewards == reward]) for reward in (0, 1)]
    if counts.max() < 2 or not all(group.any() for group in groups):
        return False
    # A small log with a rate near 50% is often balanced by chance, so require a second sign.
    if _COUNT_NAME_PATTERN.search(column.name) and counts.mean() >= _MIN_MEAN_COUNT:
        return True
    if column.is_sequential and len(rewards) >= _MIN_PAIRED_ROW_COUNT:
        return False
    is_paired = (sample.arms[::2] == sample.arms[1::2]) & (rewards[::2] != rewards[1::2])
    if len(rewards) >= _MIN_PAIRED_ROW_COUNT and is_paired.all():
        return True
    gap = abs(groups[0].mean() - groups[1].mean())
    standard_error = np.sqrt(sum(group.var() for group in groups) / max(len(groups[0]) - 1, 1))
    return bool(len(rewards) > 2 and gap > max(_MIN_T_SCORE * standard_error, np.log(2)))
