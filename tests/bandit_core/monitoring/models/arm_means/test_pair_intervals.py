"""Intervals for differences, against reference values and a row-by-row implementation."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import logsumexp

from bandit_core import Monitor
from bandit_core.monitoring.assumption import ZERO_OR_ONE
from bandit_core.monitoring.models.arm_means.adaptive_boundary import compute_boundary
from bandit_core.monitoring.models.arm_means.mean_intervals import compute_mean_intervals
from tests.support.log_generators import assert_views_equal, create_fed_monitor, generate_shop_log

approx = pytest.approx
TILTS = np.array([2.0**power for power in range(-12, 0)] + [3 / 4, 7 / 8])
WEIGHTS = np.array([0.25] * 4 + [1] * 3 + [2] * 5 + [1] * 2) / 16


def solve_boundary(v, k, alpha):
    penalties = TILTS**2 * v / 2 + (-np.log(1 - TILTS) - TILTS - TILTS**2 / 2) * k
    return brentq(lambda u: logsumexp(TILTS * u - penalties, b=WEIGHTS) - np.log(2 / alpha), 0, 1e9)


def solve_boundaries(xi, alpha):
    xi = np.array(xi)
    return [solve_boundary(xi @ xi, ((sign * xi).clip(0) ** 3).sum(), alpha) for sign in (-1, 1)]


def test_boundary_matches_reference_values():
    v, cubes = 0.25 + 0.0625 + 1 + 0.125**2, np.array([1 + 0.25**3, 0.5**3 + 0.125**3])
    assert compute_boundary(v, cubes, np.log(0.05)) == approx(
        [8.0959546729, 7.4502049281], abs=1e-9
    )


@pytest.mark.parametrize("alpha", [0.9, 0.01, 1e-12])
def test_boundary_converges_at_every_scale(alpha):
    squares = np.append(0, np.logspace(-2, 10, 60))
    expected = [solve_boundary(v, v / 3, alpha) for v in squares]
    assert compute_boundary(squares, squares / 3, np.log(alpha)) == approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        (None, (0.1000267304, 0.0676803669, 0.1325407736)),
        ("A=3,B=4", (0.1001230151, 0.0687125863, 0.1315905285)),
    ],
)
def test_difference_matches_reference_values(split, expected):
    t = np.arange(1, 6001)
    is_a = t**2 % 7 < 2
    log = {"arm": np.where(is_a, "A", "B"), "reward": np.where(is_a, t % 10 == 0, t % 5 == 1)}
    report = create_fed_monitor(log, arm="arm", split=split).report()
    table, arms = report.comparisons, report.arms
    assert (table.difference[0], table.low[0], table.high[0]) == approx(expected, abs=1e-9)
    lifts = np.divide(expected, [arms.mean[0], arms.high[0], arms.low[0]])
    assert (table.lift[0], table.lift_low[0], table.lift_high[0]) == approx(lifts)


def compute_reference_limits(log, arm, baseline, arm_limits, delta, is_bounded):
    """Return the limits of `arm` minus `baseline`, for one segment's rescaled rewards."""
    first_rows = log.reset_index(drop=True).drop_duplicates("arm").arm
    warm_up_end = first_rows.index[1] + 20
    k = (first_rows.index < warm_up_end).sum()
    i = max(map(list(first_rows).index, (arm, baseline))) + 1
    alpha = delta * (0.9 / (k * (k - 1) / 2) if i <= k else 0.1 / (i * (i - 1) ** 2))
    q, total, count, rows = 0.5, 0.5, 1, []
    for index, (name, x) in enumerate(zip(log.arm, log.reward, strict=True)):
        if name in (arm, baseline):
            if index >= max(warm_up_end, first_rows.index[i - 1]):
                rows.append(((name == arm) - q, x, total / count))
                q += rows[-1][0] / 4
            total, count = total + x, count + 1
    g, x, m = np.array(rows).T
    below, above = (
        solve_boundaries(g * (x - m), alpha)
        if is_bounded
        else [solve_boundary(g @ g, 0, alpha)] * 2
    )
    c = g.sum() * (arm_limits[arm] + arm_limits[baseline]) / 2
    return np.array([g @ x - below - c.max(), g @ x + above - c.min()]) / (abs(g).sum() / 2)


