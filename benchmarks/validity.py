"""Error rates, rows to a decision and detection delays of the log monitor, by seeded simulation.

python -m benchmarks.validity [errors] [winners] [rows] [routing] [delays] [values] [models]
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from bandit_core.monitoring.log_view import LogView
from bandit_core.monitoring.monitor import Monitor
from tests.support import contextual_logs
from tests.support import log_environments as environments
from tests.support.growthbook_formula import compute_growthbook_intervals
from tests.support.log_environments import (
    LogEnvironment,
    find_alarm_row,
    find_first_leader,
    get_final_leaders,
)

RUN_COUNT = 100
VALUE_ROW_COUNT = 60_000
GROWTHBOOK_MIN_ROW_COUNT = 1000  # its interval is asymptotic, so earlier rounds are not tested
ROW_RATIO_TARGETS = {
    "5% against 6%": 1.7,
    "Revenue, +20%": 1.7,
    "5% against 6%, `--split`": 1.35,
    "Revenue, +20%, `--split`": 1.35,
}


def simulate_views(environment: LogEnvironment) -> Iterator[LogView]:
    return map(environment.simulate_view, range(RUN_COUNT))


def simulate_first_leaders(environment: LogEnvironment) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the rounds of the first leaders, or ∞; whether they are arm 1; and a count of runs.

    The count is of the runs in which the difference's interval ever excludes 0. Each array has
    shape (RUN_COUNT, 3): this rule, then GrowthBook's for the lift and for the difference, on the
    same rows and rounds.
    """
    rounds, is_last_arm = np.full((RUN_COUNT, 3), np.inf), np.zeros((RUN_COUNT, 3), bool)
    exclusion_count = 0
    for seed in range(RUN_COUNT):
        log = environment.generate_log(seed)
        view = environment.create_view(log)
        rounds[seed, 0], leader = find_first_leader(view)
        is_last_arm[seed, 0] = leader == "1"
        intervals = view.compute_differences([0, 1])
        exclusion_count += int(np.any((intervals.low > 0) | (intervals.high < 0)))
        tested_rounds = view.rounds[view.rounds >= GROWTHBOOK_MIN_ROW_COUNT]
        for column, is_relative in ((1, True), (2, False)):
            low, high = compute_growthbook_intervals(
                log["arm"], log["reward"], 1, 0, tested_rounds, is_relative
            )
            for index in np.flatnonzero((low > 0) | (high < 0))[:1]:
                rounds[seed, column] = tested_rounds[index]
                is_last_arm[seed, column] = low[index] > 0
    return rounds, is_last_arm, exclusion_count


def count_final_leaders(environment: LogEnvironment, expected: dict[str | None, str]) -> int:
    return sum(get_final_leaders(view) == expected for view in simulate_views(environment))


def print_stationary_errors() -> None:
    print(
        f"\n| Steady world, {RUN_COUNT} runs | Mean missed | Difference missed "
        "| Wrong standing | Any alarm |"
    )
    print("|---|--:|--:|--:|--:|")
    for name, environment in environments.STATIONARY_ENVIRONMENTS.items():
        outcomes = [
            (
                environments.has_interval_miss(environment, view),
                environments.has_difference_miss(environment, view),
                environments.has_wrong_standing(environment, view),
                bool(view.report().alarms),
            )
            for view in simulate_views(environment)
        ]
        print(f"| {name} | {' | '.join(map(str, np.sum(outcomes, axis=0)))} |", flush=True)


def print_false_winners() -> None:
    print(
        f"\n| Equal arms, {RUN_COUNT} runs | Thompson sampling | An interval excludes 0 "
        "| False leader | GrowthBook, lift | GrowthBook, difference |\n|---|--:|--:|--:|--:|--:|"
    )
    for name, scheduled in environments.EQUAL_ARM_ENVIRONMENTS.items():
        for adaptive_share in (0, 1 if name == "Steady" else 0.5):
            environment = replace(scheduled, exploration_rate=1 - adaptive_share)
            rounds, _, miss_count = simulate_first_leaders(environment)
            counts = " | ".join(map(str, [miss_count, *np.isfinite(rounds).sum(axis=0)]))
            print(f"| {name} | {adaptive_share:.0%} | {counts} |", flush=True)


