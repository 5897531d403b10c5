"""banditscope plan: the rounds until the best arm is known, for each policy."""

from argparse import Namespace

from bandit_core.experiments.trials import PLAN_ROUNDS, PLAN_RUNS, require_tolerance
lazy from bandit_core.experiments.plan import Plan, PlanResult
lazy from bandit_core.simulation.run_description import describe_guarantee

from .experiment_runner import add_experiment_flags, read_experiment_arguments, run_experiment
from .flags import FlagParser
from .output import format_table


def add_flags(parser: FlagParser) -> None:
    add_experiment_flags(parser, "policy and seed", PLAN_RUNS, PLAN_ROUNDS)


def run_command(flags: Namespace) -> int:
    scenario, runs, rounds = read_experiment_arguments(flags, PLAN_RUNS, PLAN_ROUNDS)
    require_tolerance(scenario)  # before numba loads
    return run_experiment(Plan(scenario, runs, rounds), flags, _format_details)


def _format_details(result: PlanResult) -> list[str]:
    rows = [
        ["rounds until certified", "5%", "median", "95%", "certified", "wrong", "median regret"]
    ]
    for policy in result.policies.values():
        quantiles = map(result.format_round, (policy.low, policy.median, policy.high))
        counts = (f"{policy.certified_count:,}", f"{policy.wrong_count:,}")
        rows.append([policy.name, *quantiles, *counts, policy.format_median_regret()])
    warnings = [describe_guarantee(result.scenario)] if result.scenario.broken_assumptions else []
    return [*warnings, *format_table(rows, right_aligned=range(1, len(rows[0])))]
