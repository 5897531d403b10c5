import json
import signal
import sys
from urllib.request import urlopen

from prometheus_client.parser import text_string_to_metric_families

from components.server import watch_routes
from tests.support import harness
from tests.support.webhook_receiver import SECRET, start_receiver, wait_until


def fetch_text(url):
    with urlopen(url, timeout=60) as response:
        return response.read().decode()


def test_watch_counts_and_notifies_without_a_viewer(tmp_path, command):
    log, error_log = tmp_path / "log.csv", tmp_path / "stderr.txt"
    log.write_text("arm,click\n")
    flags = (log, "--reward", "click", "--arm", "arm", "--delta", 0.1)
    with start_receiver(500) as (notify_url, payloads), error_log.open("w") as stderr:
        arguments = ("watch", *flags, "--notify", notify_url)
        with harness.start_dashboard(*arguments, stderr=stderr) as (url, process):
            with log.open("a") as file:
                file.write("A,0\nB,1\n" * 200)
            wait_until(lambda: payloads)
            report, metrics = fetch_text(f"{url}/api/report"), fetch_text(f"{url}/metrics")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
    assert [payload["message"][:7] for payload in payloads] == ["B leads"]
    assert json.loads(report) == json.loads(command("check", *flags, "--json")[1])
    families = {family.name: family for family in text_string_to_metric_families(metrics)}
    assert families["banditscope_rows"].samples[0].value == 400
    assert "Retrying" in error_log.read_text()
    assert "Traceback" not in error_log.read_text()
    assert SECRET not in error_log.read_text() + report + metrics


def test_routes_require_watch(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["app.py"])
    assert watch_routes.serve_metrics(None).status_code == 404
    assert watch_routes.serve_report(None).status_code == 404


def test_usage_error_masks_the_notification_url(command):
    status, _, error = command("check", "log.csv", "--notify", f"json://127.0.0.1/{SECRET}")
    assert status == 2
    assert "--notify json://***" in error
    assert SECRET not in error
