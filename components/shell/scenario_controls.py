"""The scenario that a viewer's pages share, and its controls."""

from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

import streamlit as st

from bandit_core.formatting import to_kebab_case
from bandit_core.simulation.policies import POLICY_LABELS
from bandit_core.simulation.scenario import Scenario

from . import query_params
from .page_spelling import to_query
from .session_state import get_state
from .settings_form import SettingsForm
from .watch_arguments import is_watch_mode

MAIN_SETTINGS = ("lam", "delta", "m2", "d")
# Giving a key's setting unsets the settings listed for it.
_CONFLICTS = {
    "theta": ("d", "theta_norm"),
    "arms": ("choices",),
    "arm_vectors": ("d", "arms", "fresh_arms", "choices"),
    "arm_names": ("arms", "fresh_arms"),
    "feature_names": ("d",),
    "tolerance": ("fresh_arms",),
    "choices": ("fresh_arms",),
    "fresh_arms": ("arm_vectors", "arm_names", "tolerance", "choices"),
}


class ScenarioForm(SettingsForm[Scenario]):
    """The form that Live and Explore both edit."""


def _find_conflicts(_: Scenario, changes: dict[str, Any]) -> Iterator[str]:
    return (other for name, value in changes.items() if value for other in _CONFLICTS.get(name, ()))


def create_scenario_form(scenario: Scenario) -> ScenarioForm:
    return ScenarioForm("scenario", scenario, [], _find_conflicts)


def get_scenario_form() -> ScenarioForm:
    return get_state(ScenarioForm, lambda: create_scenario_form(Scenario()))


def restore_scenario(query: Mapping[str, str]) -> ScenarioForm:
    """Set this viewer's scenario to the one in `query`, and ignore all other parameters."""
    form = get_scenario_form()
    names = query_params.SCENARIO_PARAMETERS
    query = {key: text for key, text in query.items() if to_kebab_case(key) in names}
    form.value, form.validation_errors = query_params.parse_valid_parameters(Scenario, query)
    return form


def create_live_query(scenario: Scenario, note: str = "") -> dict[str, str]:
    """Return Live's query. `note` is the key of an explanation in live/presets.py."""
    # Under `watch`, a query without scenario parameters opens the log.
    required_query = {"seed": "0"} if is_watch_mode() else {}
    return required_query | to_query(scenario) | ({"note": note} if note else {})


def open_run_on_live(scenario: Scenario, start_round: int, note: str = "") -> NoReturn:
    """Switch to the Live page, paused at `start_round` of `scenario`."""
    query_params.open_page("", create_live_query(scenario, note) | {"round": str(start_round)})


def render_main_controls(form: ScenarioForm) -> None:
    """Render sliders for a page without a board, whose own sliders would replace these."""
    for name in MAIN_SETTINGS:
        form.render_slider(name, disabled=name in form.value.get_implied_values())


def render_advanced_controls(form: ScenarioForm, has_exact_values: bool = True) -> None:
    """`has_exact_values` adds text fields for the settings of `render_main_controls`."""
    groups: dict[str, tuple[str, ...]] = {
        "The policy": ("policy", "bonus_scale", "noise", "choices"),
        "The world": (
            *("seed", "arms", "fresh_arms", "theta_norm", "true_noise", "noise_kind"),
            *("theta", "arm_vectors", "arm_names", "feature_names"),
        ),
    }
    if has_exact_values:
        groups["Exact values"] = MAIN_SETTINGS
    for title, names in groups.items():
        expander = st.expander(title, key=f"scenario-{title}", on_change="rerun")
        if not expander.open:  # hidden widgets would load their scripts before the first chart
            continue
        with expander:
            for name in names:
                options = {"format_func": POLICY_LABELS.get} if name == "policy" else {}
                form.render_field(name, disabled=name in form.value.get_implied_values(), **options)
