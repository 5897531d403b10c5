"""Compare a run with a pinned one: their frames, their labels and their table."""

import math
from collections.abc import Mapping

from bandit_core.formatting import format_compact
from bandit_core.simulation.policies import POLICY_LABELS
from bandit_core.simulation.scenario import Scenario

from ..charts.frame_batch import FrameBatch, PinnedBatch
from ..charts.traces import truncate_label
from ..player.board_spec import Dynamic
from ..player.frame_values import PiecewiseConstant
from ..player.protocol import ProgressTask
from .frame_sampler import FrameSampler

_MAX_VALUE_LENGTH = 24
_MAX_CHART_LABEL_LENGTH = 12
_MAX_LISTED_DIFFERENCE_COUNT = 3
_GENERATED_VALUES = {
    "theta": "random θ*",
    "arm_vectors": "random arms",
    "choices": "no choices by hand",
}


def sample_pinned_run(
    sampler: FrameSampler, scenario: Scenario, batch: FrameBatch
) -> ProgressTask[PinnedBatch]:
    """Sample the pinned run of `sampler` at the rounds of `batch`, a batch of `scenario`."""
    frames = yield from sampler.sample_matching_frames(batch, math.inf)
    labels = describe_differences(sampler.scenario, scenario)
    if not all(0 < len(label) <= _MAX_CHART_LABEL_LENGTH for label in labels):
        labels = "pinned", "current"
    return PinnedBatch(
        frames.frames,
        frames.durations_ms,
        frames.history,
        frames.keyframes,
        frames.stepping,
        scenario=sampler.scenario,
        theta_star=sampler.run.world.theta_star,
        label=labels[0],
        current_label=labels[1],
        has_same_features=has_same_features(sampler.scenario, scenario),
    )


def has_same_features(first: Scenario, second: Scenario) -> bool:
    """Return False if some coordinate has a different name in each scenario."""
    pairs = zip(first.feature_names or (), second.feature_names or (), strict=False)
    return all(first_name == second_name for first_name, second_name in pairs)


def describe_differences(pinned: Scenario, current: Scenario) -> tuple[str, str]:
    """Return each scenario's values of the settings that differ, as plain text."""
    implied_names = pinned.get_implied_values().keys() & current.get_implied_values().keys()
    names = [
        name
        for name in Scenario.get_definitions()
        if name not in implied_names and getattr(pinned, name) != getattr(current, name)
    ]
    # A table's names differ whenever the table does.
    if "arm_vectors" in names:
        names = [name for name in names if name not in ("arm_names", "feature_names")]
    if "theta" in names:
        names = [name for name in names if name != "theta_norm"]

    def describe_scenario(scenario: Scenario, other: Scenario) -> str:
        listed_names = names[:_MAX_LISTED_DIFFERENCE_COUNT]
        texts = [_describe_setting(name, scenario, other) for name in listed_names]
        other_count = len(names) - len(listed_names)
        return ", ".join(texts) + (f" and {other_count} more" if other_count else "")

    return describe_scenario(pinned, current), describe_scenario(current, pinned)


def _describe_setting(name: str, scenario: Scenario, other: Scenario) -> str:
    setting = Scenario.get_definitions()[name]
    value, other_value = getattr(scenario, name), getattr(other, name)
    if name == "policy":
        return POLICY_LABELS[value]
    if name == "fresh_arms":
        return "fresh arms" if value else "fixed arms"
    if value in (None, ()):
        unset_text = f"{setting.label} = R" if name == "true_noise" else f"no {setting.label}"
        return _GENERATED_VALUES.get(name, unset_text)
    if name == "theta" and other_value and len(value) == len(other_value):
        indices = [i for i, entry in enumerate(value) if entry != other_value[i]]
        if len(indices) == 1:
            feature_name = truncate_label(scenario.get_feature_name(indices[0]), _MAX_VALUE_LENGTH)
            return f"θ* of {feature_name} = {value[indices[0]]:.10g}"
    if name == "arm_vectors":
        return _describe_arms(scenario, other)
    label = {"theta": "θ*"}.get(name, setting.label)
    return f"{label} = {truncate_label(setting.validator.format_value(value), _MAX_VALUE_LENGTH)}"


def _describe_arms(scenario: Scenario, other: Scenario) -> str:
    """Name the first cell that differs between two tables of one shape, or else give the shape."""
    vectors, other_vectors = scenario.arm_vectors, other.arm_vectors
    if not (vectors and other_vectors) or (scenario.arms, scenario.d) != (other.arms, other.d):
        return f"your {scenario.arms:,} arms of {scenario.d} features"
    row = next(i for i in range(scenario.arms) if vectors[i] != other_vectors[i])
    column = next(i for i in range(scenario.d) if vectors[row][i] != other_vectors[row][i])
    cell_name = f"{scenario.get_feature_name(column)} of {scenario.get_arm_name(row)}"
    text = f"{truncate_label(cell_name, 2 * _MAX_VALUE_LENGTH)} = {vectors[row][column]:.10g}"
    is_only_difference = (vectors[row][column + 1 :], vectors[row + 1 :]) == (
        other_vectors[row][column + 1 :],
        other_vectors[row + 1 :],
    )
    return text if is_only_difference else f"{text} and other cells"


def build_run_table(
    scenario: Scenario, batch: FrameBatch, pinned: PinnedBatch, attributes: Mapping[str, str]
) -> list[list[Dynamic[str]]]:
    """Return a header and a row for each run. `attributes` maps a column to a frame's attribute."""
    has_tolerance = scenario.tolerance is not None or pinned.scenario.tolerance is not None

    def format_round(first_round: int | None) -> str:
        return "not yet" if first_round is None else f"{first_round:,}"

    def build_row(title: str, run: FrameBatch, tolerance: float | None) -> list[Dynamic[str]]:
        cells: list[Dynamic[str]] = [title]
        for name in attributes.values():
            cells.append(PiecewiseConstant(map(format_compact, run.get_column(name).tolist())))
        if has_tolerance:
            rounds = PiecewiseConstant(run.get_column("first_certified"), format_round)
            cells.append("–" if tolerance is None else rounds)
        return cells

    pinned_text, current_text = describe_differences(pinned.scenario, scenario)
    return [
        ["", *attributes, *(["certified"] if has_tolerance else [])],
        build_row(f"Current: {current_text or 'change anything'}", batch, scenario.tolerance),
        build_row(f"Pinned: {pinned_text or 'the same run'}", pinned, pinned.scenario.tolerance),
    ]
