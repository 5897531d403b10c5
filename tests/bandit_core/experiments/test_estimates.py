import numpy as np
import pytest
from scipy import stats

from bandit_core.experiments.estimates import estimate_mean, estimate_proportion
from bandit_core.formatting import format_percent


@pytest.mark.parametrize(("count", "runs"), [(0, 10), (3, 10), (10, 10), (1, 5000)])
def test_proportion_has_exact_binomial_interval(count, runs):
    assert estimate_proportion(count, runs)[1:] == pytest.approx(
        stats.binomtest(count, runs).proportion_ci()
    )


def test_mean_has_student_interval():
    values = np.array([4.0, 5, 7, 9, 6])
    assert estimate_mean(values)[1:] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_percent_is_not_rounded_to_0_or_100():
    assert [format_percent(share) for share in (0, 1e-6, 0.999999, 1)] == [
        "0%",
        "0.0001%",
        "99.9999%",
        "100%",
    ]
