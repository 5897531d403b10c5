"""Sliders for δ, m₂ and λ, with labels and units in the story's words."""

from collections.abc import Mapping

from bandit_core.errors import InputError
from bandit_core.formatting import quote_value
from bandit_core.settings.record import Setting
from bandit_core.settings.validators import NumberValidator
from bandit_core.simulation.scenario import Scenario

from ..player.board_spec import Slider

_CONFIDENCE_STOPS = (50, 60, 70, 75, 80, 85, 90, 93, 95, 97, 98, 99, 99.5, 99.8, 99.9, 99.95, 99.99)


def create_scene_sliders(scenario: Scenario) -> list[Slider]:
    """The least `m2` exceeds ‖θ*‖, so that the guarantee holds at every position."""
    confidence = round(100 * (1 - scenario.delta), 10)
    return [
        Slider("sure", "How sure", "in %", confidence, 50, 99.99, _CONFIDENCE_STOPS),
        Slider("effect", "Biggest effect", "thought possible, in €", scenario.m2, 0.9, 3),
        Slider("scepticism", "Scepticism", "that offers do anything", scenario.lam, 1, 20),
    ]


def get_slider_values(scenario: Scenario) -> dict[str, float]:
    return {slider.name: slider.value for slider in create_scene_sliders(scenario)}


def apply_slider_values(scenario: Scenario, values: Mapping[str, str]) -> Scenario:
    """Return `scenario` with `values`, which are text by slider name.

    Raises:
        InputError: A name is not a slider's, or a value is outside its slider's track.
    """
    sliders = {slider.name: slider for slider in create_scene_sliders(scenario)}
    numbers = get_slider_values(scenario)
    for name, text in values.items():
        if name not in sliders:
            raise InputError(f"{quote_value(name)} is not a slider. Use {', '.join(sliders)}.")
        validator = NumberValidator(sliders[name].low, sliders[name].high)
        numbers[name] = Setting(name, "", validator).parse_value(name, text.strip("€% "))
    delta = round(1 - numbers["sure"] / 100, 12)
    return scenario.copy_with(delta=delta, m2=numbers["effect"], lam=numbers["scepticism"])
