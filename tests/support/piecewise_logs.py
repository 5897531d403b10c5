"""Deterministic logs whose arms have exact reward rates."""

import pandas as pd


def generate_piecewise_log(*phases):
    """Return a deterministic log. Each phase is a round count and the arms' reward rates."""
    rows = [
        (arm, int((index + 1) * rate) - int(index * rate))
        for rounds, rates in phases
        for index in range(rounds)
        for arm, rate in rates.items()
    ]
    return pd.DataFrame(rows, columns=["arm", "reward"])
