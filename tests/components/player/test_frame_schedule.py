import numpy as np
import pytest

from components.player import frame_schedule
from components.player.protocol import FrameRequest

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_default_schedule_reaches_round_100000_in_about_60_seconds():
    rounds, durations_ms = frame_schedule.schedule_run_frames(
        FrameRequest(speed=1, seconds=1000), 10**5
    )
    seconds = np.cumsum(durations_ms) / 1000
    assert (durations_ms[:5] >= 400).all()
    assert (np.diff(rounds[seconds < 10]) == 1).all()
    assert (durations_ms[seconds > 10] == frame_schedule.FRAME_MS).all()
    assert 50 < seconds[-1] < 70
