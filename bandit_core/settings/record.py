"""The base class of settings records, whose fields carry their own definitions."""

from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Self

from ..errors import InputError
from ..formatting import quote_value
from ..messages import SettingName
from .validators import Validator


@dataclass(frozen=True)
class Setting:
    """The definition of one setting: its label on screen, description, validator and default."""

    label: str
    description: str
    validator: Validator
    default: Any = None

    def parse_value(self, name: str, value: Any) -> Any:
        """Convert `value`, or raise an `InputError` that states the allowed values."""
        try:
            return self.validator.parse_value(value)
        except ValueError, TypeError, OverflowError:
            label = "" if self.label == name else f" ({self.label})"
            problem = f"must be {self.validator.expected}, not {quote_value(value)}."
            raise InputError(
                t"{SettingName(name)}{label} {problem}", setting=name, value=value
            ) from None


def define_setting(label: str, description: str, validator: Validator, default: Any = None) -> Any:
    """Declare a field of a `Settings` record."""
    definition = Setting(label, description, validator, default)
    return field(default=default, metadata={"setting": definition})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A frozen record, validated once. Any field may be given as text, and None means unset."""

    def __new__(cls, *_: Any, **given: Any) -> Self:
        # `__init__` cannot tell an omitted field from one given its default value, and only an
        # omitted field may take an implied value.
        record = super().__new__(cls)
        if given:
            vars(record)["_given"] = {name for name, value in given.items() if value is not None}
        return record

    def __post_init__(self) -> None:
        values = vars(self)
        given = values.pop("_given", ())
        for name, setting in self.get_definitions().items():
            is_given = name in given
            values[name] = setting.parse_value(name, values[name]) if is_given else setting.default
        implied_values = self.get_implied_values()
        values.update({name: value for name, value in implied_values.items() if name not in given})

    def _supply_values(self, values: dict[str, Any]) -> None:
        """Before `__post_init__`, treat `values` as given for the fields that were omitted."""
        given = vars(self).setdefault("_given", set())
        vars(self).update({name: value for name, value in values.items() if name not in given})
        given.update(values)

    def get_implied_values(self) -> dict[str, Any]:
        """Return the values that follow from other fields and take precedence over defaults."""
        return {}

    @classmethod
    @cache
    def get_definitions(cls) -> dict[str, Setting]:
        return {member.name: member.metadata["setting"] for member in fields(cls)}

    def copy_with(self, **changes: Any) -> Self:
        """Return a copy with these fields changed. None unsets a field."""
        return replace(self, **changes)

    def to_text(self) -> dict[str, str]:
        """Return the fewest keyword arguments, as text, that construct an equal record."""
        implied_values = self.get_implied_values()
        return {
            name: setting.validator.format_value(getattr(self, name))
            for name, setting in self.get_definitions().items()
            if getattr(self, name) != implied_values.get(name, setting.default)
        }
