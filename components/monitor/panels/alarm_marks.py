"""Show a log's alarms on finished panels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bandit_core.monitoring.report import Report

from ...charts.colours import ALARM
from ...player.board_spec import Panel
from ...player.frame_values import PiecewiseConstant

_WITHDRAWN_TEXT = "Withdrawn: an alarm has contradicted what this rests on."
_LABEL_POSITION = {"textposition": "end", "textangle": 0, "xanchor": "right", "yanchor": "top"}


def add_withdrawal_overlay(
    panel: Panel, reports: Sequence[Report], shows_comparisons: bool = False
) -> Panel:
    """Cover `panel` in the frames in which an alarm has withdrawn what it shows."""
    is_withdrawn = (
        report.comparisons_withdrawn if shows_comparisons else report.withdrawn
        for report in reports
    )
    texts = PiecewiseConstant(_WITHDRAWN_TEXT if value else "" for value in is_withdrawn)
    return replace(panel, overlay_text=texts)


def add_alarm_lines(panels: Sequence[Panel], reports: Sequence[Report]) -> list[Panel]:
    """Draw a vertical line at each alarm's round, in those of `panels` that have a time chart."""
    # A design alarm, which names a column, concerns every round.
    alarms = (
        [(alarm.round, alarm.kind) for alarm in report.alarms if not alarm.column]
        for report in reports
    )
    shapes = PiecewiseConstant(alarms, _create_alarm_shapes)

    def add_shapes(panel: Panel) -> Panel:
        if not isinstance(panel.figure, dict):
            return panel
        layout = panel.figure["layout"] | {"shapes": shapes}
        return replace(panel, figure=panel.figure | {"layout": layout})

    return list(map(add_shapes, panels))


def _create_alarm_shapes(alarms: list[tuple[int, str]]) -> list[dict[str, Any]]:
    return [
        {"type": "line", "x0": alarm_round, "x1": alarm_round, "yref": "paper", "y0": 0, "y1": 1}
        | {"line": {"color": ALARM, "width": 1.5, "dash": "dot"}}
        | {"label": {"text": kind, "font": {"color": ALARM}} | _LABEL_POSITION}
        for alarm_round, kind in alarms
    ]
