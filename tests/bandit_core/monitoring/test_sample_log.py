import numpy as np

from bandit_core.monitoring.sample_log import SampleLog
from tests.support.log_generators import assert_views_equal


def test_sample_grows_with_clock_and_has_leader_after_45_seconds():
    now = [0.0]
    sample = SampleLog(clock=lambda: now[0])
    assert sample.view().report().leader is None
    for now[0] in (0.0137, 3.3, 45):
        assert sample.poll(np.inf).state == "following"
    assert sample.view().report().leader == "Free shipping"
    assert_views_equal(sample.view(), SampleLog(45_500, grows=False).view())
