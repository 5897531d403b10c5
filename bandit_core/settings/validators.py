"""Validators: each parses and formats the values of one kind of setting."""

import math
import re
from dataclasses import dataclass
from typing import Any, Protocol

from ..formatting import format_exact


class Validator(Protocol):
    """The values that a setting may take."""

    @property
    def expected(self) -> str:
        """The allowed values, in words that follow "must be"."""

    def parse_value(self, value: Any) -> Any:
        """Convert `value`, which may be text, to the setting's type, or raise ValueError."""

    def format_value(self, value: Any) -> str:
        """Return text that `parse_value` turns back into `value`."""


@dataclass(frozen=True)
class NumberValidator:
    low: float
    high: float
    exclusive: bool = False

    @property
    def expected(self) -> str:
        if self.exclusive:
            return f"a number strictly between {self.low:g} and {self.high:g}"
        return f"a number from {self.low:g} to {self.high:g}"

    def parse_value(self, value: Any) -> float:
        number = float(value)
        is_endpoint = number in (self.low, self.high)
        if not self.low <= number <= self.high or (self.exclusive and is_endpoint):
            raise ValueError
        return number

    def format_value(self, value: float) -> str:
        return format_exact(value)


@dataclass(frozen=True)
class IntegerValidator:
    low: int
    high: int

    @property
    def expected(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"

    def parse_value(self, value: Any) -> int:
        if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}([,.]\d{3})+", value.strip()):
            if "." in value:  # 1.000 may be one or a thousand
                raise ValueError
            value = value.replace(",", "")
        # Parsed as a float, so that 1e6 is accepted.
        number = NumberValidator(self.low, self.high).parse_value(value)
        if number != math.floor(number):
            raise ValueError
        return int(number)

    def format_value(self, value: int) -> str:
        return str(value)


@dataclass(frozen=True)
class ChoiceValidator:
    options: tuple[str, ...]

    @property
    def expected(self) -> str:
        return "one of " + ", ".join(self.options)

    def parse_value(self, value: Any) -> str:
        return self.options[self.options.index(str(value).strip().lower())]

    def format_value(self, value: str) -> str:
        return value


@dataclass(frozen=True)
class BooleanValidator:
    expected = "1 or 0 (true or false)"

    def parse_value(self, value: Any) -> bool:
        true_words = ("1", "true", "yes", "")  # "" is a key without a value
        false_words = ("0", "false", "no")
        return ChoiceValidator(true_words + false_words).parse_value(value) in true_words

    def format_value(self, value: bool) -> str:
        return str(int(value))


@dataclass(frozen=True)
class VectorValidator:
    max_length: int
    entry_validator = NumberValidator(-1e6, 1e6)

    @property
    def expected(self) -> str:
        return (
            f"1 to {self.max_length} numbers within ±{self.entry_validator.high:g}, such as 0.6,0.8"
        )

    def parse_value(self, value: Any) -> tuple[float, ...]:
        entries = value.strip().strip("()[]").split(",") if isinstance(value, str) else value
        IntegerValidator(1, self.max_length).parse_value(len(entries))
        return tuple(map(self.entry_validator.parse_value, entries))

    def format_value(self, value: tuple[float, ...]) -> str:
        return ",".join(map(format_exact, value))


@dataclass(frozen=True)
class MatrixValidator:
    row_validator: VectorValidator
    max_row_count: int

    @property
    def expected(self) -> str:
        return (
            f"1 to {self.max_row_count:,} equally long vectors, such as 1,0;0,1, "
            f"each {self.row_validator.expected}"
        )

    def parse_value(self, value: Any) -> tuple[tuple[float, ...], ...]:
        if isinstance(value, str):
            value = [row for row in value.replace("\n", ";").split(";") if row.strip()]
        IntegerValidator(1, self.max_row_count).parse_value(len(value))
        rows = tuple(map(self.row_validator.parse_value, value))
        if len(set(map(len, rows))) > 1:
            raise ValueError
        return rows

    def format_value(self, value: tuple[tuple[float, ...], ...]) -> str:
        return ";".join(map(self.row_validator.format_value, value))
