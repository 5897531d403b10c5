"""Match host names. The command line imports this module before Streamlit is loaded."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")


def matches_host_pattern(host_name: str, patterns: Iterable[str]) -> bool:
    """Whether `host_name` equals a pattern, or is a subdomain of one such as `*.example.org`."""
    name = host_name.lower().rstrip(".")
    return any(fnmatchcase(name, pattern.lower().rstrip(".")) for pattern in patterns)
