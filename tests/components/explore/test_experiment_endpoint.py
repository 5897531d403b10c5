import json
from contextlib import closing

import pytest

from bandit_core import Audit, Comparison, Sweep
from components.explore.experiment_endpoint import ExperimentEndpoint
from components.explore.experiment_job import ExperimentJob


@pytest.mark.parametrize(
    ("experiment", "has_rows"),
    [
        (Audit(runs=50_000), True),
        (Comparison(runs=50_000), False),
        (Sweep(runs=50_000, vary={"lam": [1, 2]}), False),
    ],
    ids=["audit", "comparison", "sweep"],
)
def test_early_cancellation_offers_only_finished_rows(experiment, has_rows):
    with closing(experiment.play()) as done_counts:
        next(filter(None, done_counts))
    job = ExperimentJob(experiment)
    job.cancel()
    *_, message = ExperimentEndpoint(job).handle_payload({"id": 1, "action": "csv"})
    reply = json.loads(message[4 : 4 + int.from_bytes(message[:4], "little")])
    assert reply["view"]["has_rows"] == ("file" in reply) == has_rows
    assert (reply["view"]["link_placeholder"] == "No run crossed") == has_rows
    assert "refresh_ms" not in reply
