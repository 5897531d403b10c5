"""Run an experiment on a background thread while a viewer polls it."""

import threading
import time
from contextlib import closing
from typing import Any, ClassVar

from bandit_core.experiments.execution import count_cores, create_thread_pool
from bandit_core.experiments.experiment import Experiment

_PUBLISH_INTERVAL_SECONDS = 0.15


class ExperimentJob:
    """Pause if `keep_alive()` is not called within `idle_timeout_seconds`, as when a tab closes."""

    idle_timeout_seconds = 3.0
    _running_jobs: ClassVar[set[ExperimentJob]] = set()  # of all viewers

    def __init__(self, experiment: Experiment[Any]) -> None:
        self.experiment, self.cancelled = experiment, False
        self.error: Exception | None = None
        self._deadline, self._lock = 0.0, threading.Lock()
        self._thread: threading.Thread | None = None
        self._publish_progress()

    @property
    def is_running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def keep_alive(self, wait_seconds: float = 0) -> None:
        """Start or continue the work, and wait up to `wait_seconds` for it to finish."""
        with self._lock:
            if self.progress[0] < self.experiment.total and not (self.cancelled or self.error):
                self._deadline = time.monotonic() + self.idle_timeout_seconds
                if not self.is_running:
                    self._thread = threading.Thread(
                        target=self._run_experiment, name="experiment-job", daemon=True
                    )
                    self._thread.start()
        if self._thread:
            self._thread.join(wait_seconds)

    def pause(self) -> None:
        self._deadline = 0

    def cancel(self) -> None:
        self.cancelled = True
        self.pause()

    def resume(self) -> None:
        self.cancelled = False

    def _run_experiment(self) -> None:
        self._running_jobs.add(self)
        try:
            # One core is left for playback, and viewers share the rest.
            with (
                create_thread_pool(max(1, (count_cores() - 1) // len(self._running_jobs))) as pool,
                closing(self.experiment.play(pool)) as steps,
            ):
                publish_time = time.monotonic() + _PUBLISH_INTERVAL_SECONDS
                for _ in steps:
                    if time.monotonic() > self._deadline:
                        break
                    if time.monotonic() > publish_time:
                        self._publish_progress()
                        publish_time = time.monotonic() + _PUBLISH_INTERVAL_SECONDS
            self._publish_progress()
        except Exception as error:  # reported by the next request
            self.error = error
        finally:
            self._running_jobs.discard(self)

    def _publish_progress(self) -> None:
        """Store the run count and the result as one value, so that the page reads both at once."""
        self.progress = (self.experiment.done, self.experiment.result())
