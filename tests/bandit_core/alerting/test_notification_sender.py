import logging
import sys

import pytest

from bandit_core import InputError
from bandit_core.alerting.notification_sender import NotificationSender, create_receiver
from bandit_core.alerting.notification_tracker import Notification
from tests.support.webhook_receiver import SECRET, start_receiver, wait_until


def test_failed_and_hung_deliveries_are_retried_in_order(caplog):
    caplog.set_level(logging.DEBUG)
    with start_receiver(500, "hang") as (url, payloads):
        sender = NotificationSender(f"{url}?rto=1", retry_delay_seconds=0.01)
        sender.enqueue_notification(Notification("title", "first", "failure"))
        sender.enqueue_notification(Notification("title", "@everyone leads", "success"))
        assert sender.pending_count == 2
        wait_until(lambda: not sender.pending_count)
        sender.stop_sending()
    assert [payload["message"] for payload in payloads] == ["first", "@\u200beveryone leads"]
    messages = [record.getMessage() for record in caplog.records if "bandit" in record.name]
    assert len(messages) == 2
    assert SECRET not in str(messages)
    assert not logging.getLogger("apprise").propagate


@pytest.mark.parametrize("url", [f"nothing://{SECRET}", SECRET, "json://"])
def test_invalid_url_is_refused_without_quoting_it(url):
    with pytest.raises(InputError, match="must be an Apprise URL") as caught:
        create_receiver(url)
    assert SECRET not in f"{caught.value} {caught.value.value}"


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(InputError, match="pip install apprise"):
        create_receiver("json://127.0.0.1")
