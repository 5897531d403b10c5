"""The board's input data, common to simulations and logs."""

from dataclasses import dataclass

import numpy as np

from .numerics import confidence


@dataclass(frozen=True, kw_only=True)
class Frame:
    """The confidence set after `round` rounds: V_s, θ̂_s, Z_s and ρ_{s+1}."""

    round: int
    estimate: np.ndarray  # θ̂, shape (d,)
    factor: np.ndarray  # upper triangular U with UᵀU = V; just its diagonal if V is diagonal
    log_det_v: float
    rho: float  # NaN, like tight_radius and log_z, for a log without a stated noise level
    tight_radius: float
    log_z: float
    first_crossing: int | None  # the first round in which Z reached 1/δ

    @property
    def mean_width(self) -> float:
        return float(confidence.compute_mean_width(self.rho, self.log_det_v, len(self.estimate)))


@dataclass(frozen=True, kw_only=True)
class History:
    """A run so far, thinned to a bounded number of rounds, in order."""

    rounds: np.ndarray
    estimates: np.ndarray  # shape (len(rounds), d)
    log_det_v: np.ndarray
    rho: np.ndarray
    mean_width: np.ndarray
    z_rounds: np.ndarray  # the rounds of log_z, which include each interval's extrema
    log_z: np.ndarray


def compute_history_rounds(last_round: int) -> np.ndarray:
    """Return rounds 0 to 100, then rounds 1% to 2.5% apart, up to at least `last_round`."""
    decade = np.r_[100:200:2, 200:500:5, 500:1000:10]
    later_rounds = np.outer(10 ** np.arange(len(str(last_round))), decade)
    rounds = np.append(np.arange(100), later_rounds)
    return rounds[: np.searchsorted(rounds, last_round) + 1]
