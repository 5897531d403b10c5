"""The trials of an experiment. It imports no numba, so invalid input is rejected quickly."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from ..errors import InputError
from ..formatting import quote_value
from ..messages import SettingName, SettingOption, join_messages
from ..settings.record import Setting
from ..settings.validators import (
    BooleanValidator,
    ChoiceValidator,
    IntegerValidator,
    NumberValidator,
)
from ..simulation.scenario import MAX_ROUND_COUNT, Scenario

RUNS = Setting(
    "runs", "How many seeds to play, from the given seed up.", IntegerValidator(1, 10**6), 1000
)
ROUNDS = Setting(
    "rounds", "How many rounds each run lasts.", IntegerValidator(1, MAX_ROUND_COUNT), 1000
)
PLAN_RUNS = replace(RUNS, default=200)
PLAN_ROUNDS = replace(ROUNDS, description="The most rounds that a run may last.", default=100_000)
VARIABLE_SETTINGS = {
    name: setting
    for name, setting in Scenario.get_definitions().items()
    if isinstance(
        setting.validator, NumberValidator | IntegerValidator | ChoiceValidator | BooleanValidator
    )
} | {"rounds": ROUNDS}
MAX_CELL_COUNT = 10_000

type Axes = dict[str, tuple[Any, ...]]  # the values that each varied setting takes


class Trial(NamedTuple):
    """A scenario and a run length, simulated once with each seed."""

    scenario: Scenario
    rounds: int


def require_tolerance(scenario: Scenario) -> None:
    """Raise `InputError` unless runs of `scenario` can be certified."""
    if scenario.fresh_arms:
        raise InputError(
            t"A plan needs fixed arms. Omit {SettingName('fresh_arms')}.",
            setting="fresh_arms",
            value=True,
        )
    if scenario.tolerance is None:
        raise InputError(
            t"A plan needs a tolerance, the gap that does not matter, in the reward's units. "
            t"Give one, such as {SettingOption('tolerance', 0.1)}.",
            setting="tolerance",
        )


def parse_axes(vary: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> Axes:
    """Validate `vary`, which maps settings to their values or to text such as "0.1,1,10"."""
    axes: Axes = {}
    for raw_name, values in vary.items() if isinstance(vary, Mapping) else vary:
        name = raw_name.strip().replace("-", "_")
        if name not in VARIABLE_SETTINGS:
            names = join_messages((t"{SettingName(known)}" for known in VARIABLE_SETTINGS), ", ")
            raise InputError(
                t"{quote_value(raw_name)} cannot be varied. Use {names}.",
                setting="vary",
                value=raw_name,
            )
        if name in axes:
            raise InputError(
                t"{SettingName(name)} is varied twice. Give all its values at once.",
                setting=name,
                value=values,
            )
        if isinstance(values, str):
            values = [text for text in values.split(",") if text.strip()]
        elif not isinstance(values, Iterable):
            values = [values]
        axes[name] = tuple(
            dict.fromkeys(VARIABLE_SETTINGS[name].parse_value(name, value) for value in values)
        )
        if not axes[name]:
            raise InputError(
                t"Give the values that {SettingName(name)} should take, with commas between.",
                setting=name,
                value=values,
            )
    if not axes:
        example = SettingOption("vary", {"lam": [0.1, 1, 10]})
        raise InputError(
            t"Name a setting to vary and its values, such as {example}.", setting="vary", value=vary
        )
    cell_count = math.prod(map(len, axes.values()))
    if cell_count > MAX_CELL_COUNT:
        raise InputError(
            f"A sweep may have at most {MAX_CELL_COUNT:,} cells; got {cell_count:,}.",
            setting="vary",
            value=axes,
        )
    return axes


def build_trial_grid(base: Trial, axes: Axes) -> list[Trial]:
    """Return a trial for each combination of values, with the last setting changing fastest."""
    for name in axes.keys() & base.scenario.get_implied_values().keys():
        raise InputError(
            t"{SettingName(name)} cannot vary: your own θ*, arms or names fix it. Omit those.",
            setting=name,
            value=axes[name],
        )
    trials = []
    for values in product(*axes.values()):
        changes = dict(zip(axes, values, strict=True))
        rounds = changes.pop("rounds", base.rounds)
        trials.append(Trial(replace(base.scenario, **changes), rounds))
    return trials
