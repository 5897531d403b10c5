"""The snapshot of the linear model, and the statistics that it determines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from ...design_layout import BlockSizes
from ...snapshot import Snapshot
from ..ridge_statistics import RidgeStatistics, compute_squared_noise_term
from .triangular_factor import TriangularFactor


@dataclass(frozen=True, eq=False)
class LinearSnapshot(Snapshot):
    factor: TriangularFactor

    def compute_ridge_statistics(
        self, sizes: BlockSizes, lam: float, theta0: np.ndarray | None
    ) -> tuple[RidgeStatistics, np.ndarray]:
        """Return the ridge statistics, and the upper triangular U with V = UᵀU."""
        table = self.factor.compute_ridge_table(lam, sizes)
        return solve_ridge_blocks([table], lam, theta0), table[:, :-2]


def solve_ridge_blocks(
    tables: Sequence[np.ndarray], lam: float, theta0: np.ndarray | None
) -> RidgeStatistics:
    """Return the statistics of a block diagonal V, from the equally sized blocks' ridge tables."""
    factors = [table[:, :-2] for table in tables]
    b, g = np.concatenate([table[:, -2:] for table in tables]).T.copy()
    estimate = np.concatenate(
        [solve_triangular(table[:, :-2], table[:, -2], check_finite=False) for table in tables]
    )
    diagonal = np.concatenate([factor.diagonal() for factor in factors])
    gain = float(max(2 * np.log(diagonal / np.sqrt(lam)).sum(), 0))
    null_b = None
    if theta0 is not None:  # U⁻ᵀ G θ₀ = U θ₀ − λ U⁻ᵀ θ₀
        null_b = np.concatenate(
            [
                factor @ block - lam * solve_triangular(factor, block, "T", check_finite=False)
                for factor, block in zip(factors, np.split(theta0, len(tables)), strict=True)
            ]
        )
    return RidgeStatistics(estimate, gain, compute_squared_noise_term(b, g, null_b))
