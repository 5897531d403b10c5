import math
import pickle

import numpy as np
import pandas as pd
import pytest

from bandit_core import Follower, InputError, LogSettings, Monitor, read_log
from bandit_core.ingestion.row_errors import BlankRewardError
from tests.support.log_encoders import encode_csv
from tests.support.log_generators import assert_views_equal, create_fed_monitor

COLUMNS = {"reward": "reward", "arm": "arm"}


def generate_event_log(row_count=2500):
    """Return about three rows for each user. One row in ten has an arm other than its user's."""
    random = np.random.default_rng(0)
    users = random.integers(row_count // 3, size=row_count)
    arms = np.array(["A", "B", "C"])[(users + (random.random(row_count) < 0.1)) % 3]
    return pd.DataFrame({"user": users, "arm": arms, "reward": random.integers(4, size=row_count)})


def generate_sorted_log():
    rates = np.repeat([0.1, 0.3], 1500)
    rewards = (np.random.default_rng(0).random(3000) < rates).astype(int)
    return pd.DataFrame({"arm": np.repeat(["old", "new"], 1500), "reward": rewards})


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("aggregate", ["first", "sum", "max"])
def test_units_equal_a_pandas_groupby(aggregate, shuffle):
    log = generate_event_log()
    units = log.groupby("user", sort=False).agg({"arm": "first", "reward": aggregate})
    expected = units[units.arm != "C"].groupby("arm", sort=False).reward.agg(["size", "mean"])
    settings = {"unit": "user", "aggregate": aggregate, "include_arms": "A,B", "shuffle": shuffle}
    monitor = read_log(encode_csv(log), **COLUMNS, **settings)
    report = monitor.report()
    assert report.arms.name == list(expected.index)
    assert list(report.arms.count) == list(expected["size"])
    assert report.arms.mean == pytest.approx(expected["mean"].to_numpy())
    assert report.multi_arm_units == (log.groupby("user").arm.nunique() > 1).sum() > 0
    assert (monitor.rows_read, report.skipped) == (len(log), 0)


def test_selection_is_equal_at_once_in_pieces_and_row_by_row():
    log = generate_event_log()
    log["reward"] = log.reward.where(log.index % 11 > 0)
    settings = LogSettings(
        **COLUMNS, unit="user", include_arms="A,B", blank="skip", range=(0, 3), since=20
    )
    in_pieces, row_by_row = Monitor(settings), Monitor(settings)
    for start in range(0, len(log), 97):
        in_pieces.extend(log[start : start + 97])
    for row in log.to_dict("records"):
        row_by_row.observe(row | {"reward": None if math.isnan(row["reward"]) else row["reward"]})
    expected = read_log(encode_csv(log), settings).view()
    first_rows = log[19:].drop_duplicates("user").query("arm != 'C'")
    assert expected.report().skipped == first_rows.reward.isna().sum()
    assert (
        expected.report(100).skipped
        == first_rows.reward.isna().cumsum()[first_rows.reward.dropna().index[99]]
    )
    for monitor in (in_pieces, row_by_row):
        assert_views_equal(monitor.view(), expected)
        assert monitor.report().multi_arm_units == expected.report().multi_arm_units


@pytest.mark.parametrize(
    "settings",
    [
        {"include_arms": "A,B"},
        {"unit": "user"},
        {"unit": "user", "aggregate": "max"},
        {"shuffle": True},
    ],
)
def test_alarm_names_the_row_of_the_log(settings):
    log = generate_event_log()
    log.loc[1999] = [-1, "A", 9]
    (alarm,) = create_fed_monitor(log, arm="arm", range=(0, 3), **settings).report().alarms
    assert (alarm.kind, alarm.row) == ("range", 2000)


def test_rows_after_an_invalid_row_do_not_register_their_units():
    monitor = Monitor(**COLUMNS, unit="user")
    with pytest.raises(InputError, match="Row 3"):
        monitor.extend({"user": [1, 1, 2, 3], "arm": list("AABB"), "reward": [1, 0, math.inf, 1]})
    with pytest.raises(InputError, match=r"Row 3, column 'user': the unit is blank\. Fill in"):
        monitor.observe(user=" ", arm="A", reward=1)
    monitor.extend({"user": [" 1", "2", "3"], "arm": list("ABB"), "reward": [0, 0, 1]})
    assert list(monitor.report().arms.count) == [1, 2]


def test_event_rows_may_leave_the_arm_or_the_reward_blank():
    log = b"user,arm,reward\nx,A,\ny,B,\nz,B,\nx,,5\ny,,1\nx,,2\n"
    settings = LogSettings(**COLUMNS, unit="user", aggregate="sum")
    with pytest.raises(BlankRewardError, match="Row 1") as raised:
        read_log(log, settings)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
    zeroed, skipped = (read_log(log, settings, blank=rule).report() for rule in ("zero", "skip"))
    assert (list(zeroed.arms.mean), zeroed.multi_arm_units) == ([7, 0.5], 0)
    assert (list(skipped.arms.mean), skipped.skipped) == ([7, 1], 1)


def test_shuffle_decides_a_log_sorted_by_arm_and_keeps_the_control():
    log = generate_sorted_log()
    assert create_fed_monitor(log, arm="arm").report().leader is None
    monitor = read_log(encode_csv(log), **COLUMNS, shuffle=True)
    assert (monitor.report().leader, monitor.report().arms.name) == ("new", ["old", "new"])
    assert_views_equal(create_fed_monitor(log, arm="arm", shuffle=True).view(), monitor.view())


def test_shuffle_mixes_only_rows_of_equal_time_and_after_since():
    log = generate_sorted_log()
    by_day = create_fed_monitor(
        log.assign(day=log.index // 500), arm="arm", time="day", shuffle=True
    )
    assert by_day.view().report(1000).arms.name == ["old"]
    since = create_fed_monitor(log, arm="arm", shuffle=True, since=1001)
    assert list(since.report().arms.count) == [500, 1500]


def test_total_row_is_rejected_under_shuffle():
    with pytest.raises(InputError, match="Row 5: this is the total"):
        read_log(b"arm,reward\nA,1\nB,2\nA,3\nB,4\nTotal,10\n", **COLUMNS, shuffle=True)


@pytest.mark.parametrize("changes", [{"shuffle": True}, {"unit": "user", "aggregate": "sum"}])
def test_rows_after_a_finished_log_are_refused(changes, tmp_path):
    log, settings = generate_event_log(), LogSettings(**COLUMNS, **changes)
    monitor = Monitor(settings)
    with pytest.raises(InputError, match="requires a finished log"):
        monitor.observe(user=1, arm="A", reward=1)
    monitor.extend(log)
    with pytest.raises(InputError, match="after row 2,500"):
        monitor.extend(log)
    path = tmp_path / "log.csv"
    path.write_bytes(encode_csv(log))
    follower = Follower(path, settings)
    assert follower.poll(math.inf).state == "following"
    with path.open("a") as file:
        file.write("1,A,1\n")
    assert "after row 2,500" in str(follower.poll(math.inf).error)
    assert_views_equal(follower.view(), monitor.view())


def test_included_arm_that_never_appears_is_refused():
    with pytest.raises(InputError, match=r"include_arms names 'b', but.*'A', .*'B'") as raised:
        read_log(encode_csv(generate_event_log()), **COLUMNS, include_arms="A,b")
    assert raised.value.value == ("A", "b")