@pytest.mark.parametrize(
    ("settings", "offset", "unit"), [({"range": (-10, 20)}, -10, 30), ({"noise": 3}, 0, 3)]
)
def test_segments_and_late_arms_match_reference_implementation(settings, offset, unit):
    random, rows = np.random.default_rng(0), np.arange(4000)
    log = pd.DataFrame(
        {
            "arm": random.integers(np.where(rows < 900, 3, 5)),
            "reward": random.random(4000) ** 3,
            "site": rows % 2,
        }
    ).astype({"arm": str})
    scaled_log = log.assign(reward=offset + unit * log.reward)
    report = create_fed_monitor(scaled_log, arm="arm", by="site", control="1", **settings).report()
    assert len(report.comparisons) == 8
    for row in report.comparisons.records():
        arm_limits = {
            arm["name"]: (np.array([arm["low"], arm["high"]]) - offset) / unit
            for arm in report.arms.records()
            if arm["segment"] == row["segment"]
        }
        s = int(row["segment"]) + 1
        expected = compute_reference_limits(
            log[log.site == s - 1],
            row["arm"],
            "1",
            arm_limits,
            0.05 / (s * (s + 1)),
            "range" in settings,
        )
        assert (row["low"], row["high"]) == approx(unit * expected, rel=1e-7)


def test_stated_range_intersects_two_intervals():
    rewards = np.random.default_rng(0).random(5000) / 50
    arms = (
        create_fed_monitor({"arm": ["A"] * 5000, "reward": rewards}, arm="arm", range=(0, 1))
        .report()
        .arms
    )
    centres = (rewards.cumsum() - rewards + 0.5) / np.arange(1, 5001)
    below, above = np.array(solve_boundaries(rewards - centres, 0.05 / 4)) / 5000
    low, high = compute_mean_intervals(
        arms.count, rewards.sum(keepdims=True), np.log(80), ZERO_OR_ONE
    )
    assert (arms.low[0], arms.high[0]) == approx((rewards.mean() - below, rewards.mean() + above))
    assert arms.high[0] - arms.low[0] < (high[0] - low[0]) / 2


@pytest.mark.parametrize("settings", [{}, {"control": "Crème", "noise": 1}, {"by": "country"}])
def test_series_equal_reports(settings):
    view = create_fed_monitor(generate_shop_log(), arm="arm", **settings).view(delta=0.2)
    arms = np.flatnonzero(view.baselines != np.arange(len(view.arms)))
    differences, lifts = view.compute_differences(arms), view.compute_lifts(arms)
    assert np.isnan(view.compute_differences(view.baselines[:1]).low).all()
    for index in (-20, -1):
        table = view.report(view.rounds[index]).comparisons
        actual = [differences.centre, differences.low, differences.high, lifts.centre, lifts.low]
        expected = [table.difference, table.low, table.high, table.lift, table.lift_low]
        assert np.array(actual)[:, index] == approx(np.array(expected), nan_ok=True)


@pytest.mark.parametrize("minimize", [False, True])
def test_many_arms_track_control_and_best_arms_however_batched(minimize):
    random, rows = np.random.default_rng(0), np.arange(30_000)
    arms = random.integers(np.minimum(10 + rows // 40, 90))
    arms[random.random(len(rows)) < 0.2] = 7
    rewards = (random.random(len(rows)) < np.where(arms == 7, 0.95, 0.05)) != minimize
    log = pd.DataFrame({"arm": arms, "reward": rewards})
    settings = {"reward": "reward", "arm": "arm", "control": "80", "minimize": minimize}
    view, monitor = create_fed_monitor(log, **settings).view(), Monitor(**settings)
    for start in range(0, len(log), 777):
        monitor.extend(log[start : start + 777])
    assert_views_equal(monitor.view(), view)
    report = view.report()
    np.testing.assert_array_equal(monitor.report().comparisons.low, report.comparisons.low)
    assert (report.leader, len(report.comparisons)) == ("7", 89)
    assert len(view.get_snapshot(None).pairs.keys) <= 3 * 89


@pytest.mark.parametrize("arm_count", [64, 1000])
def test_snapshot_memory_is_bounded(arm_count):
    random = np.random.default_rng(0)
    log = {
        "arm": random.integers(arm_count, size=100_000),
        "reward": random.integers(2, size=100_000),
    }
    state = create_fed_monitor(log, arm="arm").create_state()
    assert sum(item.comparison_sums.nbytes for item in state.snapshots + state.checkpoints) < 25e6
