"""The Live page: play one simulated run."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import streamlit as st

from bandit_core.errors import InputError
from bandit_core.simulation.scenario import Scenario

from ..export.export_controls import render_export_controls
from ..player.streamlit_component import (
    ActionHandlers,
    SeekCommand,
    create_initial_seek,
    get_requested_round,
    render_player,
)
from ..shell import navigation, query_params, scenario_controls
from ..shell.page_spelling import format_for_address, format_for_page
from ..shell.scenario_controls import ScenarioForm
from ..shell.session_state import find_state, get_state, store_state
from ..shell.settings_actions import create_changed_record, parse_changes
from .arm_editor import render_arm_editor
from .hand_choices import CHOICE_SETTING, apply_hand_choices
from .live_provider import MAX_PAGE_ROUND, LiveFrameProvider, check_work_limit
from .pin_query import create_pin_query, is_pin_parameter, parse_pin_query
from .presets import PRESETS, Preset, get_explanation

_HAND_PARAMETER = "hand"


@dataclass
class LivePageState:
    form: ScenarioForm
    provider: LiveFrameProvider
    seek_command: SeekCommand
    note: str = ""  # the key of `provider.explanation`

    def set_note(self, note: str) -> None:
        self.provider.explanation = get_explanation(note, self.form.value)
        self.note = note if self.provider.explanation else ""

    def set_scenario(self, scenario: Scenario) -> None:
        """Raise `InputError` if `scenario` is too slow to reach the displayed round."""
        if scenario != self.provider.sampler.scenario:
            self.provider.check_scenario(scenario)
            self.form.value = scenario
            self.provider.set_scenario(scenario)
            self.set_note("")

    def apply_changes(self, changes: Mapping[str, str]) -> None:
        """Apply a slider's or a button's changes. This may run outside the script thread."""
        settings = {name: text for name, text in changes.items() if name != CHOICE_SETTING}
        scenario = create_changed_record(self.form, settings)
        if CHOICE_SETTING in changes:
            scenario = apply_hand_choices(scenario, changes[CHOICE_SETTING])
        self.set_scenario(scenario)
        self.provider.is_by_hand |= CHOICE_SETTING in changes
        self.form.validation_errors = []

    def start_hand_play(self) -> None:
        """Pause after the last choice by hand, or at round 0, where one arm changes the most."""
        self.provider.is_by_hand = not self.form.value.fresh_arms
        self.seek_command = SeekCommand(len(self.form.value.choices), playing=False)

    def resume_policy(self, start_round: int) -> None:
        """Play from `start_round`, without the choices that the viewer has stepped back over."""
        self.set_scenario(self.form.value.copy_with(choices=self.form.value.choices[:start_round]))
        self.provider.is_by_hand, self.provider.previous_sampler = False, None
        self.seek_command = SeekCommand(start_round, playing=True)

    def create_actions(self, get_round: Callable[[], int]) -> ActionHandlers:
        """`get_round` returns the round that was displayed when the action was requested."""
        return {
            "new_seed": lambda _: self.apply_changes({"seed": str(random.randrange(1_000_000))}),
            "set": lambda text: self.apply_changes(parse_changes(text)),
            "hand": lambda _: self.start_hand_play(),
            "resume": lambda _: self.resume_policy(get_round()),
            "pin": lambda _: self.provider.set_pinned_scenario(self.form.value),
            "unpin": lambda _: self.provider.set_pinned_scenario(None),
        }

    def create_query(self) -> dict[str, str]:
        query = scenario_controls.create_live_query(self.form.value, self.note)
        if pinned := self.provider.pinned_scenario:
            query |= create_pin_query(pinned, self.form.value)
        return query | ({_HAND_PARAMETER: "1"} if self.provider.is_by_hand else {})


def render_page() -> None:
    query_params.restore_page(_restore_state)
    form = scenario_controls.get_scenario_form()
    state = get_state(
        LivePageState,
        lambda: LivePageState(form, LiveFrameProvider(form.value), create_initial_seek(0, True)),
    )
    try:
        state.set_scenario(form.value)  # the sidebar or Explore may have changed it
    except InputError as error:
        form.value = state.provider.sampler.scenario
        form.validation_errors = [format_for_page(error)]
    with st.sidebar:
        tour_page = navigation.get_page("tour")
        st.page_link(tour_page, label="New here? Take the tour", icon=":material/tour:")
        _render_presets()
        edits_arms = st.button("Your own arms", icon=":material/table:", width="stretch")
        st.button(
            "Play by hand",
            icon=":material/touch_app:",
            on_click=state.start_hand_play,
            disabled=form.value.fresh_arms,
            width="stretch",
        )
        _render_tolerance(form)
        scenario_controls.render_advanced_controls(form, has_exact_values=False)
        state.provider.export_values = render_export_controls(form.value)
    form.render_errors()
    actions = state.create_actions(lambda: get_requested_round("live"))
    render_player("live", state.provider, state.seek_command, actions, state.apply_changes)
    query_params.write_query(state.create_query(), has_player=True)
    render_arm_editor(form.value, state.set_scenario, should_open=edits_arms)


def _restore_state(query: dict[str, str]) -> None:
    form = scenario_controls.restore_scenario(query)
    unknown_query = query_params.drop_shared_parameters(query)
    note = unknown_query.pop("note", "")
    is_by_hand = unknown_query.pop(_HAND_PARAMETER, "0") not in ("0", "false")
    unknown_query = {key: text for key, text in unknown_query.items() if not is_pin_parameter(key)}
    form.validation_errors += query_params.parse_valid_parameters(Scenario, unknown_query)[1]
    position = query_params.parse_position(query, MAX_PAGE_ROUND, form.validation_errors)
    position_name, start_round = position or (
        ("round", len(form.value.choices)) if is_by_hand else ("from", 0)
    )
    try:
        check_work_limit(form.value, start_round)
    except InputError as error:
        form.validation_errors.append(format_for_page(error))
        position_name, start_round = "round", 0
    # An unchanged run keeps its checkpoints, so that Back does not simulate it again.
    state = find_state(LivePageState)
    is_unchanged = state and state.provider.sampler.scenario == form.value
    provider = state.provider if state and is_unchanged else LiveFrameProvider(form.value)
    provider.is_by_hand = is_by_hand and not form.value.fresh_arms
    provider.set_pinned_scenario(_restore_pin(query, form, start_round))
    seek_command = query_params.create_visit_seek(start_round, playing=position_name != "round")
    store_state(LivePageState(form, provider, seek_command)).set_note(note)


def _restore_pin(query: Mapping[str, str], form: ScenarioForm, start_round: int) -> Scenario | None:
    try:
        if pinned := parse_pin_query(query, form.value):
            check_work_limit(pinned, start_round)
    except InputError as error:
        form.validation_errors.append(f"The pinned run: {format_for_address(error)}")
        return None
    return pinned


def _open_preset(preset: Preset) -> None:
    form = scenario_controls.get_scenario_form()
    form.value, form.validation_errors = preset.scenario, []
    state = LivePageState(form, LiveFrameProvider(form.value), SeekCommand(preset.round))
    if previous_state := find_state(LivePageState):
        state.provider.pinned_sampler = previous_state.provider.pinned_sampler
    store_state(state).set_note(preset.note)


def _render_tolerance(form: ScenarioForm) -> None:
    expander = st.expander("When will we know?", key="live-tolerance", on_change="rerun")
    if expander.open:
        with expander:
            form.render_field("tolerance", placeholder="such as 0.1")
            st.caption(
                "A pick is certified once no other arm can beat it by more than this. "
                "The policy LinGapE aims to get there soonest."
            )


def _render_presets() -> None:
    with st.container(key="presets"):
        st.caption("Telling cases")
        for preset in PRESETS:
            st.button(preset.name, on_click=_open_preset, args=(preset,), width="stretch")
