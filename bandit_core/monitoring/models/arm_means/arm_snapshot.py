"""The snapshot of `ArmMeansModel`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...snapshot import Snapshot
from ..spectrum import Spectrum


def compute_pair_keys(arms: np.ndarray, other_arms: np.ndarray) -> np.ndarray:
    """Return the index of each unordered pair. Adding arms changes no existing index."""
    later, earlier = np.maximum(arms, other_arms), np.minimum(arms, other_arms)
    return later * (later - 1) // 2 + earlier


@dataclass(frozen=True, eq=False)
class TrackedPairs:
    """Pairs of arm indices, by ascending `keys`. Consecutive snapshots share one instance."""

    keys: np.ndarray
    later: np.ndarray
    earlier: np.ndarray

    def find_pairs(self, arms: np.ndarray, other_arms: np.ndarray) -> np.ndarray:
        """Return each pair's index in `keys`, or −1 if it is not tracked or an arm is −1."""
        keys = compute_pair_keys(arms, other_arms)
        indices = np.searchsorted(self.keys, keys)
        is_pair = (arms != other_arms) & (arms >= 0) & (other_arms >= 0)
        return np.where(is_pair & (np.append(self.keys, -1)[indices] == keys), indices, -1)


@dataclass(frozen=True, eq=False)
class ArmMeansSnapshot(Snapshot):
    """The arrays of sums have the columns of `sum_columns`, and the assumption's units."""

    segment_sums: np.ndarray
    arm_sums: np.ndarray
    pairs: TrackedPairs
    comparison_sums: np.ndarray  # by entry of `pairs`; or by arm, with known propensities

    @cached_property
    def spectrum(self) -> Spectrum:
        # G is diagonal. RSS₀ is omitted, because it cancels in the test of m₂.
        return Spectrum.from_eigenvalues(self.counts, self.sums**2 / np.maximum(self.counts, 1), 0)
