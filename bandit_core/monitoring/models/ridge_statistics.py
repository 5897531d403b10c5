"""The statistics of a ridge regression that determine ρ, log det V and Z."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class ViewParameters(NamedTuple):
    """Unlike `ConfidenceParameters`, it allows R = NaN, which must propagate to ρ and Z."""

    lam: float
    delta: float
    m2: float
    noise: float


@dataclass(frozen=True)
class RidgeStatistics:
    estimate: np.ndarray  # θ̂, of shape (d,)
    gain: float  # ℓ = log det V − d log λ
    squared_noise_term: float  # ‖S‖²_{V⁻¹} under the null hypothesis


def compute_squared_noise_term(b: np.ndarray, g: np.ndarray, null_b: np.ndarray | None) -> float:
    """Return ‖S‖²_{V⁻¹} from whitened vectors: `b` = U⁻ᵀ Σ X A, `g` = U⁻ᵀ Σ A, `null_b` = U⁻ᵀGθ₀.

    If `null_b` is None, the null hypothesis is that all rows have the same mean c.
    """
    if null_b is None:  # S = b − c g, at the c that minimizes Z
        null_b = g * (g @ b / (g @ g) if g.any() else 0)
    return float(((b - null_b) ** 2).sum())
