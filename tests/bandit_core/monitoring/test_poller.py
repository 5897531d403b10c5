import numpy as np

from bandit_core import LogSettings
from bandit_core.monitoring.poller import LogPoller

ARM_SETTINGS = LogSettings(reward="reward", arm="arm")
HEADER = b"arm,reward\n"


def poll_to_end(poller):
    status = poller.poll(np.inf)
    return status.state, poller.view().round


def test_upload_without_final_newline_finishes():
    assert poll_to_end(LogPoller(HEADER + b"A,1\nB,0", ARM_SETTINGS)) == ("finished", 2)
