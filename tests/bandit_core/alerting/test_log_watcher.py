import math
import os
import time
from types import SimpleNamespace

import pytest
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from bandit_core import Follower, LogSettings
from bandit_core.alerting.log_watcher import LogWatcher
from bandit_core.alerting.prometheus_metrics import LogCollector

LEADING_ROWS = "A,0\nB,1\n" * 200


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("arm,click\n")
    return path


def create_watcher(log, **changes):
    """Return the watcher, and a function that appends rows and returns the new titles."""
    settings, notifications = LogSettings(reward="click", arm="arm", range=(0, 1), **changes), []
    sender = SimpleNamespace(enqueue_notification=notifications.append, pending_count=0)
    watcher = LogWatcher(Follower(log, settings.strip_view_settings()), settings, [sender])

    def append_rows(text=""):
        notifications.clear()
        with log.open("a") as file:
            file.write(text)
        while watcher.poll_log().state == "reading":
            pass
        return [item.title.removeprefix("banditscope, log.csv: ") for item in notifications]

    return watcher, append_rows


def test_each_decision_alarm_and_error_is_notified_once(log):
    _, append_rows = create_watcher(log)
    assert append_rows() == []
    assert append_rows(LEADING_ROWS) == ["decision (leader)"]
    assert append_rows(LEADING_ROWS) == []
    assert append_rows("A,7\n") == ["range alarm"]
    assert append_rows("B,1\n") == []
    assert append_rows("A,oops\n") == ["reading stopped"]
    assert append_rows() == []
    log.write_text("arm,click\n")
    assert append_rows(LEADING_ROWS) == ["decision (leader)"]


def test_stale_alarm_clears_and_is_notified_again(log, monkeypatch):
    watcher, append_rows = create_watcher(log, stale_after="1h")
    assert append_rows("A,1\n") == []
    now = time.time()
    for hour_count in (2, 4):
        monkeypatch.setattr(time, "time", lambda offset=hour_count * 3600: now + offset)
        assert append_rows() == ["stale alarm"]
        assert append_rows() == []
        with log.open("a") as file:
            file.write("A,0\n")
        os.utime(log, (time.time(), time.time()))
        assert append_rows() == []
        assert watcher.get_view().report().alarms == []


def test_metrics_match_the_report_and_keep_labels_as_text(log):
    watcher, append_rows = create_watcher(log, delta=0.2)
    name = 'a"} 1 \\n é'
    append_rows('"a""} 1 \\n é",1\nB,0\n' * 30)

    def collect_samples():
        text = generate_latest(LogCollector(watcher)).decode()
        return {
            (sample.name.removeprefix("banditscope_"), *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
        }

    samples, arm = collect_samples(), watcher.poller.view(delta=0.2).report().arms.records()[0]
    assert (samples["rows_total",], samples["alarm_active", "range"]) == (60, 0)
    for key in ("count", "mean", "low", "high"):
        assert samples[f"arm_{key}", name] == arm[key]
    append_rows("B,7\n")
    samples = collect_samples()
    assert samples["alarm_active", "range"] == samples["decision", "blocked"] == 1
    assert math.isnan(samples["arm_low", name])
