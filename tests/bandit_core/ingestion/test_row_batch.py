import numpy as np
import pandas as pd
import pytest

from bandit_core import InputError, Monitor


@pytest.mark.parametrize("index", [["user_id"], ["user_id", "arm"]])
def test_named_index_levels_are_columns(index):
    users = np.random.default_rng(0).integers(0, 200, 4000)
    table = pd.DataFrame({"user_id": users, "arm": users % 2, "reward": users // 2 % 2})
    monitor = Monitor(reward="reward", arm="arm")
    monitor.extend(table.set_index(index))
    assert ("unit", "user_id") in [(alarm.kind, alarm.column) for alarm in monitor.report().alarms]


@pytest.mark.parametrize("table", [[{"reward": 1}], None, {"reward": 1}, pd.Series({"reward": 1})])
def test_extend_names_the_accepted_types(table):
    with pytest.raises(InputError, match="DataFrame, or a mapping"):
        Monitor(reward="reward").extend(table)
