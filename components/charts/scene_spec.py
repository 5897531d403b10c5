"""The specification of a 3-D chart, which `scene_view.js` draws through the viewer's camera.

Plotly's 3-D charts need WebGL, which takes several frames to draw a mesh without a GPU. The image
of an ellipsoid is an ellipse, so the player draws it exactly from a centre and a 3×3 matrix.

Positions are in scene coordinates, in which the walls are at ± each axis's `half_length`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..player.board_spec import Dynamic
from ..player.frame_values import PerFrameArray
from .colours import Colour

# Each {centre + root u : ‖u‖ ≤ 1} is 12 numbers: the centre, then the root in row-major order.
type PackedEllipsoids = Dynamic[np.ndarray] | PerFrameArray


@dataclass(frozen=True)
class SceneAxis:
    title: str  # plain text
    half_length: float
    tick_positions: Sequence[float]
    tick_labels: Sequence[str]


@dataclass(frozen=True)
class SceneMarker:
    """A labelled point, which is also projected on the walls."""

    position: PerFrameArray
    label: Dynamic[str]
    colour: Colour
    symbol: Literal["star", "circle"]
    has_vertical_line: bool = False  # whether the point is the same at every height


@dataclass(frozen=True)
class SceneOverlay:
    """A further set, drawn translucent."""

    ellipsoid: PackedEllipsoids
    colour: Colour


@dataclass(frozen=True)
class ScenePalette:
    """The shades of the surface, from its highlight to its darkest side, and the walls' colours."""

    shades: Sequence[Colour]
    surface: Colour
    previous_run: Colour
    wall: Colour
    text: Colour
    background: Colour


@dataclass(frozen=True)
class Scene:
    axes: Dynamic[Sequence[SceneAxis]]  # x, y and the vertical z
    ellipsoid: PackedEllipsoids
    markers: Sequence[SceneMarker]
    palette: ScenePalette
    previous_ellipsoid: PackedEllipsoids | None = None
    # If set, `ellipsoid` is a horizontal ellipse that tops a surface through these, lowest first.
    layers: PackedEllipsoids | None = None
    overlays: Sequence[SceneOverlay] = ()


def pack_ellipsoids(centres: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """Join `centres` (count × 3) and `roots` (count × 3 × 3) as count × 12."""
    return np.hstack([centres, roots.reshape(-1, 9)])
