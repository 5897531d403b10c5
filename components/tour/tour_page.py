"""The Tour page: step through the scenes of `story.py`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import streamlit as st

from bandit_core.errors import InputError
from bandit_core.formatting import format_exact
from bandit_core.settings.record import Setting
from bandit_core.settings.validators import IntegerValidator

from ..live.hand_choices import CHOICE_SETTING, apply_hand_choices
from ..player.streamlit_component import (
    SeekCommand,
    create_initial_seek,
    get_requested_round,
    render_player,
)
from ..shell import query_params, scenario_controls
from ..shell.page_spelling import format_for_address
from ..shell.session_state import get_state, store_state
from ..shell.settings_form import render_errors
from .log_scene import LogSceneProvider
from .run_scene import RunSceneProvider
from .scene_sliders import apply_slider_values, get_slider_values
from .story import LAST_VISITOR, SAMPLE_ROWS, SCENES

_SCENE = Setting("scene", "", IntegerValidator(1, len(SCENES)))
_VARIANT = Setting("try", "", IntegerValidator(1, max(len(scene.variants) for scene in SCENES)))


@dataclass
class TourPageState:
    provider: RunSceneProvider | LogSceneProvider = field(init=False)
    seek_command: SeekCommand = field(init=False)
    exit_round: int | None = None  # set when the viewer asks for the full board at that round
    validation_errors: list[str] = field(default_factory=list)

    def open_scene(self, index: int) -> None:
        index = min(max(index, 0), len(SCENES) - 1)
        scene = SCENES[index]
        self.provider = LogSceneProvider(index) if scene.uses_log else RunSceneProvider(index)
        self.seek_command = SeekCommand(scene.round, scene.playing)

    def toggle_variant(self, index: int) -> None:
        scene = SCENES[self.provider.scene_index]
        # A click may arrive after the scene has changed.
        if isinstance(self.provider, RunSceneProvider) and index < len(scene.variants):
            self.provider.toggle_variant(scene.variants[index])
            if scene.playing:
                self.seek_command = SeekCommand(scene.round)

    def apply_changes(self, changes: Mapping[str, str]) -> None:
        """Apply clicks on offers, or sliders' values. This may run outside the script thread."""
        if CHOICE_SETTING in changes:
            if provider := self._find_provider("offers"):
                scenario = provider.sampler.scenario
                provider.set_scenario(apply_hand_choices(scenario, changes[CHOICE_SETTING]))
        elif provider := self._find_provider("sliders"):
            provider.set_scenario(apply_slider_values(provider.sampler.scenario, changes))

    def restore_controls(self, query: Mapping[str, str]) -> None:
        """Apply the parameters of `create_query`, other than `scene`."""
        if "try" in query:
            self.toggle_variant(_VARIANT.parse_value("try", query["try"]) - 1)
        if provider := self._find_provider("sliders"):
            for name in get_slider_values(provider.sampler.scenario):
                self.apply_changes({name: query[name]} if name in query else {})
        if (provider := self._find_provider("offers")) and "choices" in query:
            provider.set_scenario(provider.sampler.scenario.copy_with(choices=query["choices"]))

    def create_query(self) -> dict[str, str]:
        provider = self.provider
        query = {"scene": str(provider.scene_index + 1)}
        if not isinstance(provider, RunSceneProvider):
            return query
        scene, scenario = provider.scene, provider.sampler.scenario
        if variant := provider.variant:
            return query | {"try": str(scene.variants.index(variant) + 1)}
        if scenario.choices:
            query["choices"] = ",".join(map(str, scenario.choices))
        initial_values = get_slider_values(scene.create_scenario())
        return query | {
            name: format_exact(value)
            for name, value in get_slider_values(scenario).items()
            if value != initial_values[name]
        }

    def _find_provider(self, controls: str) -> RunSceneProvider | None:
        """Return the provider, unless its scene lacks `controls`."""
        provider = self.provider
        is_match = isinstance(provider, RunSceneProvider) and provider.scene.controls == controls
        return cast(RunSceneProvider, provider) if is_match else None


def render_page() -> None:
    query_params.restore_page(_restore_state)
    state = get_state(TourPageState, _create_initial_state)
    provider, scene = state.provider, SCENES[state.provider.scene_index]
    if state.exit_round is not None:
        exit_round, state.exit_round = state.exit_round, None
        _open_full_board(provider, exit_round)
    st.html(Path(__file__).with_name("tour.css"))
    render_errors("tour", state.validation_errors)
    state.validation_errors = []
    actions = {
        "move": lambda offset: state.open_scene(state.provider.scene_index + int(offset)),
        "variant": lambda index: state.toggle_variant(int(index)),
        "open": lambda _: setattr(state, "exit_round", get_requested_round("tour")),
    }
    with st.container(key="tour"):
        render_player("tour", provider, state.seek_command, actions, state.apply_changes)
    with st.expander("The maths"):
        st.markdown(scene.maths)
    query_params.write_query(state.create_query(), has_player=True)


def _create_initial_state() -> TourPageState:
    state = TourPageState()
    state.open_scene(0)
    state.seek_command = create_initial_seek(SCENES[0].round, SCENES[0].playing)
    return state


def _restore_state(query: dict[str, str]) -> None:
    state = store_state(_create_initial_state())
    try:
        state.open_scene(_SCENE.parse_value("scene", query.get("scene", 1)) - 1)
        state.restore_controls(query)
    except InputError as error:
        state.validation_errors.append(format_for_address(error))
    scene = SCENES[state.provider.scene_index]
    max_round = SAMPLE_ROWS if scene.uses_log else LAST_VISITOR
    position = query_params.parse_position(query, max_round, state.validation_errors)
    name, start_round = position or ("from" if scene.playing else "round", scene.round)
    state.seek_command = query_params.create_visit_seek(start_round, playing=name != "round")


def _open_full_board(provider: RunSceneProvider | LogSceneProvider, start_round: int) -> None:
    if isinstance(provider, RunSceneProvider):
        scenario_controls.open_run_on_live(provider.sampler.scenario, start_round)
    query_params.open_page("monitor", {"log": "sample", "follow": str(start_round)})
