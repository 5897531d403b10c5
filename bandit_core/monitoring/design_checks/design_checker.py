"""Run the design checks. Their results depend only on the rows so far, not on their batches."""

from dataclasses import dataclass, field

from ...settings.log_settings import LogSettings
from ..alarms import Alarm
from ..design_layout import DesignLayout
from ..log_findings import LogFindings
from .aggregation_check import detect_aggregation
from .confounder_check import detect_confounder
from .design_sample import DesignSample, SampleBuffer
from .order_check import detect_reversed_order
from .unit_check import ClusteredColumn, create_unit_alarm, find_clustered_column

# The sample's size is rounded down by under 1%, so that most new rows cause no new analysis.
_SIZE_PRECISION_BITS = 8


@dataclass(frozen=True, eq=False)
class _Analysis:
    sample: DesignSample
    clustered_column: ClusteredColumn | None
    order_alarm: Alarm | None
    _confounders: dict[tuple[int, int], Alarm | None] = field(default_factory=dict)

    def find_confounder(self, winner: int, loser: int, round: int) -> Alarm | None:
        """The `ConfounderCheck`. The whole sample is evidence at every `round`."""
        if (winner, loser) not in self._confounders:
            self._confounders[winner, loser] = detect_confounder(self.sample, winner, loser)
        return self._confounders[winner, loser]


class DesignChecker:
    """Analyses `buffer` on request. Only one thread may use it; any may use its findings."""

    def __init__(self, settings: LogSettings) -> None:
        self.buffer = SampleBuffer(settings)
        self._analysis: _Analysis | None = None

    def create_findings(self, layout: DesignLayout, used_row_count: int) -> LogFindings:
        if not (row_count := self.buffer.row_count):
            return LogFindings()
        is_balanced = self.buffer.has_balanced_rewards()
        if not is_balanced:
            shift = max(row_count.bit_length() - _SIZE_PRECISION_BITS, 0)
            row_count = row_count >> shift << shift
        if self._analysis is None or len(self._analysis.sample.rewards) != row_count:
            sample = self.buffer.create_sample(row_count)
            self._analysis = _Analysis(
                sample, find_clustered_column(sample, layout), detect_reversed_order(sample)
            )
        analysis, sample = self._analysis, self._analysis.sample
        if is_balanced and (alarm := detect_aggregation(sample)):
            return LogFindings((alarm,))  # the other checks' remedies cannot help
        alarms = [analysis.order_alarm]
        if column := analysis.clustered_column:
            alarms.append(create_unit_alarm(sample, column, used_row_count / row_count))
        return LogFindings(tuple(filter(None, alarms)), analysis.find_confounder)
