"""A compact map from unit labels to consecutive indices: 16 bytes for each unit."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def hash_labels(labels: Iterable[str]) -> np.ndarray:
    """Return 64-bit hashes. Among 10 million labels, any two collide with probability 3e-6."""
    digests = [blake2b(label.encode(), digest_size=8).digest() for label in labels]
    return np.frombuffer(b"".join(digests), np.int64)


class UnitIndex:
    """Stores hashes in sorted runs of decreasing length, so that an insertion costs O(log n)."""

    def __init__(self) -> None:
        self._runs: list[tuple[np.ndarray, np.ndarray]] = []  # sorted hashes, and their indices

    def find_indices(self, hashes: np.ndarray) -> np.ndarray:
        """Return the index of each of `hashes`, or -1 if it is absent."""
        indices = np.full(len(hashes), -1)
        for run_hashes, run_indices in self._runs:
            offsets = np.minimum(np.searchsorted(run_hashes, hashes), len(run_hashes) - 1)
            is_found = run_hashes[offsets] == hashes
            indices[is_found] = run_indices[offsets[is_found]]
        return indices

    def insert_hashes(self, hashes: np.ndarray, indices: np.ndarray) -> None:
        """Add `hashes`, which must be distinct and absent."""
        if not len(hashes):
            return
        while self._runs and len(self._runs[-1][0]) <= 2 * len(hashes):
            run_hashes, run_indices = self._runs.pop()
            hashes, indices = np.append(run_hashes, hashes), np.append(run_indices, indices)
        order = np.argsort(hashes, kind="stable")  # merges sorted runs in linear time
        self._runs.append((hashes[order], indices[order]))
