"""The 2-D panel's markers and labels, which are laid out so that no label covers the set.

Layout uses box coordinates, in which the viewport's box is the square from −1 to 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...player.frame_values import PerFrameArray, PiecewiseConstant
from .. import colours
from ..axis_ranges import BoundingBox, clamp_points, get_transforms
from ..colours import Colour, apply_opacity
from ..traces import Trace, create_label, create_line, create_markers

# Half of a label's width and height on the smallest chart, where a unit is about 90 px.
LABEL_HALF_SIZE = np.array([0.38, 0.09])
_MARKER_HALF_SIZE = np.full(2, 0.08)
_LABEL_GAP = 0.03
_HAT_HEIGHT = 0.03  # of θ̂, above the line of text
_HIDDEN_POSITION = 100  # hiding a label by moving it needs no redraw
_ARROWS = "→↗↑↖←↙↓↘"


@dataclass(frozen=True)
class LabelLayout:
    boxes: Sequence[BoundingBox]  # two-dimensional, one for each frame
    outlines: np.ndarray  # the set, as frame × (x, y) × point
    extents: np.ndarray  # how far the set may extend along each axis
    max_x: float  # half of the x axis's length
    # The centres and half sizes of the rectangles that later labels must avoid.
    obstacles: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)

    @cached_property
    def _transforms(self) -> tuple[np.ndarray, np.ndarray]:
        return get_transforms(self.boxes)

    def to_box_coordinates(self, points: np.ndarray) -> np.ndarray:
        """Convert `points`, of shape (frame or 1) × (x, y) × point."""
        origins, scales = self._transforms
        return (points - origins[:, :, None]) / scales[:, :, None]

    def to_trace_coordinates(self, points: np.ndarray) -> tuple[PerFrameArray, PerFrameArray]:
        """Convert `points` (frame × (x, y) × point) in box coordinates to a trace's x and y."""
        origins, scales = self._transforms
        return to_coordinates(origins[:, :, None] + scales[:, :, None] * points)

    @cached_property
    def set_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        outlines = self.to_box_coordinates(self.outlines)
        return outlines.min(axis=2), outlines.max(axis=2)

    def create_labelled_marker(
        self, points: np.ndarray, text: str, colour: Colour, is_theta_star: bool
    ) -> list[Trace]:
        """Mark `points` (frame × 2), and label θ* above the set and θ̂ below it.

        The label of a point outside the box has an arrow towards it.
        """
        targets = self.to_box_coordinates(points[:, :, None])[:, :, 0]
        starts, is_outside = clamp_points(targets, 1.001 * self.extents)
        low, high = self.set_bounds
        if is_theta_star:
            y = np.minimum(np.maximum(high[:, 1], starts[:, 1] + 0.05), 1) + _LABEL_GAP
        else:
            y = (
                np.maximum(np.minimum(low[:, 1], starts[:, 1] - 0.05), -1)
                - _LABEL_GAP
                - _HAT_HEIGHT
            )
        max_x = self.max_x - 1.25 * LABEL_HALF_SIZE[0]
        anchors = np.column_stack([np.clip(starts[:, 0], -max_x, max_x), y])
        label_offset = np.array([0, (1 if is_theta_star else -1) * LABEL_HALF_SIZE[1]])
        self.obstacles.extend(
            [(anchors + label_offset, LABEL_HALF_SIZE), (targets, _MARKER_HALF_SIZE)]
        )
        leaders = np.stack([np.where(is_outside[:, None], anchors, starts), anchors], axis=2)
        octants = np.round(np.arctan2(targets[:, 1], targets[:, 0]) * 4 / np.pi).astype(int)
        texts = PiecewiseConstant(
            f"{text} {_ARROWS[octant]}" if has_arrow else text
            for octant, has_arrow in zip(octants.tolist(), is_outside.tolist(), strict=True)
        )
        size, symbol = (15, "star") if is_theta_star else (8, "circle")
        position = "top center" if is_theta_star else "bottom center"
        return [
            create_line(*self.to_trace_coordinates(leaders), apply_opacity(colour, 0.5), 1),
            create_markers(*to_coordinates(points[:, :, None]), colour, size, symbol),
            create_label(*self.to_trace_coordinates(anchors[:, :, None]), colour, texts, position),
        ]

    def create_outline_labels(
        self, outlines: np.ndarray, is_drawn: np.ndarray, texts: Sequence[str]
    ) -> Trace:
        """Label each of `outlines` (outline × (x, y) × point) at a point that is free, if any.

        `is_drawn` is frame × outline. Later outlines take precedence.
        """
        low, high = self.set_bounds
        obstacles = [*self.obstacles, ((low + high) / 2, (high - low) / 2)]
        limits = np.array([[self.max_x], [1.2]]) - LABEL_HALF_SIZE[:, None]
        positions = np.full((len(self.boxes), 2, len(outlines)), float(_HIDDEN_POSITION))
        for i in reversed(range(len(outlines))):
            # Each candidate is the centre of a label that touches the outline from outside.
            dx, dy = np.roll(outlines[i], -1, axis=1) - np.roll(outlines[i], 1, axis=1)
            angles = np.arctan2(-dx, dy)
            normals = np.cos(angles), np.sin(angles)
            offsets = LABEL_HALF_SIZE[:, None] * np.clip(3 * np.array(normals), -1, 1)
            points = self.to_box_coordinates(outlines[i][None]) + offsets
            is_free = is_drawn[:, i, None] & (abs(points) < limits).all(axis=1)
            for centres, half_size in obstacles:
                min_distances = (half_size + LABEL_HALF_SIZE)[..., None]
                is_free &= (abs(points - centres[..., None]) > min_distances).any(axis=1)
            best_indices = np.where(is_free, points.sum(axis=1), -np.inf).argmax(axis=1)
            best_points = points[np.arange(len(points)), :, best_indices]
            positions[:, :, i] = np.where(is_free.any(1)[:, None], best_points, _HIDDEN_POSITION)
            obstacles.append((positions[:, :, i], LABEL_HALF_SIZE))
        colour = apply_opacity(colours.CONFIDENCE_SET, 0.8)
        return create_label(*self.to_trace_coordinates(positions), colour, texts, "middle center")


def to_coordinates(points: np.ndarray) -> tuple[PerFrameArray, PerFrameArray]:
    """Convert `points` (frame × (x, y) × point) to a trace's x and y."""
    return PerFrameArray(points[:, 0]), PerFrameArray(points[:, 1])
