"""Divide δ among an unbounded number of tests."""

import numpy as np


def compute_union_penalty(index: np.ndarray | int) -> np.ndarray:
    """Return log(i (i + 1)) for the i-th test, where i = `index` + 1. Σ 1 / (i (i + 1)) = 1."""
    return np.log((index + 1.0) * (index + 2.0))
