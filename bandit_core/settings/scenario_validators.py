"""Validators for the list-valued settings of a scenario: names and arm indices."""

import csv
from dataclasses import dataclass
from typing import Any

from .log_validators import ArmListValidator
from .validators import IntegerValidator

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class NameListValidator:
    max_count: int

    @property
    def expected(self) -> str:
        return (
            f"1 to {self.max_count:,} distinct names of up to {MAX_NAME_LENGTH} characters, "
            "such as A,B"
        )

    def parse_value(self, value: Any) -> tuple[str, ...]:
        try:
            names = ArmListValidator().parse_value(value)
        except csv.Error:
            raise ValueError from None
        if not 1 <= len(names) <= self.max_count or max(map(len, names)) > MAX_NAME_LENGTH:
            raise ValueError
        return names

    def format_value(self, value: tuple[str, ...]) -> str:
        return ArmListValidator().format_value(value)


@dataclass(frozen=True)
class IndexListValidator:
    max_count: int
    max_index: int

    @property
    def expected(self) -> str:
        return f"up to {self.max_count:,} indices from 0 to {self.max_index:,}, such as 3,0,3"

    def parse_value(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, str):
            value = value.split(",") if value.strip() else []
        if len(value) > self.max_count:
            raise ValueError
        return tuple(map(IntegerValidator(0, self.max_index).parse_value, value))

    def format_value(self, value: tuple[int, ...]) -> str:
        return ",".join(map(str, value))
