"""The metrics of a followed log, for `prometheus_client`."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ..monitoring.report import Decision, Report
from .log_watcher import LogWatcher

# Each has a series before it fires, so that a rule can tell "inactive" from "not scraped".
_ALARM_KINDS = (
    *("range", "noise", "drift", "missing_rewards", "propensity"),
    *("unit", "confounder", "order", "aggregated", "stale"),
)
_ARM_METRIC_DESCRIPTIONS = frozendict(
    count="The rows used of an arm.",
    mean="An arm's mean reward.",
    low="The lower limit for an arm's mean reward; NaN without an interval.",
    high="The upper limit for an arm's mean reward; NaN without an interval.",
)


class LogCollector(Collector):
    def __init__(self, watcher: LogWatcher) -> None:
        self._watcher = watcher

    def collect(self) -> Iterator[Metric]:
        status, report = self._watcher.poller.status, self._watcher.get_view().report()
        yield CounterMetricFamily("banditscope_rows", "The rows used.", report.rows)
        active_kinds = [alarm.kind for alarm in report.alarms]
        yield _create_flags(
            "alarm_active", "1 if the alarm is raised.", "kind", _ALARM_KINDS, active_kinds
        )
        yield _create_flags(
            "decision",
            "1 for the current decision.",
            "decision",
            get_args(Decision.__value__),
            [report.decision],
        )
        yield from _iter_arm_metrics(report)
        pending_count = sum(sender.pending_count for sender in self._watcher.senders)
        for name, description, value in (
            ("reading_stopped", "1 if an error stopped the reading.", status.state == "stopped"),
            ("open_units", "The units whose window is open.", report.open_units),
            ("unmatched_rewards", "The rewards that no unit took.", report.unmatched_rewards),
            ("pending_notifications", "The notifications not yet delivered.", pending_count),
        ):
            if value is not None:
                yield GaugeMetricFamily(f"banditscope_{name}", description, value)


def _create_flags(
    name: str, description: str, label: str, values: tuple[str, ...], active_values: list[str]
) -> Metric:
    metric = GaugeMetricFamily(f"banditscope_{name}", description, labels=[label])
    for value in dict.fromkeys((*values, *active_values)):
        metric.add_metric([value], value in active_values)
    return metric


def _iter_arm_metrics(report: Report) -> Iterator[Metric]:
    arms = report.arms.records()
    for name, description in _ARM_METRIC_DESCRIPTIONS.items():
        metric = GaugeMetricFamily(f"banditscope_arm_{name}", description)
        for arm in arms:
            labels = {"arm": arm["name"]} | ({"segment": arm["segment"]} if arm["segment"] else {})
            metric.add_sample(metric.name, labels, arm[name])
        yield metric
