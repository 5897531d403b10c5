"""A cache of results that all views of one log share."""

import threading
from collections.abc import Hashable
from typing import Any

_MAX_KEY_COUNT = 20


class ResultCache:
    """Results for the most recently used keys, such as values of λ or δ, or selections of arms."""

    def __init__(self) -> None:
        self._results_by_key: dict[Hashable, dict[int, Any]] = {}
        self._child_caches: dict[int, ResultCache] = {}
        self._lock = threading.Lock()

    def get_child_cache(self, arm: int) -> ResultCache:
        """Return the separate cache of one arm's own model."""
        return self._child_caches.setdefault(arm, ResultCache())

    def get_results(self, *key: Hashable) -> dict[int, Any]:
        """Return the mutable results for `key`. Threads that fill them write equal values."""
        with self._lock:
            results = self._results_by_key[key] = self._results_by_key.pop(key, {})
            if len(self._results_by_key) > _MAX_KEY_COUNT:
                del self._results_by_key[next(iter(self._results_by_key))]
            return results
