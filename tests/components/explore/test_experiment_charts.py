import json
import re

import plotly.graph_objects as go
import pytest

from bandit_core import Audit, Comparison, Plan, Run, Scenario, Sweep
from components.explore.audit_charts import build_audit_charts
from components.explore.comparison_charts import build_comparison_charts
from components.explore.experiment_endpoint import to_json_value
from components.explore.plan_charts import build_plan_charts
from components.explore.sweep_charts import build_sweep_charts

CHART_BUILDERS = {
    "audit": build_audit_charts,
    "sweep": build_sweep_charts,
    "compare": build_comparison_charts,
    "plan": build_plan_charts,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("settings", "runs", "rounds"),
    [
        ({"true_noise": 3}, 8, 40),
        ({"arms": 1, "d": 1, "theta_norm": 0, "true_noise": 0, "m2": 0}, 1, 1),
        ({"delta": 1e-300, "lam": 1e-12, "noise": 1e-9, "true_noise": 1e9, "d": 9}, 2, 3),
    ],
)
def test_figures_are_valid_before_and_after_run(settings, runs, rounds):
    arguments = (Scenario(**settings), runs, rounds)
    sweeps = [{"bonus_scale": [0, 1]}, {"m2": [0.5]}, {"m2": [0.5, 1], "d": [1, 2, 3]}]
    sweeps += [{"tolerance": [0, 9]}, {"tolerance": [0, 9], "lam": [1]}]
    for experiment in (
        Audit(*arguments),
        Comparison(*arguments),
        Plan(Scenario(**settings, tolerance=2), runs, rounds),
        *(Sweep(*arguments, vary=vary) for vary in sweeps),
    ):
        for has_run, result in ((False, experiment.result()), (True, experiment.run())):
            view = CHART_BUILDERS[experiment.command_name](result, runs)
            text = json.dumps(view.panels, default=to_json_value, allow_nan=False)
            panels = json.loads(text, object_hook=lambda node: node.get("dark", node))
            figures = [go.Figure(panel["figure"]) for panel in panels]  # validates the schema
            assert figures or not has_run
            assert all(figure.data for figure in figures) or not has_run


def test_plan_links_open_at_certification():
    result = Plan(Scenario(tolerance=0.15, noise=0.3, true_noise=2), 9, 700).run()
    links = build_plan_charts(result, 9).run_links
    [median_link] = (link for name, link in links.items() if re.match("LinGapE.*median", name))
    wrong_link = next(link for name, link in links.items() if "wrong" in name)
    assert median_link.round == result.policies["lingape"].median
    for link in (median_link, wrong_link):
        run = Run(link.scenario.copy_with(seed=link.seed))
        run.seek(link.round)
        assert (frame := run.frame()).first_certified == link.round
    assert frame.arm_means.max() - frame.arm_means[frame.certified_arm] > 0.15


def test_heat_map_cell_position_matches_its_settings():
    result = Sweep(runs=2, rounds=5, vary={"lam": [1, 2, 3], "m2": [0.5, 4]}).run()
    view = build_sweep_charts(result, 2)
    figure = view.panels[0].figure
    opened = view.run_links[figure["data"][0]["customdata"][1][2]].scenario  # row, column
    assert (opened.lam, opened.m2) == (3, 4)
    assert figure["layout"]["xaxis"]["ticktext"] == ["1", "2", "3"]
    outlined = [
        (round(shape["x0"] + 0.5), round(shape["y0"] + 0.5)) for shape in figure["layout"]["shapes"]
    ]
    assert outlined == [(0, 0), (1, 0), (2, 0)]
