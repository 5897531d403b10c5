"""Thompson sampling that learns from every row, compiled so that simulations are cheap."""

import numpy as np
from numba import njit


@njit(cache=True)
def select_arms(
    rewards: np.ndarray, scheduled_arms: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Return the arm of each row: its entry of `scheduled_arms`, or a sampled arm if that is −1.

    `rewards`, of shape (row_count, arm_count), holds the reward that each arm would give. Each
    posterior is Gaussian, with the mean square of all rewards so far as the variance of a row.
    """
    arms, arm_count = scheduled_arms.copy(), rewards.shape[1]
    counts, sums, square_sum = np.full(arm_count, 1e-3), np.zeros(arm_count), 1.0
    for row in range(len(arms)):
        max_sample = -np.inf
        for arm in range(arm_count if scheduled_arms[row] < 0 else 0):
            deviation = np.sqrt(square_sum / (row + 1) / counts[arm])
            sample = sums[arm] / counts[arm] + deviation * random.standard_normal()
            if sample > max_sample:
                arms[row], max_sample = arm, sample
        reward = rewards[row, arms[row]]
        counts[arms[row]] += 1
        sums[arms[row]] += reward
        square_sum += reward * reward
    return arms
