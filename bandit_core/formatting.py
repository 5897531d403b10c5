"""Format numbers, and text that a user gave, for messages, tables and labels."""

import math
import time
import unicodedata
from collections.abc import Sequence

_JOINERS = "\u200c\u200d"  # part of ordinary Persian words, and of some emoji


def escape_unprintable(text: str) -> str:
    """Escape the characters that a terminal would interpret or hide."""
    if text.isprintable():
        return text
    return "".join(char if _is_printable(char) else ascii(char)[1:-1] for char in text)


def _is_printable(character: str) -> bool:
    is_space = unicodedata.category(character) == "Zs"
    return character.isprintable() or is_space or character in _JOINERS


def truncate_text(text: str, max_length: int = 60) -> str:
    return escape_unprintable(text if len(text) <= max_length else text[:max_length] + "…")


def quote_value(value: object) -> str:
    return f"'{truncate_text(str(value))}'"


def escape_formula(text: str) -> str:
    """Prefix text that a spreadsheet would evaluate with '."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def to_kebab_case(name: str) -> str:
    return name.replace("_", "-")


def to_snake_case(name: str) -> str:
    return name.replace("-", "_")


def format_names(names: Sequence[str], max_count: int = 60) -> str:
    remainder = f" and {len(names) - max_count:,} more" if len(names) > max_count else ""
    return ", ".join(map(quote_value, names[:max_count])) + remainder


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_exact(value: float) -> str:
    """Return the shortest text that parses back to exactly `value`."""
    return repr(value).removesuffix(".0")


def format_percent(value: float) -> str:
    """Format a proportion to two or three significant digits, or more if it would read 100%."""
    digits = 6 if 0.99 < value < 1 else 3 if value >= 0.1 else 2
    return f"{float(f'{100 * value:.{digits}g}'):g}%"


def format_exact_percent(value: float) -> str:
    """Format a stated probability, such as δ, without rounding it."""
    return f"{100 * value:.10g}%"


def format_amount(value: float, *, keep_zeros: bool = False, exponent_from: float = 1e9) -> str:
    """Format to three significant digits, or as an integer from 100 up to `exponent_from`."""
    if 99.95 <= abs(value) < exponent_from:
        return f"{value:,.0f}"
    return format(value, "#.3g" if keep_zeros and value else "z.3g")


def format_compact(value: float) -> str:
    """Format a number that changes on screen: its width stays level, and NaN is a dash."""
    if not math.isfinite(value):
        return "–"
    return format_amount(value, keep_zeros=True, exponent_from=1e7).replace("-", "−")


def format_clock_time() -> str:
    """Return the local time of day, for a notice."""
    return time.strftime("%H:%M:%S %Z")
