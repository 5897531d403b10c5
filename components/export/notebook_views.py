"""The kernel's side of one displayed board, for a simulation or for a log."""

import time
from collections.abc import Callable, Generator, Mapping
from dataclasses import asdict, replace
from typing import Any, cast

from bandit_core.errors import InputError
from bandit_core.monitoring.accumulator import MonitorState
from bandit_core.monitoring.log_view import LogView
from bandit_core.monitoring.poller import LogPoller, PollStatus
from bandit_core.settings.log_settings import VIEW_SETTING_NAMES, LogSettings
from bandit_core.simulation.scenario import Scenario

from ..live.live_page import LivePageState
from ..live.live_provider import LiveFrameProvider
from ..monitor.log_provider import LogFrameProvider
from ..player.player_endpoint import PlayerEndpoint
from ..player.protocol import FrameProvider
from ..player.streamlit_component import SeekCommand
from ..shell.page_spelling import check_parameter_names, format_for_page
from ..shell.scenario_controls import create_scenario_form
from ..shell.settings_actions import parse_changes

_TIME_SLICE_SECONDS = 0.1  # between slices, the kernel can run a cell or take a newer request

type Message = tuple[dict[str, Any], list[bytes]]  # content and buffers, for notebook_widget.js


class BoardView:
    """Answers a player's requests in time slices, and applies its actions."""

    def __init__(
        self, provider: FrameProvider, actions: Mapping[str, Callable[[str], None]]
    ) -> None:
        self._endpoint, self._actions = PlayerEndpoint(provider), actions
        self._endpoint.action_names = set(actions)
        self._steps: Generator[bytes | None] | None = None
        self._action_round = 0

    def get_seek_command(self) -> SeekCommand:
        raise NotImplementedError

    def describe_state(self) -> dict[str, Any]:
        return {
            "identity": self._endpoint.provider.identity,
            "seek": asdict(self.get_seek_command()),
        }

    def handle_request(self, request: dict[str, Any] | None) -> Message:
        """Start `request`, cancelling the last one. If it is None, continue the last one."""
        if request:
            if self._steps:
                self._steps.close()
            self._steps = self._endpoint.handle_payload(request)
        deadline = time.monotonic() + _TIME_SLICE_SECONDS
        replies: list[bytes] = []
        for reply in self._steps or ():
            if reply:
                replies = [reply]  # it supersedes a reply that reported progress
            if time.monotonic() > deadline:
                return {"is_unfinished": True}, replies
        return self._apply_pending_action(), replies

    def _apply_pending_action(self) -> dict[str, Any]:
        if not self._endpoint.pending_actions:
            return {}
        action = self._endpoint.pending_actions.popleft()
        self._action_round = action.round
        try:
            self._actions[action.name](action.argument)
        except InputError as error:
            return {"message": format_for_page(error)}
        return self.describe_state()


class RunView(BoardView):
    def __init__(self, scenario: Scenario, start_round: int) -> None:
        seek_command = SeekCommand(start_round, playing=False)
        provider = LiveFrameProvider(scenario)
        self._state = LivePageState(create_scenario_form(scenario), provider, seek_command)
        super().__init__(provider, self._state.create_actions(lambda: self._action_round))
        self._endpoint.apply_settings = self._state.apply_changes

    @property
    def settings(self) -> Scenario:
        return self._state.form.value

    def get_seek_command(self) -> SeekCommand:
        return self._state.seek_command


class _StateReader:
    """The part of `LogPoller` that a provider uses, over a `Monitor`'s immutable state."""

    def __init__(self, state: MonitorState) -> None:
        self.state, self.status = state, PollStatus("finished")

    def poll(self, seconds: float = 0) -> PollStatus:
        return self.status

    def view(self, **overrides: Any) -> LogView:
        return LogView(self.state, **overrides)


class MonitorView(BoardView):
    def __init__(self, state: MonitorState, settings: LogSettings, start_round: int) -> None:
        self._reader = _StateReader(state)
        self._provider = LogFrameProvider(cast(LogPoller, self._reader), settings, "LOG", False)
        self._seek_command = SeekCommand(start_round, playing=False)
        super().__init__(
            self._provider, {"set": lambda text: self._apply_changes(parse_changes(text))}
        )
        self._endpoint.apply_settings = self._apply_changes

    @property
    def settings(self) -> LogSettings:
        return self._provider.settings

    def get_seek_command(self) -> SeekCommand:
        return self._seek_command

    def set_state(self, state: MonitorState) -> None:
        """Show `state` at its last round."""
        reader = self._reader
        reader.state = state
        reader.status = replace(reader.status, generation=reader.status.generation + 1)
        self._seek_command = SeekCommand(state.snapshots[-1].round, playing=False)

    def _apply_changes(self, changes: Mapping[str, str]) -> None:
        check_parameter_names(LogSettings, changes)
        if other_names := sorted(changes.keys() - set(VIEW_SETTING_NAMES)):
            keywords = ", ".join(f"{name}={changes[name] or None!r}" for name in other_names)
            raise InputError(f"A Monitor keeps no rows. Read them into a new one with {keywords}.")
        values = {name: text or None for name, text in changes.items()}
        self._provider.settings = self.settings.copy_with(**values)
