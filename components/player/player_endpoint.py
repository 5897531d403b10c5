"""Handle a player's requests on the channel: apply settings, queue actions and compute frames."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from bandit_core.errors import InputError

from ..shell.page_spelling import format_for_page
from . import serialization
from .protocol import (
    FrameProvider,
    FrameRequest,
    MessageReply,
    ProgressReply,
    Reply,
    create_error_reply,
)

# Takes text by setting name. Raises `InputError` if the changes are invalid.
type SettingsCallback = Callable[[dict[str, str]], None]

_PROGRESS_INTERVAL_SECONDS = 0.3
_MAX_PENDING_ACTION_COUNT = 100


@dataclass(frozen=True)
class PageAction:
    """A click on the button "name:argument" while the player displayed `round`."""

    name: str
    argument: str
    round: int


class PlayerEndpoint:
    """One player's side of the server. Each script run sets the public attributes."""

    def __init__(self, provider: FrameProvider) -> None:
        self.provider = provider
        self.apply_settings: SettingsCallback | None = None
        self.action_names: Collection[str] = ()
        self.pending_actions: deque[PageAction] = deque(maxlen=_MAX_PENDING_ACTION_COUNT)
        self._last_action_id: object = None
        self._needs_rerun = False
        self._latest_request = object()
        self._lock = threading.Lock()  # after a reconnection, the old socket may still compute

    def handle_payload(self, payload: dict[str, Any]) -> Generator[bytes | None]:
        self._latest_request = this_request = object()
        with closing(self._generate_messages(payload)) as messages:
            while True:
                with self._lock:
                    try:
                        message = next(messages)
                    except StopIteration:
                        return
                yield message
                if self._latest_request is not this_request:
                    return

    def _generate_messages(self, payload: dict[str, Any]) -> Generator[bytes | None]:
        try:
            request = FrameRequest.from_json(payload)
            self._apply_changes(request.settings)
            if self._queue_action(payload, request):
                yield self._encode_reply(payload, None)
            else:
                yield None  # a newer request may already be waiting
                yield from self._compute_reply(payload, request)
        except InputError as error:
            yield self._encode_reply(payload, create_error_reply(error, format_for_page(error)))
        except Exception:  # the page must stay usable, because other settings may work
            logging.getLogger(__name__).exception("A request for frames failed")
            reply = MessageReply("This could not be drawn. The server’s log says why.")
            yield self._encode_reply(payload, reply)

    def _apply_changes(self, changes: dict[str, str]) -> None:
        if not (changes and self.apply_settings):
            return
        previous_identity = self.provider.identity
        self.apply_settings(changes)
        self._needs_rerun |= self.provider.identity != previous_identity

    def _queue_action(self, payload: dict[str, Any], request: FrameRequest) -> bool:
        """Return whether the request is an action of the page, and not one of the provider."""
        name, _, argument = (request.action or "").partition(":")
        if name not in self.action_names:
            return False
        if payload["id"] != self._last_action_id:  # a reconnection resends the request
            self._last_action_id = payload["id"]
            self.pending_actions.append(PageAction(name, argument, request.start))
        self._needs_rerun = True
        return True

    def _compute_reply(
        self, payload: dict[str, Any], request: FrameRequest
    ) -> Generator[bytes | None]:
        """Start again if a script run changes the provider, so that no reply mixes two runs."""
        identity, progress_time = None, time.monotonic() + _PROGRESS_INTERVAL_SECONDS
        while True:
            if identity != (current_identity := self.provider.identity):
                identity, task = current_identity, self.provider.handle_request(request)
            try:
                progress = next(task)
            except StopIteration as stop:
                if identity == self.provider.identity:
                    yield self._encode_reply(payload, stop.value, identity)
                    return
                progress = 0
            if time.monotonic() < progress_time:
                yield None
            else:
                progress_time = time.monotonic() + _PROGRESS_INTERVAL_SECONDS
                yield self._encode_reply(payload, ProgressReply(progress), identity)

    def _encode_reply(
        self, payload: dict[str, Any], reply: Reply | None, identity: str | None = None
    ) -> bytes:
        message = {"id": payload.get("id"), "identity": identity or self.provider.identity}
        if reply:
            message |= serialization.to_json_object(reply)
        if self._needs_rerun and not payload.get("is_dragging"):
            self._needs_rerun, message["rerun"] = False, True
        return serialization.encode_message(message)
