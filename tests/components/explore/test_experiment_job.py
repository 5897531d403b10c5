import pytest

from bandit_core import Audit
from components.explore.experiment_job import ExperimentJob


@pytest.mark.parametrize(
    "abandon",
    [ExperimentJob.cancel, ExperimentJob.pause, None],
    ids=["cancel", "pause", "idle timeout"],
)
def test_abandoned_job_stops(abandon):
    job = ExperimentJob(Audit(runs=10**6, rounds=10**7))
    job.idle_timeout_seconds = 600 if abandon else 0.1
    job.keep_alive()
    if abandon:
        abandon(job)
    job._thread.join(30)
    assert not job._thread.is_alive()
    assert job.error is None
