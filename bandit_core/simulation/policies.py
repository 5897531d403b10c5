"""The policy table: everything that distinguishes one policy from another.

To add a policy, write its scoring function and append a `Policy` to `POLICIES`.

`arm_selection` compiles the scoring functions into the kernel, so this module imports neither
numba nor NumPy and `--help` stays fast. A scoring function may use loops, indexing and `math`.
It must not allocate arrays or call other Python functions.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

lazy import numpy as np

type FloatArray = np.ndarray  # in an annotation, NamedTuple would resolve the lazy import


class ScoringInputs(NamedTuple):
    """What a policy can read when it scores the arms of one round.

    Attributes:
        d: The dimension of the arms.
        arm_count: The number of arms. It is unsigned, so that loops over the arms vectorise.
        estimates: ⟨a, θ̂⟩ for each arm a, shape (arm_count,).
        squared_widths: ‖a‖²_{V⁻¹} for each arm, shape (arm_count,).
        ridge_table: `ridge_table[i, first_arm_column + k]` is entry i of arm k's whitened vector
            U⁻ᵀa. The dot product of two whitened vectors is aᵀV⁻¹b.
        first_arm_column: The column of arm 0 in `ridge_table`.
        best_estimated_arm, rival_arm: The arm of the highest estimate, and the arm that attains
            the gap bound. They are current only if `Policy.uses_gap_bound`.
        draws: This round's standard normal draws, shape (`Policy.count_draws(d)`,). Entry 0 is
            reserved for breaking ties.
        radius: ρ, the radius of the textbook confidence set.
        tight_radius: The radius of the tight confidence set.
        bonus_scale: `Scenario.bonus_scale`.
        noise: The assumed noise level R.
    """

    d: int
    arm_count: int
    estimates: FloatArray
    squared_widths: FloatArray
    ridge_table: FloatArray
    first_arm_column: int
    best_estimated_arm: int
    rival_arm: int
    draws: FloatArray
    radius: float
    tight_radius: float
    bonus_scale: float
    noise: float


@dataclass(frozen=True)
class Policy:
    """A rule for choosing the next arm.

    Attributes:
        name: The value of `Scenario.policy`.
        label: The name shown in charts and reports.
        score_arms: Writes each arm's score into its second argument. The kernel plays the arm
            with the highest score, and breaks ties uniformly at random.
        choice_explanation: Why the arm was chosen, as a format string that may use `{estimate}`
            and `{bonus}`.
        draws_per_dimension: The number of standard normal draws per round, divided by d.
        regret_bound_set: The confidence set that must contain θ* for the regret bound to hold,
            as captions name it, or None if the bound does not cover this policy.
        uses_estimates: Whether a score is the arm's estimate plus a bonus. If not, frames report
            bonuses of 0.
        uses_gap_bound: Whether `score_arms` reads `best_estimated_arm` and `rival_arm`. Such a
            policy aims at certification, so the comparison of regret omits it.
    """

    name: str
    label: str
    score_arms: Callable[[ScoringInputs, FloatArray], None]
    choice_explanation: str
    draws_per_dimension: int = 0
    regret_bound_set: str | None = None
    uses_estimates: bool = True
    uses_gap_bound: bool = False

    def count_draws(self, d: int) -> int:
        """Return the number of draws per round, including the one that breaks ties."""
        return 1 + self.draws_per_dimension * d


def _score_linucb(inputs: ScoringInputs, scores: FloatArray) -> None:
    radius = inputs.bonus_scale * inputs.radius
    for k in range(inputs.arm_count):
        # The bonus is never negative. abs() prevents a fused multiply-add, whose different
        # rounding would change the scores of existing seeds.
        scores[k] = inputs.estimates[k] + abs(radius * math.sqrt(inputs.squared_widths[k]))


def _score_tight_linucb(inputs: ScoringInputs, scores: FloatArray) -> None:
    radius = inputs.bonus_scale * inputs.tight_radius
    for k in range(inputs.arm_count):
        scores[k] = inputs.estimates[k] + abs(radius * math.sqrt(inputs.squared_widths[k]))


def _score_thompson(inputs: ScoringInputs, scores: FloatArray) -> None:
    for k in range(inputs.arm_count):
        scores[k] = inputs.estimates[k]
    for i in range(inputs.d):
        weight = inputs.noise * inputs.draws[1 + i]  # θ̃ = θ̂ + R U⁻¹g has covariance R²V⁻¹
        for k in range(inputs.arm_count):
            scores[k] += weight * inputs.ridge_table[i, inputs.first_arm_column + k]


def _score_greedy(inputs: ScoringInputs, scores: FloatArray) -> None:
    for k in range(inputs.arm_count):
        scores[k] = inputs.estimates[k]


def _score_uniform(inputs: ScoringInputs, scores: FloatArray) -> None:
    for k in range(inputs.arm_count):
        scores[k] = 0  # all arms tie, so the tie-breaking draw decides


def _score_lingape(inputs: ScoringInputs, scores: FloatArray) -> None:
    # ((a − b)ᵀV⁻¹x)² / (1 + ‖x‖²_{V⁻¹}) is what playing x subtracts from ‖a − b‖²_{V⁻¹}.
    # See Xu, Honda and Sugiyama (2018), "A fully adaptive algorithm for pure exploration in
    # linear bandits".
    table, start = inputs.ridge_table, inputs.first_arm_column
    for k in range(inputs.arm_count):
        scores[k] = 0
    for i in range(inputs.d):
        weight = table[i, start + inputs.best_estimated_arm] - table[i, start + inputs.rival_arm]
        for k in range(inputs.arm_count):
            scores[k] += weight * table[i, start + k]
    for k in range(inputs.arm_count):
        scores[k] = scores[k] ** 2 / (1 + inputs.squared_widths[k])


_UCB_EXPLANATION = "estimate {estimate} + bonus {bonus} is the highest"
POLICIES = {
    policy.name: policy
    for policy in (
        Policy("linucb", "LinUCB", _score_linucb, _UCB_EXPLANATION, regret_bound_set="the set"),
        Policy(
            "tight",
            "Tight LinUCB",
            _score_tight_linucb,
            _UCB_EXPLANATION,
            regret_bound_set="the tight set",
        ),
        Policy(
            "thompson",
            "Thompson sampling",
            _score_thompson,
            "estimate {estimate} + random draw {bonus} is the highest",
            draws_per_dimension=1,
        ),
        Policy("greedy", "Greedy", _score_greedy, "estimate {estimate} is the highest"),
        Policy(
            "uniform",
            "Uniform",
            _score_uniform,
            "drawn at random, whatever the estimates",
            uses_estimates=False,
        ),
        Policy(
            "lingape",
            "LinGapE",
            _score_lingape,
            "it tells the most about the favourite against its closest rival",
            uses_estimates=False,
            uses_gap_bound=True,
        ),
    )
}
DEFAULT_POLICY = next(iter(POLICIES))
POLICY_LABELS = {name: policy.label for name, policy in POLICIES.items()}
COMPARED_POLICIES = tuple(name for name, policy in POLICIES.items() if not policy.uses_gap_bound)
