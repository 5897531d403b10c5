"""Spell a pinned scenario in the address: `pin=1`, and `pin-NAME` for each setting that differs."""

from collections.abc import Mapping

from bandit_core.formatting import to_kebab_case
from bandit_core.simulation.scenario import Scenario

from ..shell.page_spelling import parse_query, to_query

_FLAG, _PREFIX = "pin", "pin-"


def is_pin_parameter(key: str) -> bool:
    return key == _FLAG or to_kebab_case(key).startswith(_PREFIX)


def create_pin_query(pinned: Scenario, scenario: Scenario) -> dict[str, str]:
    """Return the parameters of `pinned` relative to `scenario`. Empty text unsets a setting."""
    query, texts, pinned_texts = {_FLAG: "1"}, scenario.to_text(), pinned.to_text()
    implied_values = pinned.get_implied_values()
    for name, setting in Scenario.get_definitions().items():
        if texts.get(name) != pinned_texts.get(name):
            value = getattr(pinned, name)
            is_unset = value is None or name in implied_values
            text = "" if is_unset else setting.validator.format_value(value)
            query[_PREFIX + to_kebab_case(name)] = pinned_texts.get(name, text)
    return query


def parse_pin_query(query: Mapping[str, str], scenario: Scenario) -> Scenario | None:
    """Return the pinned scenario, or None if there is none. Raise `InputError` if it is invalid."""
    changes = {
        to_kebab_case(key).removeprefix(_PREFIX): text
        for key, text in query.items()
        if key != _FLAG and is_pin_parameter(key)
    }
    if not changes and query.get(_FLAG, "0") in ("0", "false"):
        return None
    return parse_query(
        Scenario, {key: text for key, text in (to_query(scenario) | changes).items() if text}
    )
