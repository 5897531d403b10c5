import numpy as np
import pytest

from bandit_core import Monitor
from bandit_core.ingestion.row_errors import LateRowError
from bandit_core.ingestion.stages import pipeline
from bandit_core.ingestion.stages.stage import Stage
from bandit_core.ingestion.stages.time_sorter import TimeSorter


class BotFilter(Stage):
    def __init__(self, settings):
        self.column = settings.arm

    @staticmethod
    def is_enabled(settings):
        return True

    def process_batch(self, batch):
        return [batch[np.flatnonzero(np.array(batch.columns[self.column].to_pylist()) != "bot")]]


@pytest.mark.parametrize("stage_types", [(BotFilter, TimeSorter), (TimeSorter, BotFilter)])
def test_registered_stage_composes_with_time_sorter(monkeypatch, stage_types):
    monkeypatch.setattr(pipeline, "STAGE_TYPES", stage_types)
    monitor = Monitor(reward="reward", arm="arm", time="time")
    monitor.extend({"time": [3, 2, 1], "arm": ["A", "bot", "B"], "reward": [1, 1, 0]})
    with pytest.raises(LateRowError):
        monitor.observe(time=2, arm="A", reward=1)
    monitor.observe(time=4, arm="bot", reward=1)
    monitor.observe(time=5, arm="A", reward=1)
    arms = monitor.report().arms
    assert (arms.name, arms.count.tolist()) == (["B", "A"], [1, 2])
