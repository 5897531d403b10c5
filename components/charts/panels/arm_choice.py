"""The panel of each arm's estimate and bonus, from which the policy selects the next arm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandit_core.formatting import format_compact
from bandit_core.simulation.policies import POLICIES
from bandit_core.simulation.scenario import Scenario

from ...player.board_spec import Panel
from ...player.frame_values import PerFrameArray, PiecewiseConstant
from .. import colours
from ..axis_ranges import get_axis_ranges
from ..figure_layout import create_annotation, create_axis, create_figure
from ..frame_batch import FrameBatch
from ..projection_state import ProjectionState
from ..traces import add_marker_text, create_line, create_markers, escape_label, truncate_label

MAX_DRAWN_ARMS = 50


@dataclass(frozen=True, kw_only=True)
class ArmChoiceLabels:
    title: str = "Why this arm"
    caption: str = "Next: {arm}, {explanation}"
    hand_explanation: str = "which was chosen by hand."
    estimate: str = "estimate"
    bonus: str = "bonus"
    true_mean: str = "true mean"
    next_arm: str = "next"


def build_arm_choice_panel(
    batch: FrameBatch,
    scenario: Scenario,
    projection: ProjectionState,
    arm_names: Sequence[str] = (),
    labels: ArmChoiceLabels = ArmChoiceLabels(),
) -> Panel:
    means, estimates, bonuses = map(batch.get_column, ("arm_means", "arm_estimates", "arm_bonuses"))
    next_arms, scores = batch.get_column("next_arm"), estimates + bonuses
    explanation = POLICIES[scenario.policy].choice_explanation
    caption = PiecewiseConstant(
        labels.caption.format(
            arm=truncate_label(arm_names[arm], 40) if arm_names else f"arm {arm}",
            explanation=labels.hand_explanation
            if round_number < len(scenario.choices)
            else explanation.format(
                estimate=format_compact(estimate[arm]), bonus=format_compact(bonus[arm])
            ),
        )
        for round_number, arm, estimate, bonus in zip(
            batch.rounds.tolist(), next_arms.tolist(), estimates, bonuses, strict=True
        )
    )
    drawn_count, next_x = min(scenario.arms, MAX_DRAWN_ARMS), next_arms[:, None]
    drawn = np.arange(drawn_count)[None]
    if drawn_count < scenario.arms:
        drawn = _select_top_arms(scores, next_x, drawn_count)
        means, estimates, scores = (
            np.take_along_axis(values, drawn, 1) for values in (means, estimates, scores)
        )
        next_x = (drawn == next_x).argmax(axis=1)[:, None]

    all_values = np.hstack([means, estimates, scores])
    viewport = projection.get_viewport("choice", max_size_ratio=2, margin=1.35)
    boxes = viewport.fit_boxes(batch.rounds, all_values.min(1)[:, None], all_values.max(1)[:, None])
    x, bar_width = np.arange(drawn_count), min(22, 300 / drawn_count)
    # All bars form one line, in which NaN separates the segments.
    bars_y = np.stack([estimates, scores, np.full_like(scores, np.nan)], axis=-1).reshape(
        len(scores), -1
    )
    bar_colour = colours.apply_opacity(colours.CONFIDENCE_SET, 0.3)
    next_bar_x = np.hstack([next_x, next_x])
    next_bar_y = np.hstack([np.take_along_axis(ends, next_x, 1) for ends in (estimates, scores)])
    next_marker = create_markers(
        PerFrameArray(next_x), PerFrameArray(next_bar_y[:, 1:]), colours.CHOSEN, 8
    )
    traces = [
        create_line(np.repeat(x, 3), PerFrameArray(bars_y), bar_colour, bar_width),
        create_line(
            PerFrameArray(next_bar_x), PerFrameArray(next_bar_y), colours.CHOSEN, bar_width
        ),
        create_markers(x, PerFrameArray(estimates), colours.ESTIMATE, 7),
        create_markers(x, PerFrameArray(means), colours.TRUTH, 9, "star"),
        add_marker_text(next_marker, labels.next_arm, "top center"),
    ]
    figure = create_figure(
        traces,
        (40, 6, 22, 36),
        xaxis=_create_arm_axis(drawn, scenario.arms, arm_names),
        yaxis=create_axis(range=get_axis_ranges(boxes, 0)),
        annotations=_create_legend(labels),
    )
    return Panel("choice", labels.title, caption, grow=1.2, figure=figure)


def _select_top_arms(scores: np.ndarray, next_arms: np.ndarray, count: int) -> np.ndarray:
    """Return each frame's `count` highest-scoring arms in index order, always with the next arm."""
    sort_keys = -scores
    np.put_along_axis(sort_keys, next_arms, -np.inf, axis=1)
    return np.sort(np.argpartition(sort_keys, count, axis=1)[:, :count], axis=1)


def _create_arm_axis(drawn: np.ndarray, arm_count: int, arm_names: Sequence[str]) -> dict[str, Any]:
    """`drawn` holds the indices of the arms, as (frame or 1) × position."""
    drawn_count = drawn.shape[1]
    attributes: dict[str, Any] = {"range": [-0.7, drawn_count - 0.3], "showgrid": False}
    shows_all = drawn_count == arm_count
    title = "arm" if shows_all else f"the {drawn_count} highest-scoring of {arm_count:,} arms"
    if arm_names:
        texts = [escape_label(name, 18) for name in arm_names]
        attributes["ticktext"] = PiecewiseConstant(drawn, lambda arms: [texts[i] for i in arms])
        attributes |= {"tickvals": np.arange(drawn_count), "automargin": True}
        return create_axis("" if shows_all else title, **attributes)
    return create_axis(title, dtick=1 + drawn_count // 26, showticklabels=shows_all, **attributes)


def _create_legend(labels: ArmChoiceLabels) -> list[dict[str, Any]]:
    entries = [
        (f"● {labels.estimate}", colours.ESTIMATE),
        (f"▮ {labels.bonus}", colours.CONFIDENCE_SET),
        (f"★ {labels.true_mean}", colours.TRUTH),
    ]
    return [
        create_annotation(text, colour, 0, 1, xshift=105 * i, xanchor="left", yanchor="bottom")
        for i, (text, colour) in enumerate(entries)
    ]
