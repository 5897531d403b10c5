"""Seeded simulations under adaptive allocation. docs/validity.md has the same, with more runs."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support import log_environments as environments
from tests.support.growthbook_formula import compute_growthbook_intervals
from tests.support.log_environments import (
    find_alarm_row,
    find_first_leader,
    get_final_leaders,
    has_interval_miss,
)

RUN_COUNT, LARGE_DELTA = 60, 0.5


# The intervals are conservative, so the guarantee (30 misses in 60 runs) would also pass intervals
# that are much too narrow. Each limit is slightly above the count for these seeds (0, 7, 0, 4 and
# 0), and below the count for intervals that are 10% narrower (16, 14, 16, 7 and 4). Differences
# are missed in at most 3 runs, and in up to 12 if their intervals are 20% narrower.
@pytest.mark.parametrize(
    ("environment", "max_miss_count"),
    [
        pytest.param(environments.RARE_CLICKS, 3, id="rare_clicks"),
        pytest.param(environments.UNEQUAL_CLICKS, 9, id="unequal_clicks"),
        pytest.param(environments.SPARSE_REVENUE, 2, id="sparse_revenue"),
        pytest.param(environments.GAUSSIAN_ARMS, 5, id="gaussian_arms"),
        pytest.param(environments.LINEAR_FEATURE, 2, id="linear_feature"),
    ],
)
def test_stationary_error_counts_are_within_calibrated_limits(environment, max_miss_count):
    settings = environment.settings | {"delta": LARGE_DELTA}
    environment = replace(environment, row_count=4000, settings=settings)
    miss_count = difference_miss_count = wrong_standing_count = alarm_count = 0
    for view in map(environment.simulate_view, range(RUN_COUNT)):
        miss_count += has_interval_miss(environment, view)
        difference_miss_count += environments.has_difference_miss(environment, view)
        wrong_standing_count += environments.has_wrong_standing(environment, view)
        alarm_count += bool(view.report().alarms)
    assert miss_count <= max_miss_count
    assert max(difference_miss_count, wrong_standing_count) <= 5
    assert alarm_count <= 2


def test_understated_noise_causes_interval_misses():
    environment = replace(
        environments.GAUSSIAN_ARMS,
        settings={"noise": 0.4},
        sample_rewards=environments.create_gaussian_sampler(1, 1, 1),
        row_count=500,
    )
    views = map(environment.simulate_view, range(10))
    assert sum(has_interval_miss(environment, view) for view in views) > 5


@pytest.mark.parametrize(
    ("is_relative", "expected"),
    [
        (False, [0.0328920522, 0.1399941737, 0.3612651924, 0.2602001822]),
        (True, [-0.2389982167, 0.5478498887, 2.1780706385, 1.4546790671]),
    ],
)
def test_growthbook_formula_matches_gbstats(is_relative, expected):
    t = np.arange(1, 6001)
    arms = t**2 % 7 >= 2
    rewards = np.where(arms, t % 5 == 1, t % 10 == 0) * (1 + t % 3)
    low, high = compute_growthbook_intervals(
        arms, rewards, 1, 0, np.array([1000, 6000]), is_relative
    )
    assert [*low, *high] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["Ramp", "Handover", "Daily", "Weekly"])
def test_common_change_gives_no_leader(name):
    environment = environments.EQUAL_ARM_ENVIRONMENTS[name]
    for log in map(environment.generate_log, range(5)):
        view = environment.create_view(log)
        low, _ = compute_growthbook_intervals(
            log["arm"], log["reward"], 1, 0, view.rounds[-1:], False
        )
        assert low > 0  # the arms' means do differ, through time alone
        assert find_first_leader(view) == (np.inf, None)


def test_split_finds_better_arm_of_stated_shares():
    environment = environments.UNEQUAL_ARM_ENVIRONMENTS["5% against 6%, `--split`"]
    rounds, leaders = zip(
        *(find_first_leader(environment.simulate_view(seed)) for seed in range(9)), strict=True
    )
    assert set(leaders) == {"1"}
    assert np.median(rounds) < 35_000


@pytest.mark.parametrize("seed", range(4))
def test_best_arm_leads_after_temporary_lift(seed):
    report = environments.WEEKEND_LIFT.simulate_view(seed).report()
    assert ([alarm.kind for alarm in report.alarms], report.leader) == (["drift"], "2")


@pytest.mark.parametrize("seed", range(4))
def test_by_finds_leader_of_each_segment(seed):
    for environment, expected in (
        (environments.CONFOUNDED_ROUTING, {None: "0"}),  # without `by`, the worse arm leads
        (environments.CONFOUNDED_ROUTING_BY_SEGMENT, {"0": "1", "1": "1"}),
        (environments.OPPOSITE_SEGMENTS, {"0": "0", "1": "1"}),
    ):
        assert get_final_leaders(environment.simulate_view(seed)) == expected


@pytest.mark.parametrize("name", environments.FAULT_CASES)
def test_alarm_fires_only_after_fault_row(name):
    environment, kind, fault_row = environments.FAULT_CASES[name]
    for view in map(environment.simulate_view, range(5)):
        assert find_alarm_row(view, kind) > fault_row
