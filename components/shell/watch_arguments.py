"""Read the arguments with which `banditscope watch` started this server. Never show them."""

import sys
from typing import Any
from urllib.parse import parse_qsl

lazy from bandit_core.ingestion.sources.log_location import LogLocation
lazy from bandit_core.settings.log_settings import LogSettings


def is_watch_mode() -> bool:
    return sys.argv[1:2] == ["watch"]


def parse_watch_arguments() -> tuple[LogLocation, LogSettings]:
    """Return the log's location and settings. Requires `is_watch_mode()`."""
    values: dict[str, Any] = dict(parse_qsl(sys.argv[3]))
    return LogLocation.from_json(sys.argv[2]), LogSettings(**values)


def get_notify_urls() -> list[str]:
    """Return the Apprise URLs. Requires `is_watch_mode()`."""
    return sys.argv[4:]
