from dataclasses import replace

import numpy as np
import pytest

from bandit_core import Run, Scenario
from bandit_core.numerics.projection import (
    CIRCLE,
    compute_principal_axes,
    project_ellipsoids,
)


@pytest.fixture(scope="module")
def frame():
    run = Run(Scenario(d=6, seed=1))
    run.advance(500)
    return run.frame()


@pytest.mark.parametrize("unit", [CIRCLE, np.vstack([0.6 * CIRCLE, np.full_like(CIRCLE[0], 0.8)])])
def test_projection_uses_block_of_inverse_not_slice(frame, unit):
    indices, v = [4, 1, 2], frame.factor.T @ frame.factor
    points = project_ellipsoids([frame], np.eye(6)[:, indices]).map_points(unit)[0]
    indices = indices[: len(unit)]
    offsets = points.T - frame.estimate[indices]

    def compute_radii(shape):
        return np.sqrt(np.einsum("ni,ij,nj->n", offsets, shape, offsets))

    block = np.ix_(indices, indices)
    assert compute_radii(np.linalg.inv(np.linalg.inv(v)[block])) == pytest.approx(frame.rho)
    assert compute_radii(v[block]).max() > 1.2 * frame.rho


def test_principal_axes_are_sorted_by_descending_length(frame):
    lengths = frame.rho / np.sqrt(np.linalg.eigvalsh(frame.factor.T @ frame.factor))
    assert project_ellipsoids([frame], compute_principal_axes(frame)).half_widths[
        0
    ] == pytest.approx(lengths)
    assert frame.mean_width == pytest.approx(2 * np.exp(np.log(lengths).mean()))


def test_diagonal_factor_equals_dense_factor(frame):
    diagonal = np.array([3.0, 1, 4, 1.5, 9, 2])
    diagonal_frame, dense_frame = (
        replace(frame, factor=diagonal),
        replace(frame, factor=np.diag(diagonal)),
    )
    assert compute_principal_axes(diagonal_frame) == pytest.approx(
        compute_principal_axes(dense_frame)
    )
    directions = compute_principal_axes(frame)[:, :3]
    assert project_ellipsoids([diagonal_frame], directions).roots == pytest.approx(
        project_ellipsoids([dense_frame], directions).roots
    )
