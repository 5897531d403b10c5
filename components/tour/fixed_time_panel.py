"""The panel of the distance to θ*, against the fixed-time radius and ρ."""

import numpy as np

from ..charts import colours
from ..charts.frame_batch import FrameBatch
from ..charts.time_chart import (
    AxisRange,
    Curve,
    build_time_chart,
    create_crossing_marker,
    map_series,
)
from ..player.board_spec import Panel
from .scene_labels import ROUND_AXIS


def build_fixed_time_panel(batch: FrameBatch, fixed_time_radius: float) -> Panel:
    rounds, rho = batch.get_series("rho")
    constant = map_series(rho, lambda values: np.full_like(values, fixed_time_radius))
    curves = [
        Curve("the star", colours.TRUTH, *batch.get_series("distance", at_z_rounds=True), 1.6),
        Curve("classical edge", colours.THRESHOLD, rounds, constant, 2, "dash"),
        Curve("our edge", colours.CONFIDENCE_SET, rounds, rho),
    ]
    first_miss = create_crossing_marker(
        batch, "first_fixed_time_miss", fixed_time_radius, "first lost at"
    )
    figure = build_time_chart(
        batch.rounds,
        curves,
        AxisRange.from_curves(curves),
        ROUND_AXIS,
        foreground=[first_miss],
        label_width=0.3,
        showticklabels=False,
        label_gap=0.07,
    )
    caption = "Above a line, it is outside that ellipse."
    return Panel("distance", "How far the star is from the best guess", caption, figure=figure)
