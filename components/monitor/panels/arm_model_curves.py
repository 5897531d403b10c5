"""The panels of ρ, log det V and one coefficient, with a curve for each displayed arm's model."""

import numpy as np

from ...charts.axis_ranges import compute_running_max, compute_running_min, round_up_to_step
from ...charts.time_chart import (
    AxisRange,
    Curve,
    TimeChartLabels,
    build_time_chart,
    create_previous_run_curves,
)
from ...charts.traces import escape_label
from ...player.board_spec import Figure, Panel
from ..arm_models import ModelSelection
from .column_curves import COLUMN_CHART_OPTIONS, create_curve
from .interval_bands import create_bands, fit_interval_range
from .theorem_panels import create_m2_caption


def build_model_radius_panel(selection: ModelSelection) -> Panel:
    caption = create_m2_caption(selection.selected.data)
    return Panel(
        "radius", "Each arm’s radius ρ<sub>t</sub>", caption, figure=_plot_series(selection, "rho")
    )


def build_model_information_panel(selection: ModelSelection) -> Panel:
    title, caption = (
        "Each arm’s information, log det V<sub>t</sub>",
        "It grows only when that arm is played.",
    )
    return Panel("information", title, caption, figure=_plot_series(selection, "log_det_v"))


def build_model_intervals_panel(selection: ModelSelection) -> Panel:
    data, models = selection.data, selection.models
    dropdown = data.create_dropdown("entry", "Coefficient shown", models[0].data.view.columns)
    intervals = data.history_view.bands(
        [selection.get_stacked_index(model, dropdown.selected) for model in models]
    )
    curves = [
        create_curve(data, model.name, model.colour, values)
        for model, values in zip(models, intervals.centre.T, strict=True)
    ]
    y_range = fit_interval_range(data, "bands", intervals, margin=1.5)
    figure = build_time_chart(
        data.batch.rounds,
        curves,
        y_range,
        TimeChartLabels().round_axis,
        background=create_bands(data, curves, intervals, y_range, [0], outlines_others=True),
        **COLUMN_CHART_OPTIONS,
    )
    return Panel("bands", "One coefficient, narrowing", controls=[dropdown], figure=figure)


def _plot_series(selection: ModelSelection, name: str) -> Figure:
    """`name` is an attribute of both the frames and the history."""
    curves = create_previous_run_curves(selection.selected.data.previous_batch, name)
    curves += [
        Curve(
            escape_label(model.name),
            model.colour,
            *model.data.batch.get_series(name),
            width=2.4 if model is selection.selected else 1.4,
        )
        for model in selection.models
    ]
    series = [curve.values for curve in curves]
    low, high = compute_running_min(*series), compute_running_max(*series)
    step = round_up_to_step(np.fmax(high - low, 1) / 4)
    y_range = AxisRange(step * (np.floor(low / step) - 0.1), step * (np.ceil(high / step) + 0.3))
    rounds, x_title = selection.data.batch.rounds, TimeChartLabels().round_axis
    return build_time_chart(rounds, curves, y_range, x_title, label_width=0.3)
