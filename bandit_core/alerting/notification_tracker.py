"""Find the alarms and decisions of a followed log that have not been notified yet."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..formatting import truncate_text
from ..ingestion.row_errors import get_public_message
from ..messages import Spelling, render_message
lazy from ..monitoring.poller import PollStatus
lazy from ..monitoring.report import Report

# These conditions can end, so that another occurrence is new.
_TRANSIENT_KEYS = frozenset({("alarm", "stale"), ("stopped",)})


@dataclass(frozen=True)
class Notification:
    title: str
    body: str
    severity: Literal["success", "warning", "failure"]


class NotificationTracker:
    """Returns each kind of alarm and each decision once, until the log's contents are replaced."""

    def __init__(self, log_name: str, spelling: Spelling) -> None:
        self._log_name, self._spelling = log_name, spelling
        self._generation = 0
        self._notified_keys: set[Hashable] = set()

    def find_new_notifications(self, status: PollStatus, report: Report) -> list[Notification]:
        if status.generation != self._generation:
            self._generation, self._notified_keys = status.generation, set()
        current = dict(self._iter_notifications(status, report))
        new_keys = [key for key in current if key not in self._notified_keys]
        self._notified_keys = (self._notified_keys - _TRANSIENT_KEYS) | current.keys()
        return [current[key] for key in new_keys]

    def _iter_notifications(
        self, status: PollStatus, report: Report
    ) -> Iterator[tuple[Hashable, Notification]]:
        prefix, spelling = f"banditscope, {self._log_name}:", self._spelling
        if status.error:
            body = render_message(get_public_message(status.error), spelling)
            yield ("stopped",), Notification(f"{prefix} reading stopped", body, "failure")
        for alarm in report.alarms:
            title, body = f"{prefix} {alarm.kind} alarm", render_message(alarm.message, spelling)
            severity: Literal["warning", "failure"] = "failure" if alarm.withdraws else "warning"
            yield ("alarm", alarm.kind), Notification(title, body, severity)
        for verdict in (report.verdict, *report.segments):
            if verdict.decision in ("leader", "within_tolerance"):
                scope = f" in {truncate_text(verdict.segment)}" if verdict.segment else ""
                title = f"{prefix} decision{scope} ({verdict.decision})"
                body = f"{render_message(verdict.message, spelling)} Rows used: {report.rows:,}."
                key = ("decision", verdict.segment, verdict.decision, verdict.leader)
                yield key, Notification(title, body, "success")
