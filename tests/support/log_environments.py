"""Simulated logs with known means, for the validity tests and `benchmarks.validity`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bandit_core.monitoring.log_view import LogView
from bandit_core.monitoring.monitor import Monitor
from tests.support.thompson_kernel import select_arms

FAULT_ROW = 20_000
type Generator = np.random.Generator
type MeanFunction = Callable[..., np.ndarray]  # of rows, arms and contexts
type RewardSampler = Callable[[Generator, np.ndarray, np.ndarray], np.ndarray]  # of means, arms
type Router = Callable[[Generator, np.ndarray, np.ndarray], np.ndarray]  # of rows and contexts


def sample_clicks(random: Generator, means: np.ndarray, arms: np.ndarray) -> np.ndarray:
    return (random.random(len(means)) < means).astype(float)


def sample_revenue(random: Generator, means: np.ndarray, arms: np.ndarray) -> np.ndarray:
    """Return rewards in [0, 200] that are mostly 0. The mean order value differs by arm."""
    order_values = np.array([10, 40, 100])[arms]
    purchases = sample_clicks(random, means / order_values, arms)
    return purchases * order_values * random.uniform(0, 2, len(means))


def sample_orders(random: Generator, means: np.ndarray, arms: np.ndarray) -> np.ndarray:
    """Return log-normal order values, capped at 500. `means` are the probabilities of an order."""
    rewards = sample_clicks(random, means, arms)
    rewards[rewards > 0] = random.lognormal(np.log(40), 1, np.count_nonzero(rewards)).clip(0, 500)
    return rewards


def create_gaussian_sampler(*deviations: float) -> RewardSampler:
    return lambda random, means, arms: random.normal(means, np.array(deviations)[arms])


def create_constant_means(*means: float) -> MeanFunction:
    return lambda rows, arms, contexts: np.array(means, float)[arms]


@dataclass(frozen=True)
class LogEnvironment:
    """A log's means and policy.

    On a share `exploration_rate` of the rows, `router` selects the arm, by default uniformly. On
    the others, Thompson sampling does, from all rows before that one.
    """

    arm_count: int
    compute_means: MeanFunction
    settings: dict[str, Any] = field(default_factory=dict)
    sample_rewards: RewardSampler = sample_clicks
    row_count: int = 40_000
    exploration_rate: float = 0.3
    router: Router | None = None

    def generate_log(self, seed: int) -> dict[str, np.ndarray]:
        random, rows = np.random.default_rng(seed), np.arange(1, self.row_count + 1)
        contexts = random.integers(2, size=self.row_count)
        if self.router:
            arms = self.router(random, rows, contexts).astype(int)
        else:
            arms = random.integers(self.arm_count, size=self.row_count)

        def sample_rewards(arms: np.ndarray) -> np.ndarray:
            return self.sample_rewards(random, self.compute_means(rows, arms, contexts), arms)

        if self.exploration_rate < 1:
            all_rewards = np.column_stack(
                [sample_rewards(np.full(len(rows), arm)) for arm in range(self.arm_count)]
            )
            arms[random.random(len(rows)) >= self.exploration_rate] = -1
            arms = select_arms(all_rewards, arms, random)
            log = {"arm": arms, "reward": all_rewards[rows - 1, arms]}
        else:
            log = {"arm": arms, "reward": sample_rewards(arms)}
        # The context is logged only where a setting names it, so no design check can see it.
        return log | ({"context": contexts} if "context" in self.settings.values() else {})

    def create_view(self, log: dict[str, np.ndarray]) -> LogView:
        monitor = Monitor(reward="reward", arm="arm", **self.settings)
        monitor.extend(log)
        return monitor.view()

    def simulate_view(self, seed: int) -> LogView:
        return self.create_view(self.generate_log(seed))

    def compute_true_values(self, view: LogView) -> np.ndarray:
        """Return the true value of each of `view.columns`. The means must be stationary."""
        arms = np.array([int(name) for _, name in view.arms])
        values = self.compute_means(arms * 0, arms, arms * 0)
        if view.compares_arms:
            return values
        zeros = np.zeros(2, int)
        return np.append(values, np.diff(self.compute_means(zeros, zeros, np.arange(2))))


def has_interval_miss(environment: LogEnvironment, view: LogView) -> bool:
    """Return whether an interval excludes its true value at any of `view.rounds`."""
    true_values = environment.compute_true_values(view)
    intervals = view.bands(range(len(true_values)))
    return bool(((true_values < intervals.low) | (true_values > intervals.high)).any())


def has_difference_miss(environment: LogEnvironment, view: LogView) -> bool:
    """Return whether an interval excludes an arm's true difference at any of `view.rounds`."""
    if not view.compares_arms:
        return False
    true_values = environment.compute_true_values(view)
    true_differences = true_values - true_values[view.baselines]
    intervals = view.compute_differences(range(len(true_values)))
    return bool(((true_differences < intervals.low) | (true_differences > intervals.high)).any())


