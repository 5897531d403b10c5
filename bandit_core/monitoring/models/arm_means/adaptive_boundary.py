"""A time-uniform boundary for a weighted sum of rewards. It adapts to their variance.

docs/validity.md defines ξ, v, k and B. The rewards are in the units of a `RewardAssumption`.
"""

import numpy as np

_TILTS = np.append(2.0 ** np.arange(-12, 0), [3 / 4, 7 / 8])[:, None]
_LOG_WEIGHTS = np.log(np.repeat([1 / 4, 1, 2, 1], [4, 3, 5, 2]) / 16)[:, None]
_CUBE_COEFFICIENTS = -np.log1p(-_TILTS) - _TILTS - _TILTS**2 / 2
_NEWTON_STEP_COUNT = 5


def compute_boundary(
    square_sums: np.ndarray, cube_sums: np.ndarray, log_alphas: np.ndarray | float
) -> np.ndarray:
    """Return B(k, α), for v = `square_sums` and k = `cube_sums`. The arguments are broadcast.

    With a stated R, pass v = Σ g² and k = 0.
    """
    v, k, log_alpha = np.broadcast_arrays(square_sums, cube_sums, log_alphas)
    # Solve Σ exp(τ u − offset) = 1, where offset = P(τ, k) + log(2/α) − log w.
    offsets = _TILTS**2 / 2 * v.ravel() + _CUBE_COEFFICIENTS * k.ravel()
    offsets += np.log(2) - log_alpha.ravel() - _LOG_WEIGHTS
    # The log of the sum is convex, so Newton's method from above never undershoots.
    u = (offsets / _TILTS).min(axis=0)
    for _ in range(_NEWTON_STEP_COUNT):
        terms = np.exp(np.maximum(_TILTS * u - offsets, -100))  # avoids slow subnormal numbers
        total = terms.sum(axis=0)
        u -= np.log(total) * total / (terms * _TILTS).sum(axis=0)
    return u.reshape(v.shape)
