"""Spell settings as query parameters, and as the page's controls in messages."""

from collections.abc import Mapping
from dataclasses import replace

from bandit_core.errors import InputError
from bandit_core.formatting import quote_value, to_kebab_case, to_snake_case
from bandit_core.messages import Spelling, render_message
from bandit_core.settings.record import Settings

from .log_control_labels import LOG_CONTROL_LABELS, LOG_VALUE_LABELS

# Query parameters that the player maintains. They belong to no settings record.
POSITION_PARAMETERS = ("round", "from", "follow")  # paused, playing, or at the end of a log
PLAYER_PARAMETERS = (*POSITION_PARAMETERS, "show", "select", "speed", "enlarge", "stage")


def _format_name(name: str) -> str:
    is_log_setting = name in LOG_CONTROL_LABELS and name != "noise"  # Live has a `noise` too
    return f"“{LOG_CONTROL_LABELS[name]}”" if is_log_setting else to_kebab_case(name)


def _format_control(name: str, value: object) -> str:
    label = LOG_CONTROL_LABELS.get(name) or name.replace("_", " ").capitalize()
    if value is None or value is True:
        return f"“{label}”"
    text = ", ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    return f"“{label}: {LOG_VALUE_LABELS.get((name, text), text)}”"


PAGE_SPELLING = Spelling(_format_name, _format_control)


def format_for_address(message: object) -> str:
    """Render an error in a query parameter, which it names as the address does."""
    return render_message(message, replace(PAGE_SPELLING, format_name=to_kebab_case))


def format_for_page(message: object, *, shows_hints: bool = True) -> str:
    """Render a message or an error. Omit its hints where a control beside it replaces them."""
    return render_message(message, replace(PAGE_SPELLING, shows_hints=shows_hints))


def to_query(settings: Settings) -> dict[str, str]:
    """Return the fewest query parameters from which `parse_query` rebuilds `settings`."""
    return {to_kebab_case(name): text for name, text in settings.to_text().items()}


def check_parameter_names(record_type: type[Settings], query: Mapping[str, str]) -> None:
    """Raise `InputError` if a key of `query` is not a field of `record_type`."""
    names = record_type.get_definitions()
    for key, text in query.items():
        if to_snake_case(key) not in names:
            known = ", ".join(map(to_kebab_case, names))
            message = f"{quote_value(key)} is not a setting. Use {known}."
            raise InputError(message, setting=key, value=text)


def parse_query[Record: Settings](record_type: type[Record], query: Mapping[str, str]) -> Record:
    """Build a settings record from query parameters. An unknown parameter is an `InputError`."""
    check_parameter_names(record_type, query)
    return record_type(**{to_snake_case(key): text for key, text in query.items()})