def has_wrong_standing(environment: LogEnvironment, view: LogView) -> bool:
    """Return whether a best arm is behind, or another leads, at every 32nd of `view.rounds`."""
    true_values = environment.compute_true_values(view)
    for round in view.rounds[::-32] if view.compares_arms else ():
        standing = view.report(round).arms.standing
        means = true_values[: len(standing)]
        is_best = means == means.max(initial=-np.inf)
        if (is_best & (standing == "behind")).any() or (~is_best & (standing == "leads")).any():
            return True
    return False


def find_first_leader(view: LogView) -> tuple[float, str | None]:
    """Return the first of `view.rounds` whose report has a leader, and its name; or (∞, None)."""
    # A leader is the baseline or beats it, so one of these intervals excludes 0 in that round.
    intervals = view.compute_differences(range(len(view.arms)))
    for round in view.rounds[((intervals.low > 0) | (intervals.high < 0)).any(axis=1)]:
        if leader := view.report(round).leader:
            return round, leader
    return np.inf, None


def get_final_leaders(view: LogView) -> dict[str | None, str | None]:
    """Return each segment's leader. A log without segments has the single key None."""
    report = view.report()
    return {verdict.segment: verdict.leader for verdict in report.segments or [report.verdict]}


def find_alarm_row(view: LogView, kind: str | None = None) -> int | None:
    """Return the row of the first alarm of `kind`, by default of any kind."""
    return next((alarm.row for alarm in view.report().alarms if kind in (None, alarm.kind)), None)


def _add_mean_shift(environment: LogEnvironment, compute_shift: MeanFunction) -> LogEnvironment:
    """Return `environment` with `compute_shift` added to its means after FAULT_ROW."""

    def compute_means(rows: np.ndarray, arms: np.ndarray, contexts: np.ndarray) -> np.ndarray:
        shift = (rows > FAULT_ROW) * compute_shift(rows, arms, contexts)
        return environment.compute_means(rows, arms, contexts) + shift

    return replace(environment, compute_means=compute_means)


RARE_CLICKS = LogEnvironment(4, create_constant_means(0.005, 0.005, 0.003, 0.001))
UNEQUAL_CLICKS = LogEnvironment(3, create_constant_means(0.3, 0.33, 0.4))
SPARSE_REVENUE = LogEnvironment(
    3, create_constant_means(0.5, 0.5, 0.5), {"range": (0, 200)}, sample_revenue
)
GAUSSIAN_ARMS = LogEnvironment(
    3, create_constant_means(0, 0, 0), {"noise": 1}, create_gaussian_sampler(1, 1, 0.1)
)
LINEAR_FEATURE = LogEnvironment(
    3,
    lambda rows, arms, contexts: 0.05 * arms + 0.5 * contexts,
    {"features": "context", "noise": 1},
    create_gaussian_sampler(1, 1, 1),
)
STATIONARY_ENVIRONMENTS = {
    "Rare clicks: 0.5%, 0.5%, 0.3%, 0.1%": RARE_CLICKS,
    "Clicks: 30%, 33%, 40%": UNEQUAL_CLICKS,
    "Revenue that is mostly zero, equal means": SPARSE_REVENUE,
    "Equal means, deviations 1, 1 and 0.1, R = 1": GAUSSIAN_ARMS,
    "Three arms and a feature, deviation 1, R = 1": LINEAR_FEATURE,
}


def create_common_change(
    compute_phase: Callable[[np.ndarray], np.ndarray],
    shares: tuple[float, float] = (0.5, 0.9),
    row_count: int = 40_000,
) -> LogEnvironment:
    """Return two equal arms whose rates go from 4% to 8% as the phase of a row goes from 0 to 1.

    Arm 1's share of the traffic goes from the first of `shares` to the second with it.
    """

    def select_scheduled_arms(random: Generator, rows: np.ndarray, _: np.ndarray) -> np.ndarray:
        return random.random(len(rows)) < np.interp(compute_phase(rows), (0, 1), shares)

    return LogEnvironment(
        2,
        lambda rows, arms, contexts: 0.04 + 0.04 * compute_phase(rows),
        row_count=row_count,
        exploration_rate=1,
        router=select_scheduled_arms,
    )


