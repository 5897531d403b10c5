"""Errors in the contents of a log."""

from collections.abc import Sequence
from string.templatelib import Interpolation, Template
from typing import Any

from ..errors import InputError
from ..formatting import format_names, quote_value
from ..messages import Hint, Message, SettingOption

_BLANK_HINT = Hint(
    t" Give {SettingOption('blank', 'skip')} if that means 'not yet', "
    t"or {SettingOption('blank', 'zero')} if it means 'nothing'."
)


class InvalidRowError(InputError):
    """An invalid row. `row` counts from 1 below the header, and excludes empty rows."""

    def __init__(self, row: int, problem: str, column: str | None = None) -> None:
        self.row, self.problem, self.column = int(row), problem, column
        self.set_location(f"Row {row:,}")

    def set_location(self, location: str) -> None:
        """Start the message with `location`, which describes the row's origin."""
        if self.column is not None:
            location += f", column {quote_value(self.column)}"
        super().__init__(t"{location}: {self.problem}")

    def __reduce__(self) -> tuple[Any, ...]:
        # The default would call `__init__` with `args`, which hold only the message.
        return type(self).__new__, (type(self), *self.args), vars(self)


class BlankRewardError(InvalidRowError):
    """A reward is blank, and the `blank` setting does not specify how to treat it."""

    def __init__(self, row: int, column: str) -> None:
        super().__init__(row, Message(t"the reward is blank.{_BLANK_HINT}"), column)


class CardinalityError(InvalidRowError):
    """A column, such as an ID, exceeds the limit on distinct arms or levels."""


class LateRowError(InvalidRowError):
    """A row whose time is earlier than that of a row already counted."""


class LateRewardError(InputError):
    """A row of the rewards log whose unit has been closed and counted without it."""


OUT_OF_ORDER_ERRORS = (LateRowError, LateRewardError)  # reading the log again resolves them


class MissingColumnError(InputError):
    """The header lacks a column that the settings name."""


class PrivateText(str):
    """Part of a message that may hold cells of columns that the settings do not name.

    A list of columns is one: without a header, it is the first row. Interpolate it in a t-string.
    """


def get_public_message(error: InputError) -> Message:
    """Return the message without its `PrivateText`, for visitors, routes and notifications."""
    return Message(_remove_private_text(error.message.template))


def _remove_private_text(template: Template) -> Template:
    parts: list[str | Interpolation] = []
    for part in template:
        match part:
            case Interpolation(PrivateText()):
                pass
            case Interpolation(Message(template=nested) | (Template() as nested)):
                parts.append(Interpolation(_remove_private_text(nested)))
            case _:
                parts.append(part)
    return Template(*parts)


def describe_columns(names: Sequence[str]) -> PrivateText:
    return PrivateText(f" The columns are: {format_names(names) or 'none'}.")
