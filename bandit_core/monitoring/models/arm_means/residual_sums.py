"""RSS₀ of the arm means, accumulated row by row."""

import numpy as np


class ResidualSums:
    """Sums of rewards relative to each arm's first reward, which avoids cancellation."""

    def __init__(self, max_arm_count: int) -> None:
        self._is_observed = np.zeros(max_arm_count, bool)
        self._first_rewards, self._offset_sums, self._square_sums = np.zeros((3, max_arm_count))

    def add_rows(self, arms: np.ndarray, rewards: np.ndarray) -> None:
        new_arm_rows = np.flatnonzero(~self._is_observed[arms])
        new_arms, first_indices = np.unique(arms[new_arm_rows], return_index=True)
        self._first_rewards[new_arms] = rewards[new_arm_rows[first_indices]]
        self._is_observed[new_arms] = True
        offsets = rewards - self._first_rewards[arms]
        np.add.at(self._offset_sums, arms, offsets)
        np.add.at(self._square_sums, arms, offsets**2)

    def compute_rss(self, counts: np.ndarray) -> float:
        """Return RSS₀, given the row count of each observed arm."""
        divisors = np.ones(len(self._square_sums))
        divisors[: len(counts)] = counts
        return max((self._square_sums - self._offset_sums**2 / divisors).sum(), 0)
