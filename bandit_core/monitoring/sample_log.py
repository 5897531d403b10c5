"""The poller and the settings of the generated sample log."""

import math
import time
from collections.abc import Callable

from ..ingestion.sources.sample_source import ARM_COLUMN, REWARD_COLUMN, SampleSource
from ..settings.log_settings import LogSettings
from .poller import LogPoller

SAMPLE_SETTINGS = LogSettings(
    reward=REWARD_COLUMN, arm=ARM_COLUMN, range=(0, 1), control="No offer"
)


class SampleLog(LogPoller):
    """Polls a `SampleSource`, whose first `rows` rows are read on construction."""

    def __init__(
        self,
        rows: int = 500,
        grows: bool = True,
        seed: int = 0,
        settings: LogSettings = SAMPLE_SETTINGS,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__(SampleSource(rows, grows, seed, clock), settings)
        self.poll(math.inf)
