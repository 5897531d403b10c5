"""Intervals for arms' mean rewards that hold at all rounds, even if the means change.

An arm with n rewards that sum to y has the interval {p : E(p) < threshold}, where
E(p) = mean over the tilts τ of exp(τ y − n ψ(τ, p)).
"""

import numpy as np

from ...assumption import RewardAssumption
from ..union_bound import compute_union_penalty

TILTS = np.outer([1, -1], 2.0 ** np.arange(-10, 4)).ravel()
_TILTS_EXPM1 = np.expm1(TILTS)
_NEWTON_STEP_COUNT = 7
_RANKING_LOG_THRESHOLD = np.log(1 / 0.05)
_ARM_CHUNK_SIZE = 1024  # keeps the arrays in the CPU cache


def compute_arm_thresholds(arm_count: int, delta: float) -> np.ndarray:
    """Return log(i (i + 1) / δ) for each arm i, so that the miss probabilities sum to at most δ."""
    return compute_union_penalty(np.arange(arm_count)) - np.log(delta)


def compute_scaled_means(
    counts: np.ndarray, sums: np.ndarray, assumption: RewardAssumption
) -> np.ndarray:
    """Return mean rewards in the assumption's units. Where `counts` is 0 they are arbitrary."""
    means = (sums / np.maximum(counts, 1) - assumption.low) / assumption.unit
    return means.clip(0, 1) if assumption.is_bounded else means


def compute_log_e_values(
    counts: np.ndarray | int, means: np.ndarray, p: np.ndarray | float, is_bounded: bool = True
) -> np.ndarray:
    """Return log E(`p`) for each of `means`, a 1-D array in the assumption's units."""
    tilts = TILTS[:, None]
    psi = np.log1p(_TILTS_EXPM1[:, None] * p) if is_bounded else tilts * p + tilts**2 / 2
    terms = counts * (tilts * means - psi)
    max_terms = terms.max(axis=0)
    return max_terms + np.log(np.exp(np.maximum(terms - max_terms, -100)).mean(axis=0))


def compute_ranking_scores(
    counts: np.ndarray, sums: np.ndarray, assumption: RewardAssumption, minimize: bool
) -> np.ndarray:
    """Return approximate lower limits, mirrored if `minimize`, at a level that is independent of δ.

    Only their order is meaningful. Every entry of `counts` must be positive.
    """
    means = compute_scaled_means(counts, sums, assumption)
    means = 1 - means if minimize else means
    log_threshold = np.full(len(counts), _RANKING_LOG_THRESHOLD)
    limits = _solve_lower_limit(counts, means, log_threshold, assumption.is_bounded, step_count=0)
    return limits + 1e-9 * means  # the mean orders arms whose limits are 0


def compute_mean_intervals(
    counts: np.ndarray, sums: np.ndarray, log_thresholds: np.ndarray, assumption: RewardAssumption
) -> tuple[np.ndarray, np.ndarray]:
    """Return the lower and upper limits in the reward's units, each with the shape of `counts`."""
    shape = counts.shape
    means = compute_scaled_means(counts, sums, assumption).ravel()
    counts, log_thresholds = counts.ravel(), np.broadcast_to(log_thresholds, shape).ravel()
    limits = np.empty((2, len(counts)))
    limits.T[:] = (0, 1) if assumption.is_bounded else (-np.inf, np.inf)
    observed_indices = np.flatnonzero(counts)
    for start in range(0, len(observed_indices), _ARM_CHUNK_SIZE):
        chunk = observed_indices[start : start + _ARM_CHUNK_SIZE]
        n, mean, log_threshold = counts[chunk].astype(float), means[chunk], log_thresholds[chunk]
        if assumption.is_bounded:  # the tilts are symmetric, so upper(mean) = 1 − lower(1 − mean)
            lower_limits = _solve_lower_limit(
                np.tile(n, 2), np.append(mean, 1 - mean), np.tile(log_threshold, 2), True
            )
            limits[:, chunk] = lower_limits[: len(n)], 1 - lower_limits[len(n) :]
        else:
            lower_offset = _solve_lower_limit(n, np.zeros_like(mean), log_threshold, False)
            limits[:, chunk] = mean + lower_offset, mean - lower_offset
    low, high = assumption.low + assumption.unit * limits
    return low.reshape(shape), high.reshape(shape)


def _solve_lower_limit(
    n: np.ndarray,
    mean: np.ndarray,
    log_threshold: np.ndarray,
    is_bounded: bool,
    step_count: int = _NEWTON_STEP_COUNT,
) -> np.ndarray:
    """Solve log E(p) = `log_threshold` for p < `mean`, by Newton's method from below.

    log E is convex, so no step overshoots: stopping early could only widen the interval.
    """
    tilts, tilts_expm1 = TILTS[:, None], _TILTS_EXPM1[:, None]
    positive_tilts = slice(len(TILTS) // 2)
    # The value of ψ(τ, p) at which one term of E(p) alone equals the threshold.
    target = tilts * mean - (log_threshold + np.log(len(TILTS))) / n
    if is_bounded:  # ψ = log(1 − p + p e^τ)
        p = (np.expm1(target[positive_tilts]) / tilts_expm1[positive_tilts]).max(axis=0).clip(0)
    else:  # ψ = τ p + τ²/2
        p = (target[positive_tilts] / tilts[positive_tilts] - tilts[positive_tilts] / 2).max(axis=0)
    for _ in range(step_count):
        if is_bounded:
            mgf_minus_one = tilts_expm1 * p
            psi, slope = np.log1p(mgf_minus_one), tilts_expm1 / (1 + mgf_minus_one)
        else:
            psi, slope = tilts * p + tilts**2 / 2, tilts
        terms = np.exp(np.maximum(n * (target - psi), -100))  # avoids slow subnormal numbers
        total = terms.sum(axis=0)  # E(p) / threshold
        negative_derivative = n * (terms * slope).sum(axis=0) / total
        p = p + np.divide(np.log(total), negative_derivative, out=np.zeros_like(p), where=total > 1)
    return p
