import numpy as np
import pytest

from bandit_core import Run, Scenario
from components.live.live_provider import LiveFrameProvider
from tests.support.board_inspection import request_batch, resolve_frame

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def get_scene(round_number, **settings):
    provider = LiveFrameProvider(Scenario(**settings))
    board = request_batch(provider, start=round_number).board
    return resolve_frame(board.screen_rows[0].panels[1].figure["scene"], 0)


def read_axis(axis, positions):
    """Convert scene coordinates to values as a viewer would, from the axis's tick labels."""
    values = [float(label.replace("−", "-")) for label in axis.tick_labels]
    return np.polyval(np.polyfit(axis.tick_positions, values, 1), positions)


def test_ellipsoid_read_from_ticks_is_projected_confidence_set():
    scene, run = get_scene(700, d=6, seed=3), Run(Scenario(d=6, seed=3))
    run.seek(700)
    frame = run.frame()
    unit_vectors = np.random.default_rng(0).normal(size=(3, 20))
    unit_vectors /= np.linalg.norm(unit_vectors, axis=0)
    positions = scene.ellipsoid[:3, None] + scene.ellipsoid[3:].reshape(3, 3) @ unit_vectors
    offsets = (
        np.array(list(map(read_axis, scene.axes, positions, strict=True))).T - frame.estimate[:3]
    )
    shape = np.linalg.inv(np.linalg.inv(frame.factor.T @ frame.factor)[:3, :3])
    radii = np.sqrt(np.einsum("ni,ij,nj->n", offsets, shape, offsets))
    assert radii == pytest.approx(frame.rho, rel=1e-3)
    theta_star = list(map(read_axis, scene.axes, scene.markers[0].position, strict=True))
    assert theta_star == pytest.approx(run.world.theta_star[:3], abs=1e-3)


@pytest.mark.parametrize("round_number", [0, 170, 50_000])
@pytest.mark.parametrize("settings", [{}, {"d": 20}, {"lam": 1e-6}, {"true_noise": 50}])
def test_ellipsoid_is_large_and_within_walls(round_number, settings):
    scene = get_scene(round_number, **settings)
    half_lengths = np.array([axis.half_length for axis in scene.axes])
    half_widths = np.linalg.norm(scene.ellipsoid[3:].reshape(3, 3), axis=1)
    assert (abs(scene.ellipsoid[:3]) + half_widths <= half_lengths).all()
    assert half_widths.max() > 0.48 * half_lengths.min()


def test_distant_theta_star_is_marked_as_direction():
    assert get_scene(100, lam=1e6, m2=0, theta_norm=3).markers[0].label == "towards θ*"


@pytest.mark.parametrize("lam", [1, 1e-6])
@pytest.mark.parametrize("round_number", [30, 1000, 30_000])
def test_stacked_layers_rise_and_stay_within_walls(round_number, lam):
    scene = get_scene(round_number, d=2, lam=lam)
    layers = np.append(scene.layers, scene.ellipsoid).reshape(-1, 12)
    half_widths = np.linalg.norm(layers[:, 3:].reshape(-1, 3, 3), axis=2)
    assert len(layers) > 3
    assert (np.diff(layers[:, 2]) > 0).all()
    assert (abs(layers[:, :3]) + half_widths <= [axis.half_length for axis in scene.axes]).all()
