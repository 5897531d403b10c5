"""The compiled loop that adds rows to the sums of arms and pairs. Importing it loads numba."""

from typing import Any

import numpy as np
from numba.core.caching import FunctionCache

from ....numerics.jit import compile_inline, compile_kernel
from .sum_columns import (
    ARM_COUNT,
    COUNT,
    IMBALANCE,
    MAX_ALL_PAIRS_ARM_COUNT,
    NEGATIVE_CUBES,
    OVERLAP,
    POSITIVE_CUBES,
    ROWS_SINCE_SECOND_ARM,
    SQUARES,
    TOTAL,
    WARM_UP_ARM_COUNT,
    WARM_UP_ROW_COUNT,
)

# A smaller |g| is replaced by 0, which is valid because it does not depend on the row's reward.
_MIN_WEIGHT = 2.0**-36
_NEXT, _PREVIOUS = 0, 1


@compile_inline
def _add_deviation(sums: np.ndarray, index: int, xi: float) -> None:
    square = xi * xi
    sums[index, SQUARES] += square
    sums[index, NEGATIVE_CUBES] += square * max(-xi, 0.0)
    sums[index, POSITIVE_CUBES] += square * max(xi, 0.0)


@compile_inline
def _update_pair(
    pair_sums: np.ndarray, arm_sums: np.ndarray, arm: int, other: int, x: float, is_bounded: bool
) -> bool:
    """Add a row of `arm` to its pair with `other`. Return False if its weight is negligible."""
    later, earlier = max(arm, other), min(arm, other)
    pair = np.uint64((later * (later - 1) >> 1) + earlier)
    g = (arm > other) - 0.5 - 0.25 * pair_sums[pair, IMBALANCE]  # 1{later arm} − q
    if abs(g) < _MIN_WEIGHT:
        return False
    pair_sums[pair, TOTAL] += g * x
    pair_sums[pair, OVERLAP] += 0.5 * abs(g)
    pair_sums[pair, IMBALANCE] += g
    if is_bounded:
        a, b = np.uint64(arm), np.uint64(other)  # unsigned indices need no test for wraparound
        total = arm_sums[a, TOTAL] + arm_sums[b, TOTAL]
        centre = (total + 0.5) / (arm_sums[a, COUNT] + arm_sums[b, COUNT] + 1)
        _add_deviation(pair_sums, pair, g * (x - centre))
    else:
        pair_sums[pair, SQUARES] += g * g
    return True


@compile_inline
def _move_to_front(links: np.ndarray, head: int, arm: int, is_new: bool) -> None:
    if not is_new:
        links[links[arm, _PREVIOUS], _NEXT] = links[arm, _NEXT]
        links[links[arm, _NEXT], _PREVIOUS] = links[arm, _PREVIOUS]
    links[arm, _NEXT], links[arm, _PREVIOUS] = links[head, _NEXT], head
    links[links[head, _NEXT], _PREVIOUS] = arm
    links[head, _NEXT] = arm


@compile_kernel
def add_rows(
    arms: np.ndarray,
    rewards: np.ndarray,
    weights: np.ndarray,
    is_bounded: bool,
    segment_indices: np.ndarray,
    reference_arms: np.ndarray,
    links: np.ndarray,
    segment_sums: np.ndarray,
    arm_sums: np.ndarray,
    weighted_sums: np.ndarray,
    pair_sums: np.ndarray,
) -> None:
    """Add rows in order, updating `links` and the four arrays of sums in place.

    Args:
        arms: Each row's arm index.
        rewards: Each row's reward, in the assumption's units.
        weights: Each row's π₀ / π. If empty, `pair_sums` is updated instead of `weighted_sums`.
        is_bounded: False with a stated R.
        segment_indices: Each arm's segment.
        reference_arms: For each segment, distinct arms whose pairs are always tracked, or −1.
        links: A circular list for each segment of its arms, the most recently served first.
            Rows are nodes: one for each arm, and segment s has its head at index −1 − s.
        segment_sums: With the columns of `sum_columns`, as are the remaining arrays.
        arm_sums: One row for each arm.
        weighted_sums: One row for each arm.
        pair_sums: The pair of arms a > b is in row a (a − 1) / 2 + b.
    """
    for row in range(len(arms)):
        arm, x = arms[row], rewards[row]
        segment, is_new = segment_indices[arm], arm_sums[arm, COUNT] == 0
        head = len(links) - 1 - segment
        _move_to_front(links, head, arm, is_new)
        segment_sums[segment, ARM_COUNT] += is_new
        arm_count = segment_sums[segment, ARM_COUNT]
        segment_sums[segment, ROWS_SINCE_SECOND_ARM] += arm_count > 1

        if segment_sums[segment, ROWS_SINCE_SECOND_ARM] <= WARM_UP_ROW_COUNT:
            segment_sums[segment, WARM_UP_ARM_COUNT] = arm_count
        elif len(weights):
            centre = (segment_sums[segment, TOTAL] + 0.5) / (segment_sums[segment, COUNT] + 1)
            weighted_sums[arm, TOTAL] += weights[row] * (x - centre)
            _add_deviation(weighted_sums, arm, weights[row] * (x - centre))
        else:
            tracks_all_pairs = arm_count <= MAX_ALL_PAIRS_ARM_COUNT
            for slot in range(0 if tracks_all_pairs else reference_arms.shape[1]):
                tracks_all_pairs |= reference_arms[segment, slot] == arm
            if tracks_all_pairs:
                # Weights decay with recency, so the first negligible one ends the traversal.
                other = links[arm, _NEXT]
                while other != head and _update_pair(
                    pair_sums, arm_sums, arm, other, x, is_bounded
                ):
                    other = links[np.uint64(other), _NEXT]
            else:
                for slot in range(reference_arms.shape[1]):
                    other = reference_arms[segment, slot]
                    if other >= 0 and arm_sums[other, COUNT]:
                        _update_pair(pair_sums, arm_sums, arm, other, x, is_bounded)

        _add_deviation(arm_sums, arm, x - (arm_sums[arm, TOTAL] + 0.5) / (arm_sums[arm, COUNT] + 1))
        arm_sums[arm, TOTAL] += x
        arm_sums[arm, COUNT] += 1
        segment_sums[segment, TOTAL] += x
        segment_sums[segment, COUNT] += 1


class _LoadOnlyCache(FunctionCache):
    """A disk cache that loads a kernel without first importing numba's compiler extensions.

    That import takes as long as `check` on 3 million rows. `add_rows` calls none of them, and
    after a cache miss the compiler imports them itself.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return self._load_overload(sig, target_context)


if isinstance(add_rows._cache, FunctionCache):  # there is none on a read-only file system
    add_rows._cache = _LoadOnlyCache(add_rows.py_func)
