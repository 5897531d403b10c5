"""The panel of the confidence interval by round, which replaces the 3-D panel when d = 1."""

from dataclasses import dataclass, replace

import numpy as np

from ...player.board_spec import Panel
from .. import colours
from ..projected_data import ProjectedData
from ..time_chart import AxisRange, Curve, TimeChartLabels, build_time_chart, create_horizontal_line
from ..traces import escape_label

_EARLY_KEYFRAME_INDEX = 2  # with a small λ, earlier intervals are too large to frame


@dataclass(frozen=True, kw_only=True)
class FunnelLabels(TimeChartLabels):
    title: str = "The interval, round by round"
    theta_star_caption: str = "The dashed line is θ*."
    estimate: str = "θ̂"


def build_funnel_panel(data: ProjectedData, labels: FunnelLabels = FunnelLabels()) -> Panel:
    rounds, width = data.batch.get_series("mean_width")
    (centre,) = data.estimate_path

    def create_bound_curve(sign: float) -> Curve:
        values, tips = centre.values + sign * width.values / 2, centre.tips + sign * width.tips / 2
        return Curve(
            None, colours.CONFIDENCE_SET, rounds, replace(centre, values=values, tips=tips)
        )

    curves = [
        *map(create_bound_curve, (-1, 1)),
        Curve(labels.estimate, colours.ESTIMATE, rounds, centre, 1.2),
    ]
    viewport = data.projection.get_viewport("funnel", max_size_ratio=3.2, margin=1.3)
    y_range = AxisRange.from_boxes(viewport.fit_boxes(data.batch.rounds, *_compute_bounds(data)))
    background, caption = [], ""
    if (theta_star := data.projected_theta_star) is not None:
        background = [create_horizontal_line(theta_star[0], colours.TRUTH)]
        caption = labels.theta_star_caption
    figure = build_time_chart(
        data.batch.rounds,
        curves,
        y_range,
        labels.round_axis,
        background=background,
        label_width=0.08,
        title={"text": escape_label(data.projection.axis_titles[0]), "standoff": 4},
    )
    return Panel("funnel", labels.title, caption, figure=figure)


def _compute_bounds(data: ProjectedData) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's bounds of its interval, an early interval and θ*."""
    low, high = data.sets.compute_bounds()
    if len(data.batch.keyframes) > _EARLY_KEYFRAME_INDEX:
        is_reached = data.batch.rounds[:, None] >= data.batch.keyframes[_EARLY_KEYFRAME_INDEX].round
        early_low, early_high = data.keyframe_sets.compute_bounds()
        low = np.where(is_reached, np.minimum(low, early_low[_EARLY_KEYFRAME_INDEX]), low)
        high = np.where(is_reached, np.maximum(high, early_high[_EARLY_KEYFRAME_INDEX]), high)
    if (theta_star := data.projected_theta_star) is None:
        return low, high
    return np.minimum(low, theta_star), np.maximum(high, theta_star)
