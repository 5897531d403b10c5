"""Compute the values of the captions' placeholders from the run or log on screen."""

import math
from functools import cache

from bandit_core.experiments.audit import Audit
from bandit_core.formatting import format_count, format_exact_percent
from bandit_core.monitoring.report import Report
from bandit_core.simulation.run_frames import RunFrame
from bandit_core.simulation.scenario import Scenario

from .story import CANDIDATE_OFFER, CONTROL_OFFER, LAST_VISITOR, OFFERS, SHOP

_AUDIT_RUN_COUNT = 500


def _format_euros(amount: float) -> str:
    return f"{'−' if amount <= -0.005 else ''}€{abs(amount):,.2f}"


@cache
def _count_audit_misses() -> dict[str, str]:
    result = Audit(SHOP, _AUDIT_RUN_COUNT, LAST_VISITOR).run()
    fixed_time, textbook = (
        f"{result.count(event) or 'none'}" for event in ("fixed_time", "textbook")
    )
    return {"classical_misses": fixed_time, "our_misses": textbook}


def _describe_choices(scenario: Scenario, round_number: int) -> str:
    if not scenario.choices or not round_number:
        return "Play lets the shop pick for itself."
    if round_number > len(scenario.choices):
        return f"The shop has picked for itself since visitor {len(scenario.choices) + 1:,}."
    return f"Visitor {round_number:,} saw “{list(OFFERS)[scenario.choices[round_number - 1]]}”."


def compute_run_caption_values(
    scenario: Scenario, frame: RunFrame, shipping_half_width: float
) -> dict[str, str]:
    """Return a value for every placeholder that a simulated scene's caption may use."""
    crossing = "In this shop it has not happened."
    if frame.first_crossing is not None:
        outcome = "stayed inside all the same" if frame.first_miss is None else "slipped out"
        crossing = (
            f"In this shop it happened at visitor {frame.first_crossing:,}; the star {outcome}."
        )
    fixed_time = "in this shop it has held so far"
    if frame.first_fixed_time_miss is not None:
        fixed_time = f"in this shop it first failed at visitor {frame.first_fixed_time_miss:,}"
    inside = "So far the star has stayed inside the ellipse."
    if frame.first_miss is not None:
        inside = f"The star first slipped out of the ellipse at visitor {frame.first_miss:,}."
    return _count_audit_misses() | {
        "visitors": format_count(frame.round, "visitor"),
        "shipping_low": _format_euros(frame.estimate[1] - shipping_half_width),
        "shipping_high": _format_euros(frame.estimate[1] + shipping_half_width),
        "shipping_estimate": _format_euros(frame.estimate[1]),
        "picks": _describe_choices(scenario, frame.round),
        "shipping_half_width": _format_euros(shipping_half_width),
        "offer": list(OFFERS)[frame.next_arm],
        "choosing": "shows the offer that looks best so far"
        if scenario.policy == "greedy"
        else "gives every offer the benefit of the doubt and shows the one that might be best",
        "regret": _format_euros(frame.regret),
        "delta": format_exact_percent(scenario.delta),
        "confidence": format_exact_percent(1 - scenario.delta),
        "assumed_noise": _format_euros(scenario.noise),
        "true_noise": _format_euros(scenario.noise_level),
        "last": f"{LAST_VISITOR:,}",
        "shops": f"{_AUDIT_RUN_COUNT:,}",
        "luck": crossing,
        "classical": fixed_time,
        "inside": inside,
    }


def compute_log_caption_values(report: Report, delta: float) -> dict[str, str]:
    """Return a value for every placeholder that the log scene's caption may use."""
    decision = "it is too early to name the best offer."
    if report.leader:
        confidence = format_exact_percent(1 - delta)
        decision = f"we are {confidence} sure that {report.leader.lower()} is the best offer."
    return {
        "visitors": format_count(report.rows, "visitor"),
        "decision": decision,
        "lift": _describe_lift(report),
    }


def _describe_lift(report: Report) -> str:
    table = report.comparisons
    if CANDIDATE_OFFER not in table.arm:
        return ""
    row_index = table.arm.index(CANDIDATE_OFFER)
    if table.result[row_index] != "better" or math.isnan(table.lift[row_index]):
        return ""
    return (
        f"{CANDIDATE_OFFER} sells about {table.lift[row_index]:,.0%} more than "
        f"{CONTROL_OFFER.lower()} (between {table.lift_low[row_index]:,.0%} and "
        f"{table.lift_high[row_index]:,.0%} more)."
    )
