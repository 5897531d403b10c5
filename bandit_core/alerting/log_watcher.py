"""Poll a followed log in the background, and notify what it shows."""

import logging
import threading
from collections.abc import Sequence

from ..messages import PYTHON_SPELLING, Spelling
from ..monitoring.log_view import LogView
from ..monitoring.poller import LogPoller, PollStatus
from ..settings.log_settings import VIEW_SETTING_NAMES, LogSettings
from .notification_sender import NotificationSender
from .notification_tracker import NotificationTracker

_IDLE_INTERVAL_SECONDS = 0.5
_READING_INTERVAL_SECONDS = 0.002  # lets a viewer's thread take the poller's lock


class LogWatcher:
    """Keeps `poller` reading, whether or not anybody else polls it.

    Args:
        poller: It may be shared with viewers.
        settings: The λ, δ, m₂ and θ₀ of the view that is reported.
        senders: Each receives every notification.
        spelling: How notifications name settings.
    """

    def __init__(
        self,
        poller: LogPoller,
        settings: LogSettings,
        senders: Sequence[NotificationSender] = (),
        spelling: Spelling = PYTHON_SPELLING,
    ) -> None:
        self.poller, self.senders = poller, senders
        self._overrides = {name: getattr(settings, name) for name in VIEW_SETTING_NAMES}
        self._tracker = NotificationTracker(poller.source.name, spelling)
        self._stop_event = threading.Event()

    def get_view(self) -> LogView:
        return self.poller.view(**self._overrides)

    def start_watching(self) -> None:
        threading.Thread(target=self._poll_until_stopped, name="watch", daemon=True).start()

    def stop_watching(self) -> None:
        self._stop_event.set()
        for sender in self.senders:
            sender.stop_sending()

    def poll_log(self) -> PollStatus:
        """Read one bounded step, and enqueue the new notifications."""
        status = self.poller.poll()
        if self.senders and status.state != "reading":  # unread rows may withdraw a decision
            view = self.get_view()
            # Otherwise a viewer's poll came in between, and `view` may not belong to `status`.
            if self.poller.status.generation == status.generation:
                for notification in self._tracker.find_new_notifications(status, view.report()):
                    for sender in self.senders:
                        sender.enqueue_notification(notification)
        return status

    def _poll_until_stopped(self) -> None:
        interval_seconds = 0.0
        while not self._stop_event.wait(interval_seconds):
            interval_seconds = _IDLE_INTERVAL_SECONDS
            try:
                if self.poll_log().state == "reading":
                    interval_seconds = _READING_INTERVAL_SECONDS
            except Exception:  # the thread must outlive a report that fails
                logging.getLogger(__name__).exception("Watching the log failed")
