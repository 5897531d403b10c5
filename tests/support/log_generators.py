"""Logs for tests, and helpers that feed them to a monitor and compare the results."""

import numpy as np
import pandas as pd
import pytest

from bandit_core import Monitor


def create_fed_monitor(table, **settings):
    """Return a monitor that has processed `table`. The reward column defaults to "reward"."""
    monitor = Monitor(**{"reward": "reward"} | settings)
    monitor.extend(table)
    return monitor


def generate_shop_log(row_count=3000):
    """Return a log whose second half adds an arm and three countries, and raises arm B's rate."""
    random, is_late = np.random.default_rng(1), np.arange(row_count) >= row_count // 2
    arm = random.choice(["A", "B", "007"], row_count)
    arm = np.where(is_late & (random.random(row_count) < 0.2), "Crème", arm)
    country = np.where(is_late, random.choice(["NA", "FR", "None"], row_count), "DE")
    return pd.DataFrame(
        {
            "time": pd.date_range("2025-01-09", periods=row_count, freq="47min"),
            "arm": arm,
            "country": country,
            "price": random.normal(5, 2, row_count).round(2),
            "reward": (random.random(row_count) < 0.1 + 0.8 * is_late * (arm == "B")).astype(int),
        }
    )


def assert_views_equal(actual, expected):
    """Assert that two `LogView`s have equal results, at the latest round and at earlier ones."""
    assert actual.columns == expected.columns
    # A followed log also has snapshots of some recent rounds.
    common_rounds = min(actual.rounds, expected.rounds, key=len)
    assert set(common_rounds) <= set(actual.rounds) & set(expected.rounds)
    assert actual.round == expected.round
    for round in [*common_rounds[::97], actual.round]:
        _assert_reports_equal(actual.report(round), expected.report(round))
    assert list(actual.compute_summary()) == list(expected.compute_summary())
    for name, value in actual.compute_summary().items():
        assert value == pytest.approx(expected.compute_summary()[name], rel=1e-9, nan_ok=True)


def _assert_reports_equal(actual, expected):
    assert actual.verdict == expected.verdict
    assert (actual.segments, actual.skipped) == (expected.segments, expected.skipped)
    assert [(alarm.kind, alarm.row, alarm.message) for alarm in actual.alarms] == [
        (alarm.kind, alarm.row, alarm.message) for alarm in expected.alarms
    ]
    column_pairs = zip(vars(actual.table).values(), vars(expected.table).values(), strict=True)
    for actual_column, expected_column in column_pairs:
        if np.asarray(actual_column).dtype == float:
            np.testing.assert_allclose(actual_column, expected_column, rtol=1e-9, atol=1e-12)
        else:
            assert list(actual_column) == list(expected_column)
