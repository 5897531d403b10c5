import math

import pytest

from bandit_core import Scenario, Sweep
from components.explore.sweep_charts import build_sweep_charts


def test_shading_ends_at_guarantee_boundary():
    result = Sweep(Scenario(theta_norm=2), 2, 5, vary={"m2": [0.1, 0.9, 10]}).run()
    shapes = build_sweep_charts(result, 2).panels[0].figure["layout"]["shapes"]
    assert shapes[-1]["x1"] == pytest.approx(math.log10(2))
