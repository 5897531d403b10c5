"""The sums that policy values need. They are independent of the reward model."""

from dataclasses import dataclass

import numpy as np

from ..assumption import RewardAssumption
from ..models.arm_means.sum_columns import TOTAL, WARM_UP_ROW_COUNT

SUM_COUNT = TOTAL + 1  # v, k⁻, k⁺ and Σ ξ, in the order of `sum_columns`


@dataclass(frozen=True, eq=False)
class PolicySums:
    """Sums in the assumption's units. Arms are indexed by name, so segments share them."""

    row_count: int  # n, the rows after the warm-up
    centre_sum: float  # Σ m over those rows
    logged_sums: np.ndarray  # with g = 1; shape (SUM_COUNT,)
    arm_sums: np.ndarray  # with g = π₀ 1{a} / π; shape (name_count, SUM_COUNT)
    weight_sums: np.ndarray  # Σ g over all rows; shape (name_count,)


class PolicyAccumulator:
    """Adds rows strictly in order, so that even the rounding does not depend on the batches."""

    def __init__(self, assumption: RewardAssumption) -> None:
        self._assumption = assumption
        self._round, self._reward_sum, self._centre_sum = 0, 0.0, 0.0
        self._warm_up_end: int | None = None
        self._logged_sums, self._arm_sums = np.zeros(SUM_COUNT), np.zeros((SUM_COUNT, 0))
        self._weight_sums = np.zeros(0)

    def add_rows(self, name_indices: np.ndarray, rewards: np.ndarray, weights: np.ndarray) -> None:
        """Add at least one row. `weights` are the rows' π₀ / π."""
        if (added_count := name_indices.max() + 1 - len(self._weight_sums)) > 0:
            self._weight_sums = np.pad(self._weight_sums, (0, added_count))
            self._arm_sums = np.pad(self._arm_sums, ((0, 0), (0, added_count)))
        if self._warm_up_end is None and name_indices.any():
            self._warm_up_end = self._round + int(np.argmax(name_indices > 0)) + WARM_UP_ROW_COUNT
        np.add.at(self._weight_sums, name_indices, weights)

        x = (rewards - self._assumption.low) / self._assumption.unit
        reward_sums = _accumulate_from(self._reward_sum, x)
        centres = (reward_sums[:-1] + 0.5) / (self._round + 1 + np.arange(len(x)))
        start = len(x) if self._warm_up_end is None else max(self._warm_up_end - self._round, 0)
        self._round, self._reward_sum = self._round + len(x), reward_sums[-1]

        deviations = (x - centres)[start:]
        self._centre_sum = _accumulate_from(self._centre_sum, centres[start:])[-1]
        for column, terms in enumerate(_compute_terms(deviations)):
            self._logged_sums[column] = _accumulate_from(self._logged_sums[column], terms)[-1]
        with np.errstate(all="ignore"):  # without π₀, the weights have no bound
            for column, terms in enumerate(_compute_terms(weights[start:] * deviations)):
                np.add.at(self._arm_sums[column], name_indices[start:], terms)

    def copy_sums(self) -> PolicySums:
        return PolicySums(
            row_count=max(self._round - (self._warm_up_end or self._round), 0),
            centre_sum=float(self._centre_sum),
            logged_sums=self._logged_sums.copy(),
            arm_sums=self._arm_sums.T.copy(),
            weight_sums=self._weight_sums.copy(),
        )


def _accumulate_from(initial: float, values: np.ndarray) -> np.ndarray:
    return np.concatenate([[initial], values]).cumsum()


def _compute_terms(xi: np.ndarray) -> tuple[np.ndarray, ...]:
    squares = xi * xi
    return squares, squares * np.maximum(-xi, 0), squares * np.maximum(xi, 0), xi
