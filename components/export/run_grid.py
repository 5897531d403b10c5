"""The runs of an exported file, one for each combination of its sliders' values."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bandit_core.errors import InputError
from bandit_core.experiments.trials import Axes, Trial, build_trial_grid, parse_axes
from bandit_core.messages import SettingName
from bandit_core.settings.validators import IntegerValidator, NumberValidator
from bandit_core.simulation.scenario import Scenario

lazy from ..player.board_spec import Slider
lazy from ..player.sliders import create_sliders

MAX_RUN_BYTES = 4_000_000
MAX_GRID_BYTES = 20_000_000
MAX_GRID_RUN_COUNT = 27
_DESCRIBED_SLIDERS = ("lam", "delta", "m2", "d")
_SCRIPT_BYTES = 2_200_000  # approximately; every file has them once


@dataclass(frozen=True)
class RunGrid:
    scenarios: list[Scenario]  # the file opens with the first
    axes: Axes  # the ascending values of each slider

    @property
    def max_bytes(self) -> int:
        return min(MAX_GRID_BYTES, MAX_RUN_BYTES * len(self.scenarios))

    def create_sliders(self, scenario: Scenario) -> list[Slider]:
        descriptions = {
            slider.name: slider.description
            for slider in create_sliders(scenario, _DESCRIBED_SLIDERS)
        }
        definitions = Scenario.get_definitions()
        return [
            Slider(
                name=name,
                label=definitions[name].label,
                description=descriptions.get(name, f"{len(stops)} values"),
                value=getattr(scenario, name),
                low=stops[0],
                high=stops[-1],
                stops=stops,
            )
            for name, stops in self.axes.items()
        ]


def create_run_grid(scenario: Scenario, vary: Iterable[tuple[str, Any]] = ()) -> RunGrid:
    """Return the runs that `vary`, pairs of a setting and its values, makes of `scenario`.

    Raises:
        InputError: A value is invalid or not a number, or there are too many combinations.
    """
    if not (vary := list(vary)):
        return RunGrid([scenario], {})
    axes = parse_axes(vary)
    _validate_axes(axes)
    # A slider opens at the scenario's own value if it has that, or else at the first given.
    ordered_axes = {
        name: tuple(sorted(values, key=lambda value: value != getattr(scenario, name)))
        for name, values in axes.items()
    }
    trials = build_trial_grid(Trial(scenario, 1), ordered_axes)
    slider_axes = {name: tuple(sorted(values)) for name, values in axes.items() if len(values) > 1}
    return RunGrid([trial.scenario for trial in trials], slider_axes)


def _validate_axes(axes: Axes) -> None:
    definitions = Scenario.get_definitions()
    for name in axes:
        if name not in definitions or not isinstance(
            definitions[name].validator, NumberValidator | IntegerValidator
        ):
            raise InputError(
                t"{SettingName(name)} cannot be a slider. Vary a numeric setting of the run, "
                t"such as {SettingName('lam')} or {SettingName('delta')}.",
                setting="vary",
                value=name,
            )
    run_count = math.prod(map(len, axes.values()))
    if run_count > MAX_GRID_RUN_COUNT:
        run_bytes = (MAX_GRID_BYTES - _SCRIPT_BYTES) / MAX_GRID_RUN_COUNT
        megabytes = math.ceil((_SCRIPT_BYTES + run_count * run_bytes) / 1e6)
        raise InputError(
            f"A grid of {run_count:,} runs needs up to {megabytes:,} MB. The limit is "
            f"{MAX_GRID_RUN_COUNT} runs in {MAX_GRID_BYTES / 1e6:g} MB. Give fewer values.",
            setting="vary",
            value=axes,
        )
