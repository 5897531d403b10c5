"""Deliver notifications through Apprise. The URL holds secrets, so no message quotes it."""

import logging
import queue
import re
import threading
from contextlib import suppress
from typing import Any

from ..errors import InputError
from ..messages import SettingName
from .notification_tracker import Notification

_DELIVERY_TIMEOUT_SECONDS = 60
_MAX_RETRY_DELAY_SECONDS = 300
_MENTION_PATTERN = re.compile(r"@(?=everyone|here|channel|all|room)|<(?=[@!#])")


def create_receiver(url: str) -> Any:
    """Return an `Apprise` for the one service that `url` names, without contacting it."""
    try:
        import apprise
    except ImportError:
        raise InputError(
            t"{SettingName('notify')} requires the extra 'notify': pip install apprise",
            setting="notify",
        ) from None
    for name in ("apprise", "urllib3"):  # their records quote the URL
        logging.getLogger(name).propagate = False
    if (service := apprise.Apprise.instantiate(url)) is None:
        raise InputError(
            t"{SettingName('notify')} must be an Apprise URL, such as slack://TOKEN/CHANNEL, "
            t"or jsons://HOST/PATH for a webhook.",
            setting="notify",
        )
    return apprise.Apprise(service)


class NotificationSender:
    """Sends to one URL in order, on its own thread, retrying with exponential backoff."""

    def __init__(self, url: str, retry_delay_seconds: float = 1.0) -> None:
        self._receiver, self._retry_delay_seconds = create_receiver(url), retry_delay_seconds
        self._queue: queue.Queue[Notification] = queue.Queue()
        self._stop_event = threading.Event()
        threading.Thread(target=self._deliver_queue, name="notify", daemon=True).start()

    @property
    def pending_count(self) -> int:
        return self._queue.unfinished_tasks

    def enqueue_notification(self, notification: Notification) -> None:
        self._queue.put(notification)

    def stop_sending(self) -> None:
        self._stop_event.set()
        self._queue.shutdown()

    def _deliver_queue(self) -> None:
        with suppress(queue.ShutDown):
            while not self._stop_event.is_set():
                notification, delay_seconds = self._queue.get(), self._retry_delay_seconds
                while not self._try_delivery(notification):
                    logging.getLogger(__name__).warning(
                        "A notification to %s failed. Retrying in %g s.",
                        self._receiver[0].service_name,
                        delay_seconds,
                    )
                    if self._stop_event.wait(delay_seconds):
                        return
                    delay_seconds = min(2 * delay_seconds, _MAX_RETRY_DELAY_SECONDS)
                self._queue.task_done()

    def _try_delivery(self, notification: Notification) -> bool:
        with suppress(Exception):  # a plugin's traceback may quote the URL
            result = self._receiver.notify(
                _escape_mentions(notification.body),
                _escape_mentions(notification.title),
                notification.severity,
                body_format="text",
                timeout=_DELIVERY_TIMEOUT_SECONDS,
            )
            return bool(result)
        return False


def _escape_mentions(text: str) -> str:
    """Insert a zero-width space, so that an arm named @everyone notifies nobody in a chat."""
    return _MENTION_PATTERN.sub("\\g<0>\u200b", text)
