"""Orthogonal projections of confidence ellipsoids, and their boundary points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dtrsm

from ..frames import Frame

_ANGLES = np.linspace(0, 2 * np.pi, 65)
CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True)
class EllipsoidProjections:
    """Ellipsoids {centre + root u : ‖u‖ ≤ 1} in k dimensions, one per frame.

    Roots are lower triangular, so a leading block is the projection on the first few directions.
    """

    centres: np.ndarray  # frames × k
    roots: np.ndarray  # frames × k × k

    def map_points(self, unit_points: np.ndarray) -> np.ndarray:
        """Map `unit_points` (k × points) onto each projection. The shape is (frames, k, points)."""
        k = len(unit_points)
        return self.centres[:, :k, None] + self.roots[:, :k, :k] @ unit_points

    @property
    def half_widths(self) -> np.ndarray:
        """How far each projection extends from its centre along each direction: ρ ‖x‖_{V⁻¹}."""
        return np.linalg.norm(self.roots, axis=2)

    def compute_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the lowest and highest coordinates of each projection, as frames × k."""
        half_widths = self.half_widths
        return self.centres - half_widths, self.centres + half_widths

    def scale_radii(self, factors: np.ndarray) -> EllipsoidProjections:
        return EllipsoidProjections(self.centres, self.roots * factors[:, None, None])


def project_ellipsoids(frames: Sequence[Frame], directions: np.ndarray) -> EllipsoidProjections:
    """Project each frame's confidence set on the orthonormal columns P of `directions`."""
    # The projection's shape is (PᵀV⁻¹P)⁻¹. PᵀVP would give the slice, which is too small.
    whitened = np.array([_whiten_directions(frame.factor, directions) for frame in frames])
    upper = np.linalg.qr(whitened, mode="r")
    upper *= np.copysign(1, np.diagonal(upper, axis1=1, axis2=2))[:, :, None]
    centres = np.array([frame.estimate for frame in frames]) @ directions
    return EllipsoidProjections(centres, upper.mT).scale_radii(
        np.array([frame.rho for frame in frames])
    )


def _whiten_directions(factor: np.ndarray, directions: np.ndarray) -> np.ndarray:
    if factor.ndim == 1:
        return directions / factor[:, None]
    return dtrsm(1, factor.T, directions, lower=True)  # LAPACK's solver would start BLAS threads


def compute_principal_axes(frame: Frame) -> np.ndarray:
    """Return the directions of the set's axes as columns, the longest first."""
    if frame.factor.ndim == 1:
        return np.eye(len(frame.factor))[:, np.argsort(frame.factor, kind="stable")]
    axes = np.linalg.svd(frame.factor)[2][::-1].T
    dominant_entries = axes[abs(axes).argmax(axis=0), np.arange(len(axes))]
    return axes * np.sign(dominant_entries)  # so that they do not flip from one frame to the next
