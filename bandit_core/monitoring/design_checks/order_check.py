"""The `order` check: the log lists its newest rows first."""

from ...formatting import quote_value
from ...messages import Hint, Message, SettingOption
from ..alarms import Alarm, Remedy, Withdrawal
from .design_sample import DesignSample

_MIN_ROW_COUNT = 30  # fewer rows can descend by chance


def detect_reversed_order(sample: DesignSample) -> Alarm | None:
    """Return an alarm if a column of times descends and none ascends."""
    if sample.settings.time or sample.settings.shuffle or len(sample.rewards) < _MIN_ROW_COUNT:
        return None
    # A constant column, such as the date of the export, both ascends and descends.
    sorted_columns = [
        column
        for column in sample.columns
        if column.is_time and column.is_ascending != column.is_descending
    ]
    if not sorted_columns or any(column.is_ascending for column in sorted_columns):
        return None
    name = max(sorted_columns, key=lambda column: column.codes.max()).name
    hint = Hint(t" To sort them, give {SettingOption('time', name)}.")
    message = Message(
        t"The times in column {quote_value(name)} descend, but the rows must be in time order, "
        t"oldest first.{hint}"
    )
    remedy = Remedy(f"Sort by {quote_value(name)}", {"time": name})
    return sample.create_alarm("order", name, message, Withdrawal.COMPARISONS, remedy)
