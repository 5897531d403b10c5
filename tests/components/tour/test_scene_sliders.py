import numpy as np
import pytest

from bandit_core import Run
from bandit_core.errors import InputError
from components.tour.scene_sliders import apply_slider_values, create_scene_sliders
from components.tour.story import SCENES

SCENE = SCENES[5]


@pytest.mark.parametrize(
    "slider", create_scene_sliders(SCENE.create_scenario()), ids=lambda s: s.name
)
def test_larger_value_widens_ellipse_and_keeps_guarantee(slider):
    mean_widths = []
    for value in np.geomspace(slider.low, slider.high, 6).tolist():
        scenario = apply_slider_values(SCENE.create_scenario(), {slider.name: str(value)})
        assert not scenario.broken_assumptions
        run = Run(scenario)
        run.seek(SCENE.round)
        mean_widths.append(run.frame().mean_width)
    assert (np.diff(mean_widths) > 0).all()


def test_values_accept_units_and_convert_to_settings():
    scenario = apply_slider_values(SCENE.create_scenario(), {"sure": "99.9%", "effect": "€2"})
    assert (scenario.delta, scenario.m2, scenario.lam) == (0.001, 2, 1)


@pytest.mark.parametrize("values", [{"sure": "100"}, {"effect": "big"}, {"seed": "1"}])
def test_invalid_value_names_its_slider(values):
    with pytest.raises(InputError, match=next(iter(values))):
        apply_slider_values(SCENE.create_scenario(), values)
