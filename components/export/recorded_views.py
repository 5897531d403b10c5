"""Choose the combinations of dropdown choices that an exported file records."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations

from ..player.board_spec import Board, Dropdown, Panel

type Selections = dict[str, int]  # the selected index by `Dropdown.name`

AXIS_DROPDOWN_NAMES = ("view", "x", "y", "z")


def find_dropdowns(board: Board) -> dict[str, Dropdown]:
    return {
        control.name: control
        for row in (*board.screen_rows, *board.lower_rows)
        for panel in row.panels
        for control in panel.controls
        if isinstance(control, Dropdown)
    }


def list_axis_views(dropdowns: Mapping[str, Dropdown], max_count: int) -> list[Selections]:
    """Return the principal views and the choices of coordinates, about `max_count` at most.

    `dropdowns` are those of a board that shows coordinates. If there are too many choices, z is
    left out, and then the last coordinates that are not selected.
    """
    if "view" not in dropdowns or "x" not in dropdowns:
        return []
    views = [{"view": index} for index in range(1, len(dropdowns["view"].choices))]
    axes, max_count = [axis for axis in "xyz" if axis in dropdowns], max_count - len(views)
    coordinate_count = len(dropdowns["x"].choices)
    selected_indices = [dropdowns[axis].selected for axis in axes]
    indices = list(dict.fromkeys([*selected_indices, *range(coordinate_count)]))
    if math.perm(coordinate_count, len(axes)) > max_count:
        axes = axes[:2]
    while math.perm(len(indices), len(axes)) > max_count:
        indices.pop()
    choices = permutations(indices, len(axes))
    return views + [{"view": 0, **dict(zip(axes, choice, strict=True))} for choice in choices]


def list_recorded_choices(views: Sequence[Selections]) -> dict[str, list[int]]:
    """Return the ascending indices that `views` give each dropdown."""
    names = dict.fromkeys(name for view in views for name in view)
    return {name: sorted({view[name] for view in views if name in view}) for name in names}


def restrict_dropdowns(panel: Panel, choices: Mapping[str, list[int]]) -> Panel:
    """Keep only the dropdowns named in `choices`, with only those choices."""
    controls = []
    for control in panel.controls:
        if isinstance(control, Dropdown):
            if not (indices := choices.get(control.name)):
                continue
            labels = [control.choices[index] for index in indices]
            control = replace(control, choices=labels, selected=indices.index(control.selected))
        controls.append(control)
    return replace(panel, controls=controls)
