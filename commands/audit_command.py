"""banditscope audit: how often the guarantee fails over many runs."""

from argparse import Namespace

lazy from bandit_core.experiments.audit import EVENT_LABELS, Audit, AuditResult
lazy from bandit_core.formatting import format_percent
lazy from bandit_core.simulation.run_description import describe_guarantee

from .experiment_runner import add_experiment_flags, read_experiment_arguments, run_experiment
from .flags import FlagParser
from .output import format_table

_MAX_LISTED_SEED_COUNT = 10


def add_flags(parser: FlagParser) -> None:
    add_experiment_flags(parser, "run")


def run_command(flags: Namespace) -> int:
    arguments = read_experiment_arguments(flags)  # rejects invalid flags before numba loads
    return run_experiment(Audit(*arguments), flags, _format_details)


def _format_details(result: AuditResult) -> list[str]:
    rows = [("", "runs", "share (exact 95% interval)")]
    for event, name in EVENT_LABELS.items():
        label = name if event == "z" else f"{name} missed"
        rows.append(
            (
                label,
                f"{result.count(event):,}",
                result.share(event).format_interval(format_percent),
            )
        )
    lines = [describe_guarantee(result.scenario), *format_table(rows)]
    if seeds := list(result.crossings()):
        suffix = ", …" if len(seeds) > _MAX_LISTED_SEED_COUNT else "."
        lines.append(
            f"Seeds that cross: {', '.join(map(str, seeds[:_MAX_LISTED_SEED_COUNT]))}{suffix}"
        )
    return lines