def print_rows_to_decision() -> None:
    print(
        f"\n| Median rows, {RUN_COUNT} runs | banditscope | GrowthBook, lift "
        "| GrowthBook, difference | Target | Wrong winners |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for name, environment in environments.UNEQUAL_ARM_ENVIRONMENTS.items():
        rounds, is_correct, _ = simulate_first_leaders(environment)
        median, *baseline_medians = np.median(rounds, axis=0)
        target = f"{ROW_RATIO_TARGETS[name]}×" if name in ROW_RATIO_TARGETS else ""
        wrong_counts = ", ".join(map(str, (np.isfinite(rounds) & ~is_correct).sum(axis=0)))
        ratios = " | ".join(f"{other:,.0f} ({median / other:.2f}×)" for other in baseline_medians)
        print(f"| {name} | {median:,.0f} | {ratios} | {target} | {wrong_counts} |", flush=True)


def print_nonstationary_outcomes() -> None:
    reports = [view.report() for view in simulate_views(environments.WEEKEND_LIFT)]
    run_counts = {
        "A weekend doubles all rates: drift is raised": sum(bool(item.alarms) for item in reports),
        "The same: the best arm leads at the end": sum(item.leader == "2" for item in reports),
        "Routed by a segment that is not logged: the worse arm leads": count_final_leaders(
            environments.CONFOUNDED_ROUTING, {None: "0"}
        ),
        "The segment logged, with `--by`: the better arm leads in both": count_final_leaders(
            environments.CONFOUNDED_ROUTING_BY_SEGMENT, {"0": "1", "1": "1"}
        ),
        "Segments that disagree, with `--by`: each gets its own": count_final_leaders(
            environments.OPPOSITE_SEGMENTS, {"0": "0", "1": "1"}
        ),
    }
    print(f"\n| Changing or routed world | Of {RUN_COUNT} runs |\n|---|--:|")
    for name, run_count in run_counts.items():
        print(f"| {name} | {run_count} |")


def print_detection_delays() -> None:
    print("\n| Fault | Alarm | Runs caught | Median delay, rows | 90% within |")
    print("|---|---|--:|--:|--:|")
    for name, (environment, kind, fault_row) in environments.FAULT_CASES.items():
        rows = (find_alarm_row(view, kind) for view in simulate_views(environment))
        delays = [row - fault_row if row and row > fault_row else np.inf for row in rows]
        median, p90 = np.quantile(delays, [0.5, 0.9], method="higher")
        print(f"| {name} | `{kind}` | {np.isfinite(delays).sum()} | {median:,.0f} | {p90:,.0f} |")


def evaluate_propensity_log(seed: int, **design: bool) -> tuple[bool, ...]:
    """Return the outcome for each column of `print_value_coverage`."""
    log, means = contextual_logs.generate_propensity_log(seed, VALUE_ROW_COUNT, **design)
    monitor = Monitor(**contextual_logs.VALUE_SETTINGS)
    monitor.extend(log.drop(columns="device"))
    view = monitor.view()
    expected = contextual_logs.compute_true_policy_values(log, means, view)
    values = view.compute_policy_values(range(len(view.policy_names)))
    is_missed = (expected < values.low) | (expected > values.high)
    differences = view.compute_differences(range(len(view.arms)))
    expected_differences = expected[:, 2:] - expected[:, 2:3]
    report, best_arm = view.report(), expected[-1, 2:].argmax()
    return (
        is_missed[:, :2].any(),
        is_missed[:, 2:].any(),
        (
            (expected_differences < differences.low) | (expected_differences > differences.high)
        ).any(),
        any(alarm.kind == "propensity" for alarm in report.alarms),
        report.leader == report.arms.name[best_arm],
        report.leader not in (None, report.arms.name[best_arm]),
        report.arms.mean.argmax() != best_arm,
    )


def print_value_coverage() -> None:
    print(
        f"\n| Logged propensities, {RUN_COUNT} runs | A policy missed | An arm missed "
        "| A difference missed | `propensity` alarm | Best arm leads | Another leads "
        "| Highest raw mean is wrong |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    )
    for is_routed, is_drifting in product((False, True), repeat=2):
        outcomes = [
            evaluate_propensity_log(seed, is_routed=is_routed, is_drifting=is_drifting)
            for seed in range(RUN_COUNT)
        ]
        name = f"{'Routed' if is_routed else 'Uniform'}, {'drifting' if is_drifting else 'steady'}"
        print(f"| {name} | {' | '.join(map(str, np.sum(outcomes, axis=0)))} |", flush=True)


def print_per_arm_coverage() -> None:
    outcomes = []
    for seed in range(RUN_COUNT):
        log, settings, thetas = contextual_logs.generate_per_arm_log(seed, 5000)
        monitor = Monitor(**settings)
        monitor.extend(log)
        view = monitor.view().coarse(len(log), 100)
        expected = thetas[[int(name) for _, name in view.arms]].ravel()
        bands = view.bands(range(len(expected)))
        is_missed = ((expected < bands.low) | (expected > bands.high)).any()
        outcomes.append((is_missed, bool(view.report().alarms)))
    print(f"\n| `--per-arm`, {RUN_COUNT} runs | A coefficient missed | Any alarm |\n|---|--:|--:|")
    print(f"| Three arms, two features | {' | '.join(map(str, np.sum(outcomes, axis=0)))} |")


SECTIONS = {
    "winners": print_false_winners,
    "rows": print_rows_to_decision,
    "errors": print_stationary_errors,
    "routing": print_nonstationary_outcomes,
    "delays": print_detection_delays,
    "values": print_value_coverage,
    "models": print_per_arm_coverage,
}


def main(section_names: Sequence[str] = ()) -> None:
    for name in section_names or SECTIONS:
        SECTIONS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