EQUAL_ARM_ENVIRONMENTS = {
    "Steady": create_common_change(lambda rows: np.full(len(rows), 0.25), (0.5, 0.5)),
    "Ramp": create_common_change(lambda rows: rows / 40_000, (0.05, 0.95)),
    "Handover": create_common_change(lambda rows: rows > 20_000, (0, 1)),
    "Daily": create_common_change(lambda rows: rows % 2000 >= 1000),
    "Weekly": create_common_change(lambda rows: rows % 14_000 >= 10_000, row_count=56_000),
    "Every 100 rows": create_common_change(lambda rows: rows % 100 >= 70),
}
# The last arm is the best. Traffic is split evenly.
_CONVERSIONS = LogEnvironment(
    2, create_constant_means(0.05, 0.06), row_count=100_000, exploration_rate=1
)
_REVENUE = replace(
    _CONVERSIONS, settings={"range": (0, 500)}, sample_rewards=sample_orders, row_count=200_000
)
UNEQUAL_ARM_ENVIRONMENTS = {
    "5% against 6%": _CONVERSIONS,
    "5% against 6%, `--split`": replace(_CONVERSIONS, settings={"split": "0=1,1=1"}),
    "Revenue, +20%": _REVENUE,
    "Revenue, +20%, `--split`": replace(_REVENUE, settings={"range": (0, 500), "split": "0=1,1=1"}),
    "5% against 6%, Thompson sampling": replace(_CONVERSIONS, exploration_rate=0.3),
}
# Five days, a weekend at double the rates, and two more weeks without one.
WEEKEND_LIFT = LogEnvironment(
    3,
    lambda rows, arms, contexts: (
        np.array([0.05, 0.05, 0.08])[arms] * (1 + (abs(rows - 48_000) < 8_000))
    ),
    row_count=168_000,
    exploration_rate=0.6,
)
# Arm 1 is better in both segments, but is mostly routed to the one with lower rates.
CONFOUNDED_ROUTING = LogEnvironment(
    2,
    lambda rows, arms, contexts: 0.05 + 0.2 * contexts + 0.06 * arms,
    exploration_rate=1,
    router=lambda random, rows, contexts: random.random(len(rows)) < 0.85 - 0.7 * contexts,
)
CONFOUNDED_ROUTING_BY_SEGMENT = replace(CONFOUNDED_ROUTING, settings={"by": "context"})
OPPOSITE_SEGMENTS = LogEnvironment(
    2,
    lambda rows, arms, contexts: 0.05 + 0.05 * (arms == contexts),
    {"by": "context"},
    exploration_rate=0.6,
)

_UNIFORM_TRAFFIC = LogEnvironment(
    5, create_constant_means(*[0.05] * 5), row_count=60_000, exploration_rate=1
)
_EXCESS_NOISE = create_gaussian_sampler(1.2, 1.2, 1.2)
# Values are (environment, expected alarm kind, last row before the fault).
FAULT_CASES = {
    "Rewards pass the stated range": (
        _add_mean_shift(
            replace(
                _UNIFORM_TRAFFIC,
                settings={"range": (0, 1)},
                sample_rewards=create_gaussian_sampler(*[0] * 5),
            ),
            lambda rows, arms, contexts: np.ones(len(rows)),
        ),
        "range",
        FAULT_ROW,
    ),
    "Deviation 1.2 where R = 1, arms alone": (
        replace(GAUSSIAN_ARMS, sample_rewards=_EXCESS_NOISE, row_count=5000),
        "noise",
        0,
    ),
    "Deviation 1.2 where R = 1, with a feature": (
        replace(LINEAR_FEATURE, sample_rewards=_EXCESS_NOISE, row_count=5000),
        "noise",
        0,
    ),
    "One of five arms doubles from 5%": (
        _add_mean_shift(_UNIFORM_TRAFFIC, lambda rows, arms, contexts: 0.05 * (arms == 0)),
        "drift",
        FAULT_ROW,
    ),
    "A coefficient goes from 0.5 to 0.8, R = 1": (
        _add_mean_shift(LINEAR_FEATURE, lambda rows, arms, contexts: 0.3 * contexts),
        "drift",
        FAULT_ROW,
    ),
}
