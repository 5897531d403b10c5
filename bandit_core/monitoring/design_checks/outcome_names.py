"""Recognise a column that is measured after the arm was shown, by its name or its labels.

Values cannot decide this: an arm that shifts a number and a policy that routes by that number
can give the same joint distribution.
"""

import re

_WORD_PATTERN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_OUTCOME_PATTERN = re.compile(
    r"\b(time (on|in|to|spent)|(load|watch|read|reading|play|view|session|page|response) ?time"
    r"|(session|visit) length|duration|dwell|elapsed|seconds|secs?|minutes|mins|ms|millis|latency"
    r"|scroll|scrolled|depth|engagement|engaged|page ?views|pages|viewed|watched|clicks"
    r"|revenue|spend|spent|(order|cart|basket) (value|size|total|amount))\b"
)
# These words mark an attribute that was known before the decision.
_HISTORY_PATTERN = re.compile(
    r"\b(pre|prev|previous|prior|past|last|before|since|ago|history|historical|lifetime|baseline"
    r"|avg|average|mean|median|typical|expected|predicted|score|segment|tier|age|tenure"
    r"|daily|weekly|monthly|annual|days?|\d+ d)\b"
)
_DROP_OFF_PATTERN = re.compile(r"(?i)bounce|abandon|exit|drop")
_ABSENCE_PATTERN = re.compile(r"(?i)0([.,]0*)?|false|f|no|n|none|null|nan?|n/a|-|(no|not)[ _].+")


def is_drop_off_value(column_name: str, value: str) -> bool:
    """Return whether `value` says that a step of a funnel was not reached."""
    is_drop_off = _DROP_OFF_PATTERN.search(column_name) or _DROP_OFF_PATTERN.search(value)
    return bool(is_drop_off or _ABSENCE_PATTERN.fullmatch(value))


def is_outcome_name(name: str) -> bool:
    """Return whether `name`, in any letter case convention, describes the visit's own outcome."""
    words = " ".join(_WORD_PATTERN.findall(name)).lower()
    return bool(_OUTCOME_PATTERN.search(words)) and not _HISTORY_PATTERN.search(words)
