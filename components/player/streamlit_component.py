"""The player as a Streamlit component, whose requests go to a `FrameProvider`."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field

import streamlit as st

from bandit_core.errors import InputError

from ..server.channel_component import mount_component
from ..shell.page_spelling import format_for_page
from ..shell.session_state import get_state
from .player_endpoint import PlayerEndpoint, SettingsCallback
from .protocol import FrameProvider

type ActionHandlers = Mapping[str, Callable[[str], None]]

_INITIAL_SEEK_ID = "initial"  # as in js/player.js


@dataclass(frozen=True)
class SeekCommand:
    """A seek that the player applies once per `id`. `round=None` follows the end of a log."""

    round: int | None = 0
    playing: bool = True
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


def create_initial_seek(at_round: int | None, playing: bool) -> SeekCommand:
    """Return a seek that a player ignores if it has a position, as it does after reconnecting."""
    return SeekCommand(at_round, playing, _INITIAL_SEEK_ID)


@dataclass
class _PlayerStates:
    endpoints: dict[str, PlayerEndpoint] = field(default_factory=dict)
    action_rounds: dict[str, int] = field(default_factory=dict)
    error_message: str | None = None  # of the latest action, until it is displayed


def render_player(
    name: str,
    provider: FrameProvider,
    seek: SeekCommand,
    actions: ActionHandlers | None = None,
    apply_settings: SettingsCallback | None = None,
) -> None:
    """Show the board of `provider`. The browser stores the playback position under `name`.

    `actions` handles the buttons that change the page: the button "move:1" calls
    `actions["move"]("1")` on the script thread, and the page is then rerun.

    `apply_settings` receives the changes of the player's sliders, and must apply them to
    `provider`. It runs on a worker thread, so it must not call Streamlit.

    Conditional elements above the player must be inside a fixed container, or it is remounted.
    """
    states, actions = get_state(_PlayerStates, _PlayerStates), actions or {}
    endpoint = states.endpoints.setdefault(name, PlayerEndpoint(provider))
    endpoint.provider, endpoint.apply_settings = provider, apply_settings
    endpoint.action_names = set(actions)
    if endpoint.pending_actions:
        action = endpoint.pending_actions.popleft()
        states.action_rounds[name] = action.round
        try:
            if action.name in actions:
                actions[action.name](action.argument)
        except InputError as error:
            states.error_message = format_for_page(error)
        st.rerun()
    message, states.error_message = states.error_message, None
    data = {"name": name, "identity": provider.identity, "seek": asdict(seek), "message": message}
    mount_component("player/js/streamlit_entry.js", f"player-{name}", endpoint, data)


def get_requested_round(name: str) -> int:
    """Return the round that player `name` displayed when the current action was requested."""
    return get_state(_PlayerStates, _PlayerStates).action_rounds[name]
