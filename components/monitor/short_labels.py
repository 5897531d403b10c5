"""Shorten a user's names so that they remain distinct."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

_MAX_COMPARED_NAME_COUNT = 20  # keeps the time linear in the number of names


def shorten_labels(names: Sequence[str], max_length: int) -> list[str]:
    """Return labels of at most `max_length` characters, which differ wherever `names` do."""
    names_by_prefix = defaultdict(list)  # names that truncation would make equal
    for name in names:
        names_by_prefix[name[: max_length - 1]].append(name)
    labels = [
        _shorten_name(name, names_by_prefix[name[: max_length - 1]], max_length) for name in names
    ]
    counts = Counter(labels)
    for index, label in enumerate(labels):
        if counts[label] > 1:
            suffix = f" #{index + 1}"
            labels[index] = label[: max_length - len(suffix)] + suffix
    return labels


def _shorten_name(name: str, similar_names: Sequence[str], max_length: int) -> str:
    """Keep the start of `name`, or else the part where it differs from `similar_names`."""
    if len(name) <= max_length:
        return name
    others = [other for other in similar_names[:_MAX_COMPARED_NAME_COUNT] if other != name]
    if shared_lengths := [_count_shared_characters(name, other) for other in others]:
        # Begin at the first word that differs, unless that would cut the last difference off.
        start = _find_word_start(name, min(shared_lengths))
        if (last_index := max(shared_lengths)) - start >= max_length - 2:
            start = max(_find_word_start(name, last_index), last_index - max_length // 2)
        name = "…" + name[start:]
    return name if len(name) <= max_length else name[: max_length - 1].rstrip() + "…"


def _find_word_start(text: str, index: int) -> int:
    """Return the start of the word at `index`, or of the last word if `text` ends there."""
    end = min(index, len(text) - 1)
    return max(text.rfind(separator, 0, end) for separator in " _-/=") + 1


def _count_shared_characters(first: str, second: str) -> int:
    """Return the length of the common prefix."""
    return sum(takewhile(bool, map(str.__eq__, first, second, strict=False)))
