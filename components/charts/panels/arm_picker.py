"""The panel in which a viewer chooses the next arm."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from bandit_core.simulation.run_frames import RunFrame
from bandit_core.simulation.scenario import Scenario

from ...player.board_spec import ArmPicker, Panel
from ...player.frame_values import PiecewiseConstant
from ..projected_data import ProjectedData


@dataclass(frozen=True, kw_only=True)
class ArmPickerLabels:
    title: str = "Click an arm to play it"
    caption: str = "The set squeezes along that arm’s direction."
    projection_caption: str = "The set squeezes that way. Short spokes may point out of this plane."


def build_arm_picker_panel(
    data: ProjectedData, scenario: Scenario, labels: ArmPickerLabels = ArmPickerLabels()
) -> Panel:
    """Show the fixed arms of `scenario`, projected on the axes of the 2-D panel."""
    frame = cast(RunFrame, data.batch.frames[0])
    vectors = frame.arm_vectors @ data.projection.directions[:, :2]
    vectors = np.pad(vectors, [(0, 0), (0, 2 - vectors.shape[1])])
    vectors /= np.linalg.norm(vectors, axis=1).max() or 1

    def get_last_choice(round_number: int) -> int:
        is_by_hand = 0 < round_number <= len(scenario.choices)
        return scenario.choices[round_number - 1] if is_by_hand else -1

    picker = ArmPicker(
        [scenario.get_arm_name(i) for i in range(scenario.arms)],
        vectors.ravel(),
        PiecewiseConstant(map(get_last_choice, data.batch.rounds.tolist())),
    )
    caption = labels.projection_caption if data.d > 2 else labels.caption
    return Panel("picker", labels.title, caption, grow=1.15, arm_picker=picker)
