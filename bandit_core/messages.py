"""Messages that refer to settings, and leave their spelling to each front end.

    Message(t"The reward is blank. Give {SettingOption('blank', 'skip')}.")

reads `blank='skip'` in Python, names the flag in a terminal, and names the control on the page.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from string.templatelib import Interpolation, Template, convert
from typing import Self


@dataclass(frozen=True)
class SettingName:
    """A setting as the subject of a sentence, by its Python name."""

    name: str


@dataclass(frozen=True)
class SettingOption:
    """A setting that the reader should give, with the suggested `value` if there is one."""

    name: str
    value: object = None


@dataclass(frozen=True)
class Hint:
    """Advice that a front end omits when it shows a control for the same purpose."""

    template: Template


@dataclass(frozen=True)
class Spelling:
    """How one front end writes references to settings."""

    format_name: Callable[[str], str]
    format_option: Callable[[str, object], str]
    shows_hints: bool = True


PYTHON_SPELLING = Spelling(str, lambda name, value: name if value is None else f"{name}={value!r}")


class Message(str):
    """A string in `PYTHON_SPELLING` that keeps its template for `render_message`.

    An f-string or a `str` method returns plain text. Nest messages in t-strings to keep them.
    """

    template: Template

    def __new__(cls, text: str | Template) -> Self:
        template = text if isinstance(text, Template) else t"{text}"
        message = super().__new__(cls, render_message(template, PYTHON_SPELLING))
        message.template = template
        return message


def join_messages(parts: Iterable[str | Template], separator: str = " ") -> Message:
    """Concatenate the non-empty `parts`, keeping their references to settings."""
    items = [item for part in parts if part for item in (separator, Interpolation(part))]
    return Message(Template(*items[1:]))


def render_message(message: object, spelling: Spelling) -> str:
    """Return the text of a message, a template or an `InputError` in one front end's spelling."""
    match message:
        case SettingName(name):
            return spelling.format_name(name)
        case SettingOption(name, value):
            return spelling.format_option(name, value)
        case Hint(template):
            return render_message(template, spelling) if spelling.shows_hints else ""
        case Interpolation(value, _, conversion, format_spec) if conversion or format_spec:
            return format(convert(value, conversion), format_spec)
        case Interpolation(value) | Message(template=value) | Exception(args=(Message() as value,)):
            return render_message(value, spelling)
        case Template():
            return "".join(render_message(part, spelling) for part in message)
    return str(message)
