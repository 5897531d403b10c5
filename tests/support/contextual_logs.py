"""Seeded logs of contextual bandits, with the expected reward of every arm on every row."""

import numpy as np
import pandas as pd

MIN_PROPENSITY = 0.1
VALUE_SETTINGS = frozendict(
    reward="reward", arm="arm", propensity="propensity", min_propensity=MIN_PROPENSITY
)


def generate_propensity_log(seed, row_count=6000, is_routed=True, is_drifting=False, crosses=False):
    """Return a log of arms 0 to 2, and their means, with shape (row_count, 3).

    Arm 2 is the best, but routing sends it 80% of the poorer segment and 10% of the other. With
    `crosses`, each segment is routed to its own best arm. Drift triples all rates in every third
    period, exchanges the routes then, and makes arm 1 the best in the last third of the log.
    """
    random, rows = np.random.default_rng(seed), np.arange(row_count)
    is_poor = random.random(row_count) < 0.5
    means = np.where(is_poor, 0.04, 0.18)[:, None] + np.array([0, 0.01, 0.04])
    preferred_arms = np.where(is_poor, 2, 0)
    if crosses:
        means = 0.1 + 0.4 * (np.arange(3) == preferred_arms[:, None])
    if is_drifting:
        is_peak = rows * 30 // row_count % 3 == 0
        means[2 * row_count // 3 :, 1] += 0.08
        means[is_peak] *= 3
        preferred_arms = np.where(is_peak, 2 - preferred_arms, preferred_arms)
    probabilities = np.full((row_count, 3), MIN_PROPENSITY if is_routed else 1 / 3)
    probabilities[rows, preferred_arms] += 1 - probabilities.sum(axis=1)
    arms = (random.random((row_count, 1)) > probabilities.cumsum(axis=1)[:, :2]).sum(axis=1)
    log = {
        "arm": arms,
        "reward": (random.random(row_count) < means[rows, arms]) * 1,
        "propensity": probabilities[rows, arms],
        "device": np.where(is_poor, "phone", "desktop"),
    }
    return pd.DataFrame(log), means


def compute_true_policy_values(log, means, view):
    """Return the expected values that `view.compute_policy_values` estimates, in its shape."""
    arms = log["arm"].to_numpy()
    warm_up_end = np.argmax(arms != arms[0]) + 20
    arm_means = means[:, [int(name) for name in view.policy_names[2:]]]
    values = np.column_stack([means[np.arange(len(arms)), arms], means.mean(axis=1), arm_means])
    values[:warm_up_end] = 0
    sums = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])[view.rounds]
    return sums / np.maximum(view.rounds - warm_up_end, 1)[:, None]


def generate_per_arm_log(seed, row_count=2000, arm_count=3, feature_count=2):
    """Return a log with unit noise, its settings, and each arm's θ with the intercept first."""
    random = np.random.default_rng(seed)
    thetas = random.normal(0, 0.5, (arm_count, feature_count + 1))
    features = random.standard_normal((row_count, feature_count))
    arms = (thetas[:, 1:] @ features.T + random.gumbel(size=(arm_count, row_count))).argmax(axis=0)
    means = thetas[arms, 0] + (thetas[arms, 1:] * features).sum(axis=1)
    names = [f"x{index}" for index in range(feature_count)]
    log = pd.DataFrame(features, columns=names).assign(arm=arms, reward=random.normal(means))
    settings = {"reward": "reward", "arm": "arm", "features": names, "per_arm": True, "noise": 1}
    return log, settings, thetas
