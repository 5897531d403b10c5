"""Where a log is: its paths, globs or database URL. A visitor of the page can never set these."""

import json
import os
import re
from dataclasses import asdict, dataclass, replace
from typing import Self

from ...errors import InputError
from ...messages import SettingName

STANDARD_INPUT = "-"
_URL_PATTERN = re.compile(r"([A-Za-z][\w+.:-]+)://")
_PASSWORD_PATTERN = re.compile(
    r"""
    (:/+[^\s:/]*:|:(?!//))\S+(?=@|…)  # user:password@host, which a message may have truncated
    | ((?:password|passwd|pwd)\s*=\s*)
      (?:'(?:\\.|[^'\\])*'?|"[^"]*"?|\{[^}]*\}?|[^\s&;]*?(?=[&;]|'?[.:]?(?:\s|$)))
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, repr=False)
class LogLocation:
    """An immutable, hashable description from which `create_source` builds any number of sources.

    Attributes:
        logs: Files, directories and globs; or only "-", for standard input; or one database URL.
        query: With a database URL, the SELECT statement to read.
        cursor: With a database URL, the increasing column by which to order and follow the rows.
        rewards: A second log with the units' later rewards: a file, a directory, a glob or "-".

    Raises:
        InputError: The attributes contradict each other.
    """

    logs: tuple[str, ...]
    query: str | None = None
    cursor: str | None = None
    rewards: str | None = None

    def __post_init__(self) -> None:
        if not self.logs or not all(self.logs):
            raise InputError("The log's name is empty. Name a file, a directory or a glob.")
        if len(self.logs) > 1 and not all(map(_is_path, self.logs)):
            raise InputError("Standard input or a database URL must be the only log.")
        if self.rewards is not None and (_URL_PATTERN.match(self.rewards) or not self.rewards):
            raise InputError(
                t"{SettingName('rewards')} must be a file, a directory, a glob or -.",
                setting="rewards",
            )
        if self.is_standard_input and self.rewards == STANDARD_INPUT:
            raise InputError("Only one of the two logs can be standard input.", setting="rewards")
        if self.is_database and not self.query:
            raise InputError(
                t"A database URL requires {SettingName('query')}, such as 'SELECT * FROM log'.",
                setting="query",
            )
        for name in ("query", "cursor"):
            if getattr(self, name) is not None and not self.is_database:
                raise InputError(
                    t"{SettingName(name)} requires a database URL, such as sqlite:///log.db.",
                    setting=name,
                )

    @property
    def is_database(self) -> bool:
        return bool(_URL_PATTERN.match(self.logs[0]))

    @property
    def is_standard_input(self) -> bool:
        return self.logs == (STANDARD_INPUT,)

    @property
    def name(self) -> str:
        """A short name that is safe to show: it has no parent directory, host, user or password."""
        if match := _URL_PATTERN.match(self.logs[0]):
            return f"{re.split('[+:]', match[1])[0]} query"
        if self.is_standard_input:
            return "standard input"
        first_name = os.path.basename(mask_passwords(os.path.abspath(self.logs[0])))
        return first_name + (f" and {len(self.logs) - 1:,} more" if self.logs[1:] else "")

    def make_absolute(self) -> Self:
        """Return a copy whose paths do not depend on the working directory."""
        rewards = self.rewards and _make_absolute(self.rewards)
        return replace(self, logs=tuple(map(_make_absolute, self.logs)), rewards=rewards)

    def to_json(self) -> str:
        """Return the input of `from_json`. It contains the URL's password, so never show it."""
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        return cls(**values | {"logs": tuple(values["logs"])})

    def __repr__(self) -> str:
        return f"<LogLocation {self.name}>"


def _make_absolute(log: str) -> str:
    return os.path.abspath(log) if _is_path(log) else log


def mask_passwords(text: str) -> str:
    """Hide the passwords of the URLs and other connection strings that `text` quotes."""
    return _PASSWORD_PATTERN.sub(r"\1\2***", text)


def _is_path(log: str) -> bool:
    return log != STANDARD_INPUT and not _URL_PATTERN.match(log)
