"""The Explore page's settings, and the experiment that they describe."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from bandit_core.experiments.audit import Audit
from bandit_core.experiments.comparison import Comparison
from bandit_core.experiments.experiment import Experiment
from bandit_core.experiments.plan import Plan
from bandit_core.experiments.sweep import Sweep
from bandit_core.experiments.trials import PLAN_ROUNDS, ROUNDS, RUNS, Axes, parse_axes
from bandit_core.settings.record import Settings, define_setting
from bandit_core.settings.validators import ChoiceValidator, VectorValidator
from bandit_core.simulation.environment import Environment
from bandit_core.simulation.scenario import Scenario

from ..live.live_provider import MAX_PAGE_ROUND

QUESTIONS = {
    "audit": "Does the guarantee hold?",
    "sweep": "What do λ, δ, m₂ and d do?",
    "compare": "Which policy?",
    "plan": "When will we know?",
}
DEFAULT_SWEEP_VALUES: dict[str, tuple[float, ...]] = {
    "lam": (0.01, 0.1, 1, 10, 100),
    "delta": (0.001, 0.01, 0.05, 0.2, 0.5),
    "m2": (0.1, 0.3, 1, 3, 10),
    "d": (1, 2, 3, 5, 10, 20),
    "bonus_scale": (0, 0.1, 0.2, 0.5, 1, 2),
    "arms": (2, 5, 10, 20, 50, 100),
    "noise": (0.1, 0.3, 1, 3, 10),
    "true_noise": (0.25, 0.5, 1, 1.5, 2),
    "theta_norm": (0.25, 0.5, 1, 2, 4),
    "tolerance": (0.05, 0.1, 0.2, 0.5, 1),
}
NO_SETTING = "nothing"
MAX_CPU_SECONDS = 120  # of one core, as estimated
_TARGET_SECONDS, _MIN_RUN_COUNT, _MAX_VALUE_COUNT = 1.5, 20, 12
_PLAN_TARGET_SECONDS = 7  # the estimate counts every round, but most runs of a plan stop early


class _SettingNameValidator(ChoiceValidator):
    """Also accepts a name as the command line spells it, such as "true-noise"."""

    def parse_value(self, value: Any) -> str:
        return super().parse_value(str(value).replace("-", "_"))


class _ValueListValidator(VectorValidator):
    """Ignores empty entries, as `--vary` does."""

    def parse_value(self, value: Any) -> tuple[float, ...]:
        if isinstance(value, str):
            value = [entry for entry in value.strip().strip("()[]").split(",") if entry.strip()]
        return super().parse_value(value)


@dataclass(frozen=True, kw_only=True)
class ExploreSettings(Settings):
    experiment: str = define_setting(
        "experiment", "The question.", ChoiceValidator(tuple(QUESTIONS)), "audit"
    )
    runs: int | None = define_setting("runs", RUNS.description, RUNS.validator)
    rounds: int | None = define_setting("rounds", ROUNDS.description, ROUNDS.validator)
    vary: str = define_setting(
        "vary", "The setting to sweep.", _SettingNameValidator(tuple(DEFAULT_SWEEP_VALUES)), "lam"
    )
    values: tuple[float, ...] | None = define_setting(
        "values", "Its values.", _ValueListValidator(_MAX_VALUE_COUNT)
    )
    against: str = define_setting(
        "against",
        "A second setting, for a heat map.",
        _SettingNameValidator((NO_SETTING, *DEFAULT_SWEEP_VALUES)),
        NO_SETTING,
    )
    against_values: tuple[float, ...] | None = define_setting(
        "its values", "The second setting's values.", _ValueListValidator(_MAX_VALUE_COUNT)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.get_axes()  # rejects values that the varied settings cannot take

    def get_axes(self) -> Axes:
        requested_axes = ((self.vary, self.values), (self.against, self.against_values))
        return parse_axes(
            (name, sorted(given or DEFAULT_SWEEP_VALUES[name]))
            for name, given in requested_axes
            if name != NO_SETTING
        )


def find_conflicts(old: ExploreSettings, changes: dict[str, Any]) -> Iterator[str]:
    """Yield the names of the settings that conflict with `changes`."""
    if "vary" in changes:
        yield "values"
    if changes.get("vary") == old.against:
        yield "against"
    if "against" in changes or changes.get("vary") == old.against:
        yield "against_values"


def create_experiment(settings: ExploreSettings, scenario: Scenario) -> Experiment[Any]:
    """Return the experiment. Unset `runs` and `rounds` are sized to take about a second."""
    construct = _get_constructor(settings, scenario)
    is_plan = settings.experiment == "plan"
    rounds = settings.rounds or (PLAN_ROUNDS if is_plan else ROUNDS).default
    target_seconds = _PLAN_TARGET_SECONDS if is_plan else _TARGET_SECONDS
    while (
        not settings.rounds
        and rounds > 10
        and construct(_MIN_RUN_COUNT, rounds).estimated_seconds > target_seconds
    ):
        rounds = _round_down_to_step(rounds - 1)
    default_run_count = _round_down_to_step(
        max(target_seconds / construct(1, rounds).estimated_seconds, 2)
    )
    return construct(settings.runs or default_run_count, rounds)


def _get_constructor(
    settings: ExploreSettings, scenario: Scenario
) -> Callable[[int, int], Experiment[Any]]:
    if settings.experiment == "plan":
        if scenario.tolerance is None and not scenario.fresh_arms:
            scenario = scenario.copy_with(tolerance=_suggest_tolerance(scenario))
        return partial(Plan, scenario)
    if settings.experiment != "sweep":
        return partial(Audit if settings.experiment == "audit" else Comparison, scenario)
    return partial(Sweep, scenario, vary=settings.get_axes())


def _suggest_tolerance(scenario: Scenario) -> float:
    """Return a round number up to a tenth of the gap between the best and the worst arm."""
    largest_gap = Environment(scenario).largest_gap or 1
    return float(f"{_round_down_to_step(max(largest_gap / 10, 1e-12)):g}")


def _round_down_to_step(limit: float) -> int:
    power = 10 ** math.floor(math.log10(limit))
    return max(step * power for step in (1, 2, 5) if step * power <= limit)


def check_page_limits(experiment: Experiment[Any]) -> str | None:
    """Return the reason why `experiment` is too large for the page, or None."""
    if experiment.estimated_seconds > MAX_CPU_SECONDS:
        return (
            f"That is about {math.ceil(experiment.estimated_seconds):,} seconds of work for one "
            f"core, and this page stops at {MAX_CPU_SECONDS}."
        )
    if experiment.rounds > MAX_PAGE_ROUND:
        return f"This page plays at most {MAX_PAGE_ROUND:,} rounds a run."
    return None
