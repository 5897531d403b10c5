from itertools import pairwise

import numpy as np
import pytest

from bandit_core import Monitor
from bandit_core.ingestion.row_errors import InvalidRowError
from tests.support.log_generators import assert_views_equal, create_fed_monitor, generate_shop_log

SETTINGS_VARIANTS = [
    {"arm": "arm"},
    {"arm": "arm", "by": "country", "noise": 0.25},
    {"arm": "arm", "features": "country,price", "since": 40},
    {"features": "price", "categories": "arm", "range": (0, 1)},
]


@pytest.mark.parametrize("settings", SETTINGS_VARIANTS)
def test_single_batch_split_batches_and_observe_agree(settings):
    log = generate_shop_log()
    log["reward"] = log.reward.mask(log.index % 97 == 5)
    settings = {"reward": "reward", "blank": "skip", **settings}
    single_batch, split_batches, observed = (
        create_fed_monitor(log, **settings),
        Monitor(**settings),
        Monitor(**settings),
    )
    split_indices = [0, *sorted(np.random.default_rng(0).integers(len(log), size=30)), len(log)]
    for start, stop in pairwise(split_indices):
        split_batches.extend(log[start:stop])
        split_batches.view().history(), split_batches.report()  # views have no side effects
    for row in log.astype(object).where(log.notna(), None).to_dict("records"):
        observed.observe(row)
    assert single_batch.report().alarms
    assert_views_equal(single_batch.view(), split_batches.view())
    assert_views_equal(single_batch.view(), observed.view())


@pytest.mark.parametrize(
    "invalid_value", [np.nan, np.inf, 1e101, 10**400, "n/a"], ids=lambda x: str(x)[:6]
)
def test_invalid_observation_leaves_state_unchanged(invalid_value):
    monitor = Monitor(reward="reward", arm="arm", features="x", noise=1)
    monitor.observe(arm="A", x=1, reward=1)
    for arm in "AB":
        with pytest.raises(InvalidRowError, match="Row 2, column 'x'"):
            monitor.observe(arm=arm, x=invalid_value, reward=1)
    monitor.observe(arm="A", x=2, reward=3)
    assert monitor.report().arms.mean.tolist() == [2]


def test_first_invalid_row_is_reported_across_columns():
    monitor = Monitor(reward="reward", arm="arm")
    with pytest.raises(InvalidRowError, match="Row 3, column 'arm': the arm is blank"):
        monitor.extend({"arm": ["A", "B", " ", "C"], "reward": [1, 0, 1, "x"]})
    assert monitor.view().columns == ["A", "B"]
