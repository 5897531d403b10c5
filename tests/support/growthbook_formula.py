"""GrowthBook's sequential interval for two arms, as a baseline for comparisons.

It is the asymptotic confidence sequence of Waudby-Smith et al. (arXiv 2103.06476), with
GrowthBook's default tuning. The tests compare it with values from gbstats 0.8.0.
"""

import numpy as np

_TUNING_ROW_COUNT = 5000


def compute_growthbook_intervals(
    arms: np.ndarray,
    rewards: np.ndarray,
    arm: int,
    baseline: int,
    row_counts: np.ndarray,
    is_relative: bool = True,
    alpha: float = 0.05,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the limits for `arm` against `baseline`, after each of `row_counts` rows.

    They are of the lift, as in GrowthBook by default, or else of the difference.
    """
    statistics = []
    with np.errstate(all="ignore"):  # the limits are NaN until each arm has two rows
        for selected_arm in (arm, baseline):
            rows = np.flatnonzero(arms == selected_arm)
            count, values = np.searchsorted(rows, row_counts), np.append(0, rewards[rows])
            mean, mean_square = values.cumsum()[count] / count, (values**2).cumsum()[count] / count
            statistics.append((count, mean, (mean_square - mean**2) / (count - 1)))
        counts, means, variances = np.stack(statistics, axis=1)
        total_count, difference, variance = counts.sum(0), means[0] - means[1], variances.sum(0)
        if is_relative:  # the delta method
            difference = difference / means[1]
            variance = (variances[0] + variances[1] * (means[0] / means[1]) ** 2) / means[1] ** 2
        # With t = N ρ², the half-width is √(2 variance (1 + 1/t) log(√(1 + t) / α)).
        t = total_count * (np.log1p(-2 * np.log(alpha)) - 2 * np.log(alpha)) / _TUNING_ROW_COUNT
        half_width = np.sqrt(2 * variance * (1 + 1 / t) * np.log(np.sqrt(1 + t) / alpha))
    return difference - half_width, difference + half_width
