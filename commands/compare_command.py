"""banditscope compare: every policy in the same environments."""

from argparse import Namespace

lazy from bandit_core.experiments.comparison import Comparison, ComparisonResult
lazy from bandit_core.formatting import format_amount
lazy from bandit_core.simulation.run_description import describe_guarantee

from .experiment_runner import add_experiment_flags, read_experiment_arguments, run_experiment
from .flags import FlagParser
from .output import format_table


def add_flags(parser: FlagParser) -> None:
    add_experiment_flags(parser, "seed")


def run_command(flags: Namespace) -> int:
    arguments = read_experiment_arguments(flags)  # rejects invalid flags before numba loads
    return run_experiment(Comparison(*arguments), flags, _format_details)


def _format_details(result: ComparisonResult) -> list[str]:
    rows = [["regret", "5%", "median", "95%", "worst", "bound", "worst seeds"]]
    for policy in result.policies.values():
        row = policy.to_record()
        values = (row[name] for name in ("low", "median", "high", "worst", "bound"))
        cells = ("none" if value is None else format_amount(value) for value in values)
        rows.append([policy.name, *cells, ", ".join(map(str, policy.worst))])
    warnings = [describe_guarantee(result.scenario)] if result.scenario.broken_assumptions else []
    return [*warnings, *format_table(rows)]
