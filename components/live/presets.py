"""Example scenarios, and the explanations that an address can name.

The tests check each `explanation` against its run.
"""

from typing import NamedTuple

from bandit_core.simulation.scenario import Scenario


class Preset(NamedTuple):
    note: str  # the value of the `note` parameter that shows `explanation`
    name: str
    scenario: Scenario
    round: int  # the initial round, at which `explanation` already holds
    explanation: str


Z_CROSSING = Preset(
    "unlucky",
    "Unlucky (picked seed)",
    Scenario(seed=329),
    100,
    "A picked seed: one of the rare runs in which Z crosses. A crossing need not mean a miss.",
)
UNDERESTIMATED_NOISE = Preset(
    "noise",
    "Noise underestimated",
    Scenario(true_noise=4),
    40,
    "Rewards are four times as noisy as the learner thinks, so its set is too small.",
)
SMALL_M2 = Preset(
    "small-m2",
    "m₂ too small",
    Scenario(lam=10, m2=0.3, theta_norm=3, seed=1),
    100,
    "λ pulls the estimate towards zero by more than the radius allows for.",
)
SMALL_BONUS = Preset(
    "small-bonus",
    "Too little exploration",
    Scenario(bonus_scale=0.05, seed=2),
    1000,
    "A picked seed: with a twentieth of the bonus the learner sticks to a poor arm. "
    "The set stays valid but long, and regret soars.",
)
BEST_ITEM = Preset(
    "best-item",
    "Which item is best?",
    Scenario(
        arm_names=("Kids Jacket", "Rain Coat", "Kids Boots", "Wool Scarf", "Sun Hat"),
        feature_names=("on sale", "outerwear", "for kids"),
        arm_vectors=((0.5, 1, 1), (1, 1, 0), (0.2, 0, 1), (0.6, 0.3, 0), (1, 0, 0.5)),
        theta=(0.2, 0.3, 0.15),
        noise_kind="bernoulli",
        noise=0.5,
        tolerance=0.08,
        policy="lingape",
    ),
    0,
    "Five made-up items, each bought or not. “Your own arms” replaces them with yours.",
)
PRESETS = (
    Z_CROSSING,
    UNDERESTIMATED_NOISE,
    SMALL_M2,
    SMALL_BONUS,
    BEST_ITEM,
    Preset("", "Default run", Scenario(), 0, ""),
)
# For a run opened from Explore, by the experiment's `command_name`.
_EXPERIMENT_EXPLANATIONS = {
    "audit": "A picked seed: in the audit, this run's Z crossed.",
    "sweep": "The first run of a cell of the sweep.",
    "compare": "A picked seed: one of this policy's worst runs in the comparison.",
    "plan": "A picked seed from the plan: the round at which this run ended.",
}


def get_explanation(note: str, scenario: Scenario) -> str:
    """Return the text for `note`, or "" if `note` is unknown or names another scenario's preset."""
    for preset in PRESETS:
        if (preset.note, preset.scenario) == (note, scenario):
            return preset.explanation
    return _EXPERIMENT_EXPLANATIONS.get(note, "")
