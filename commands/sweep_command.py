"""banditscope sweep: the effect of settings over many runs."""

from argparse import Namespace
from collections.abc import Callable

from bandit_core.experiments.trials import parse_axes
lazy from bandit_core.experiments.sweep import Sweep, SweepResult, format_median_round
lazy from bandit_core.formatting import format_amount, format_percent

from .experiment_runner import add_experiment_flags, read_experiment_arguments, run_experiment
from .flags import FlagParser
from .output import format_table


def add_flags(parser: FlagParser) -> None:
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="SETTING=VALUES",
        help="A setting and its values, such as lam=0.1,1,10. Repeat it for every combination.",
    )
    add_experiment_flags(parser, "cell")


def run_command(flags: Namespace) -> int:
    arguments = read_experiment_arguments(flags)
    axes = parse_axes(text.partition("=")[::2] for text in flags.vary)
    return run_experiment(Sweep(*arguments, vary=axes), flags, _format_details)


def _format_details(result: SweepResult) -> list[str]:
    formatters: dict[str, Callable[[float], str]] = {
        "regret": format_amount,
        "best_arm_width": format_amount,
        "widest_width": format_amount,
        "miss_rate": format_percent,
    }
    rows = [["", "mean regret", "width along best arm", "width at widest", "miss rate"]]
    if result.has_tolerance:
        formatters |= {"first_certified": format_median_round, "wrong_rate": format_percent}
        rows[0] += ["median round certified", "wrong picks"]
    for cell in result.cells:
        intervals = [
            cell.measures[name].format_interval(formatter) for name, formatter in formatters.items()
        ]
        rows.append([cell.annotated_name, *intervals])
    return [*format_table(rows), "Brackets hold 95% intervals."]
