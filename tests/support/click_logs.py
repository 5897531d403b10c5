"""CSV rows of arms and clicks, for the browser tests."""

import numpy as np

MARKUP_ARM_NAME = "</script><img src=x onerror=alert(1)>"


def generate_rows(row_count, click_rates, seed=0):
    """Return `row_count` lines of "arm,click". `click_rates` maps arm names to probabilities."""
    rng = np.random.default_rng(seed)
    arm_indices = rng.integers(len(click_rates), size=row_count)
    clicks = rng.random(row_count) < np.array(list(click_rates.values()))[arm_indices]
    names = list(click_rates)
    return "".join(
        f"{names[index]},{int(click)}\n" for index, click in zip(arm_indices, clicks, strict=True)
    )
