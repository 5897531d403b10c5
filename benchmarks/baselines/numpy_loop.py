"""Baseline for engine speed: LinUCB as a careful NumPy user writes it.

It is faster than the bandit libraries that were timed beside it, so engine ratios use it.
It does less than the product: no Z and no history.

    python numpy_loop.py D ARMS [fresh]      prints rounds per second
"""

import math
import sys
import time

import numpy as np


def draw_unit_vectors(rng: np.random.Generator, count: int, d: int) -> np.ndarray:
    rows = rng.standard_normal((count, d))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def measure_rounds_per_second(d: int, arm_count: int, fresh: bool, rounds: int = 20_000) -> float:
    rng = np.random.default_rng(0)
    theta, arms = draw_unit_vectors(rng, 1, d)[0], draw_unit_vectors(rng, arm_count, d)
    v_inverse, b, log_det = np.eye(d), np.zeros(d), 0.0
    start = time.perf_counter()
    for noise in rng.standard_normal(rounds):
        if fresh:
            arms = draw_unit_vectors(rng, arm_count, d)
        rho = 1 + math.sqrt(2 * math.log(20) + log_det)
        whitened = arms @ v_inverse
        widths = np.einsum("kd,kd->k", whitened, arms)
        k = np.argmax(whitened @ b + rho * np.sqrt(widths))
        v_inverse -= np.outer(whitened[k], whitened[k] / (1 + widths[k]))
        b += arms[k] * (arms[k] @ theta + noise)
        log_det += math.log1p(widths[k])
    return rounds / (time.perf_counter() - start)


if __name__ == "__main__":
    d, arm_count, fresh = int(sys.argv[1]), int(sys.argv[2]), "fresh" in sys.argv
    print(round(max(measure_rounds_per_second(d, arm_count, fresh) for _ in range(3))))
