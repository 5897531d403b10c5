"""One viewer's projection directions and viewports, which persist between batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from bandit_core.frames import Frame
from bandit_core.numerics.projection import compute_principal_axes

from ..player.board_spec import Dropdown
from .axis_ranges import Viewport

_VIEW_LABELS = ("Coordinates", "Longest axes", "Shortest axes")
_COORDINATES, _LONGEST_AXES, _SHORTEST_AXES = range(3)
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def get_coordinate_names(d: int) -> list[str]:
    return ["θ" + str(i + 1).translate(_SUBSCRIPTS) for i in range(d)]


@dataclass
class ProjectionState:
    """The directions are updated infrequently, so that the axes appear fixed during playback."""

    directions: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # d × min(d, 3)
    axis_titles: list[str] = field(default_factory=list)
    dropdowns: list[Dropdown] = field(default_factory=list)  # the view, then x, y and z
    is_held: bool = False  # set during a slider drag, to keep the directions and the viewports
    _viewports: dict[str, Viewport] = field(default_factory=dict)
    _updated_round: int = 0
    _names: tuple[str, ...] = ()

    def get_viewport(self, panel_id: str, max_size_ratio: float, margin: float) -> Viewport:
        """Return the viewport of a panel, creating it with these parameters on first use."""
        viewport = self._viewports.setdefault(panel_id, Viewport(max_size_ratio, margin))
        viewport.is_held = self.is_held
        return viewport

    def update_directions(
        self,
        frame: Frame,
        selections: Mapping[str, Any],
        names: Sequence[str],
        preferred_indices: Sequence[int],
        force: bool,
    ) -> None:
        """Update if `force` is set, or the round has doubled or halved since the last update."""
        is_current = self._updated_round / 2 <= frame.round <= 2 * self._updated_round
        if (self.is_held or (is_current and not force)) and tuple(names) == self._names:
            return
        self._updated_round, self._names = frame.round, tuple(names)
        view = selections.get("view", _COORDINATES)
        if view not in (_LONGEST_AXES, _SHORTEST_AXES) or len(names) == 1:
            view = _COORDINATES
        self.dropdowns = [Dropdown("view", "View", _VIEW_LABELS, view)]
        if view == _COORDINATES:
            self._select_coordinates(selections, names, preferred_indices)
        else:
            self._select_principal_axes(frame, longest=view == _LONGEST_AXES)

    def _select_principal_axes(self, frame: Frame, longest: bool) -> None:
        self.directions = compute_principal_axes(frame)[:, :: 1 if longest else -1][:, :3]
        ranks = ("", "2nd ", "3rd ")[: self.directions.shape[1]]
        self.axis_titles = [f"{rank}{'longest' if longest else 'shortest'} axis" for rank in ranks]
        self.axis_titles[0] += f" (as of {frame.round:,})"

    def _select_coordinates(
        self, selections: Mapping[str, Any], names: Sequence[str], preferred_indices: Sequence[int]
    ) -> None:
        d = len(names)
        axes = "xyz"[:d]
        # Selections take precedence over defaults, and an axis changes only if its index is taken.
        requests = [(axis, selections[axis]) for axis in axes if selections.get(axis) in range(d)]
        requests += zip(axes, preferred_indices, strict=False)
        requests += product(axes, preferred_indices[: len(axes)])
        index_by_axis: dict[str, int] = {}
        for axis, index in requests:
            if index not in index_by_axis.values():
                index_by_axis.setdefault(axis, int(index))
        indices = [index_by_axis[axis] for axis in axes]
        self.dropdowns += [
            Dropdown(axis, f"{axis} axis", list(names), index_by_axis[axis]) for axis in axes
        ]
        self.directions = (np.arange(d)[:, None] == indices).astype(float)
        self.axis_titles = [names[i] for i in indices]
