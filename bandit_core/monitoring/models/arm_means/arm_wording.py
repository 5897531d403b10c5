"""Names and amounts, as the verdicts on arms write them."""

import numpy as np

from ....formatting import format_amount, truncate_text
from ...assumption import RewardAssumption


def format_arm_name(name: str) -> str:
    """Prefix a numeric name with "Arm", so that it is not read as a count."""
    return f"Arm {name}" if name.isdecimal() else truncate_text(name)


def get_reward_noun(assumption: RewardAssumption) -> str:
    return "rate" if assumption.is_rate else "mean reward"


def format_difference(difference: float, assumption: RewardAssumption) -> str:
    """Format the magnitude of a difference: in percentage points if the reward is a rate."""
    if not assumption.is_rate:
        return format_amount(abs(difference))
    points = _format_hundredfold(difference)
    return f"{points} percentage {'point' if points == '1' else 'points'}"


def format_margin(
    differences: np.ndarray, lifts: np.ndarray, assumption: RewardAssumption
) -> tuple[str, str]:
    """Return the magnitude of a decided difference, and its limits. A known lift is preferred.

    Each array is (estimate, low, high), with limits of equal sign.
    """
    if np.isfinite(lifts).all():
        low, high = (f"{_format_hundredfold(limit)}%" for limit in sorted(abs(lifts[1:])))
        return f"{_format_hundredfold(lifts[0])}%", f"between {low} and {high}"
    format_limit = _format_hundredfold if assumption.is_rate else format_amount
    low, high = map(format_limit, sorted(abs(differences[1:])))
    return format_difference(differences[0], assumption), f"between {low} and {high}"


def _format_hundredfold(value: float) -> str:
    hundredfold = abs(100 * value)
    return f"{hundredfold:,.0f}" if hundredfold >= 10 else f"{hundredfold:.2g}"
