"""The player's requests, and a frame provider's replies."""

import hashlib
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, Protocol

from bandit_core.errors import InputError
from bandit_core.settings.validators import IntegerValidator, NumberValidator

from .board_spec import BoardBatch

PREFETCHED_STEP_COUNT = 8  # sent while paused, so that Step needs no request

# A task yields its completed fraction about every 20 ms, so that it can be shown or cancelled.
type ProgressTask[Result] = Generator[float, None, Result]


@dataclass(frozen=True)
class FrameRequest:
    """A request for `seconds` of playback from round `start`, or for an `action` at that round."""

    start: int = 0
    speed: float = 0  # 0 while paused
    seconds: float = 0
    is_seek: bool = True  # whether `start` is a seek, and does not continue the previous batch
    following: bool = False  # whether playback tracks the end of a growing log
    selections: dict[str, Any] = field(default_factory=dict)  # selected index by `Dropdown.name`
    action: str | None = None
    options: dict[str, bool] = field(default_factory=dict)  # by `Checkbox.name`
    settings: dict[str, str] = field(default_factory=dict)  # new values by `Slider.name`
    is_dragging: bool = False  # whether a slider is held, so that the axes must not move
    hidden_panels: frozenset[str] = frozenset()  # ids of the charts that may be omitted
    step_count: int = PREFETCHED_STEP_COUNT  # frames after `start` while paused

    @classmethod
    def from_json(cls, payload: dict[str, Any]) -> FrameRequest:
        """Validate the JSON object that the player sent."""
        return cls(
            start=IntegerValidator(0, 2**53).parse_value(payload["start"]),
            speed=NumberValidator(0, 64).parse_value(payload["speed"]),
            seconds=NumberValidator(0, 4).parse_value(payload["seconds"]),
            is_seek=bool(payload["is_seek"]),
            following=bool(payload["following"]),
            selections=dict(payload["selections"]),
            action=payload.get("action"),
            options={name: bool(value) for name, value in dict(payload.get("options", {})).items()},
            settings={name: str(text) for name, text in dict(payload.get("settings", {})).items()},
            is_dragging=bool(payload.get("is_dragging")),
            hidden_panels=frozenset(payload.get("hidden_panels", ())),
            step_count=IntegerValidator(0, PREFETCHED_STEP_COUNT).parse_value(
                payload.get("step_count", PREFETCHED_STEP_COUNT)
            ),
        )


class WorkLimitError(InputError):
    """A request needs more computation than a page allows, so repeating it cannot succeed."""


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes


@dataclass(frozen=True)
class BatchReply:
    batch: BoardBatch


@dataclass(frozen=True)
class FileReply:
    file: Download


@dataclass(frozen=True)
class MessageReply:
    message: str
    is_refusal: bool | None = None  # whether the player must abandon its seek instead of retrying


@dataclass(frozen=True)
class ProgressReply:
    progress: float  # the completed fraction; another reply follows


type Reply = BatchReply | FileReply | MessageReply | ProgressReply


class FrameProvider(Protocol):
    @property
    def identity(self) -> str:
        """A string that changes whenever the frames already sent become stale."""

    def handle_request(self, request: FrameRequest) -> ProgressTask[Reply]:
        """Return a batch of frames, or the file that `request.action` names."""


def create_error_reply(error: InputError, message: str) -> MessageReply:
    """Return the reply that shows `message`, which is `error` as the page spells it."""
    return MessageReply(message, isinstance(error, WorkLimitError) or None)


def compute_identity(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def run_to_completion[Result](
    task: ProgressTask[Result], on_progress: Callable[[float], None] = lambda _: None
) -> Result:
    """Return the result of `task`, passing each fraction that it yields to `on_progress`."""
    while True:
        try:
            on_progress(next(task))
        except StopIteration as stop:
            return stop.value
