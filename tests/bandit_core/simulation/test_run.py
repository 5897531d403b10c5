import gc
import math
import tracemalloc
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bandit_core import InputError, Run, Scenario, round_blocks
from bandit_core.simulation.policies import POLICIES

scenarios = st.builds(
    Scenario,
    lam=st.floats(0.01, 100),
    delta=st.floats(0.001, 0.9),
    m2=st.floats(0.1, 3),
    noise=st.floats(0.1, 3),
    true_noise=st.none() | st.floats(0, 4),
    noise_kind=st.sampled_from(["gaussian", "bounded", "heavy"]),
    d=st.integers(1, 7),
    arms=st.integers(1, 25),
    fresh_arms=st.booleans(),
    policy=st.sampled_from(list(POLICIES)),
    bonus_scale=st.sampled_from([0.3, 1]),
    seed=st.integers(0, 1000),
)


def build_round_table(scenario, rounds):
    return pd.concat(map(pd.DataFrame, round_blocks(scenario, rounds)), ignore_index=True)


def create_run_at(rounds, scenario):
    run = Run(scenario)
    run.advance(rounds)
    return run


@given(scenarios)
def test_each_round_matches_direct_formulas(scenario):
    run = Run(scenario)
    theta, v, b, noise_sum = (
        run.world.theta_star,
        scenario.lam * np.eye(scenario.d),
        0,
        np.zeros(scenario.d),
    )
    regret, log_zs, misses = 0, [], []
    for _ in range(40):
        frame, inverse = run.frame(), np.linalg.inv(v)
        estimate, gain = inverse @ (b + 0 * theta), np.linalg.slogdet(v / scenario.lam)[1]
        noise_radius = scenario.noise * math.sqrt(gain - 2 * math.log(scenario.delta))
        rho, error = math.sqrt(scenario.lam) * scenario.m2 + noise_radius, estimate - theta
        log_z = noise_sum @ inverse @ noise_sum / (2 * scenario.noise**2) - gain / 2
        distance = math.sqrt(error @ v @ error)
        assert frame.estimate == pytest.approx(estimate, abs=1e-8)
        assert (frame.log_det_v, frame.rho, frame.log_z, frame.distance, frame.regret) == (
            pytest.approx((np.linalg.slogdet(v)[1], rho, log_z, distance, regret), abs=1e-7)
        )
        assert error == pytest.approx(inverse @ (noise_sum - scenario.lam * theta), abs=1e-8)
        assert frame.bias_term == pytest.approx(scenario.lam * math.sqrt(theta @ inverse @ theta))
        assert frame.bias_term <= math.sqrt(scenario.lam) * scenario.theta_norm + 1e-9
        assert (frame.noise_term < noise_radius) == (log_z < -math.log(scenario.delta))
        assert frame.distance <= frame.noise_term + frame.bias_term + 1e-9

        log_zs.append(log_z)
        misses.append(distance > rho)
        crossings = [z >= -math.log(scenario.delta) for z in log_zs]
        assert frame.max_log_z == pytest.approx(max(log_zs), abs=1e-7)
        assert frame.first_crossing == (crossings.index(True) if any(crossings) else None)
        assert frame.first_miss == (misses.index(True) if any(misses) else None)

        arms = frame.arm_vectors
        arm, reward = run.step()
        widths = np.sqrt(np.einsum("ki,ij,kj->k", arms, inverse, arms))
        tight = math.sqrt(noise_radius**2 + scenario.lam * scenario.m2**2)
        radius = {"linucb": rho, "tight": tight, "greedy": 0}.get(scenario.policy)
        assert arm == frame.next_arm
        assert np.linalg.norm(arms, axis=1) == pytest.approx(1)
        if radius is not None:
            scores = arms @ estimate + scenario.bonus_scale * radius * widths
            assert frame.arm_estimates + frame.arm_bonuses == pytest.approx(scores, abs=1e-7)
            assert scores[arm] == pytest.approx(scores.max(), abs=1e-7)
        v, b = v + np.outer(arms[arm], arms[arm]), b + reward * arms[arm]
        noise_sum = noise_sum + (reward - arms[arm] @ theta) * arms[arm]
        regret += (arms @ theta).max() - arms[arm] @ theta


@given(scenarios, st.lists(st.integers(0, 3000), max_size=5))
def test_state_is_independent_of_seek_path(scenario, intermediate_rounds):
    run = Run(scenario)
    for target in [*intermediate_rounds, 1490]:
        run.seek(target)
    for _ in range(11):
        run.step()
    direct = create_run_at(1501, scenario)
    np.testing.assert_equal(asdict(run.frame()), asdict(direct.frame()))
    np.testing.assert_equal(asdict(run.history()), asdict(direct.history()))


def test_checkpoint_restore_matches_direct_run():
    scenario = Scenario(d=30, arms=300, fresh_arms=True, policy="thompson")
    run = create_run_at(3000, scenario)
    for target in (1777, 2900, 400):
        run.seek(target)
        np.testing.assert_equal(
            asdict(run.frame()), asdict(create_run_at(target, scenario).frame())
        )


@pytest.mark.parametrize("fresh_arms", [False, True])
def test_environment_and_noise_are_independent_of_policy(fresh_arms):
    def collect_means_and_noise(**changes):
        run = Run(Scenario(seed=9, fresh_arms=fresh_arms, **changes))
        values = []
        for _ in range(50):
            frame = run.frame()
            values += [*frame.arm_means, run.step().reward - frame.arm_means[frame.next_arm]]
        return values

    for policy in POLICIES:
        assert collect_means_and_noise(policy=policy, lam=7, delta=0.5, m2=2) == pytest.approx(
            collect_means_and_noise()
        )


def test_estimate_is_accurate_after_million_ill_conditioned_rounds():
    arms = [(1, 1, 0), (1, 1 + 1e-4, 0), (2, 2, 1e-4), (-1, -1, 0)]
    scenario = Scenario(lam=1e-6, arm_vectors=arms, theta=(0.5, -0.3, 0.2), policy="uniform")
    rounds = build_round_table(scenario, 10**6)
    rows = np.vstack([rounds[["a1", "a2", "a3"]], 1e-3 * np.eye(3)])
    exact, _, _, singular = np.linalg.lstsq(rows, np.append(rounds["reward"], [0, 0, 0]), rcond=0)
    frame = create_run_at(10**6, scenario).frame()
    assert singular[0] / singular[-1] > 1e4
    assert frame.estimate == pytest.approx(exact, rel=1e-7)
    assert frame.log_det_v == pytest.approx(2 * np.log(singular).sum(), abs=1e-7)


@pytest.mark.parametrize("policy", ["linucb", "greedy", "uniform"])
def test_first_round_ties_are_broken_uniformly(policy):
    arms = Run(Scenario(arms=4)).world.arm_vectors
    runs = (Run(Scenario(arm_vectors=arms, policy=policy, seed=seed)) for seed in range(400))
    assert np.bincount([run.step().arm for run in runs]) == pytest.approx([100] * 4, abs=30)


def test_thompson_draws_have_ridge_covariance():
    standardised = []
    for seed in range(1000):
        frame = create_run_at(10, Scenario(policy="thompson", noise=2, seed=seed)).frame()
        draw = np.linalg.lstsq(frame.arm_vectors, frame.arm_bonuses)[0]
        standardised.append(frame.factor @ draw / 2)
        assert frame.next_arm == np.argmax(frame.arm_estimates + frame.arm_bonuses)
    assert np.cov(np.transpose(standardised)) == pytest.approx(np.eye(3), abs=0.13)


@pytest.mark.parametrize(
    ("kind", "quartile"), [("gaussian", 0.6745), ("bounded", 0.5), ("heavy", 0.7649 / 3**0.5)]
)
def test_noise_kinds_have_expected_quartile(kind, quartile):
    rewards = build_round_table(Scenario(theta_norm=0, true_noise=2, noise_kind=kind), 50_000)[
        "reward"
    ]
    assert rewards.abs().median() == pytest.approx(2 * quartile, rel=0.02)


def test_thinned_history_keeps_interval_maxima_of_z():
    scenario = Scenario(seed=3, true_noise=1.5)
    history, rounds = (
        create_run_at(200_003, scenario).history(),
        build_round_table(scenario, 200_003),
    )
    assert len(history.z_rounds) < 1300
    assert history.log_z[1:] == pytest.approx(rounds["log_z"][history.z_rounds[1:] - 1])
    peaks = rounds["log_z"].groupby(np.searchsorted(history.rounds, rounds["round"])).max()
    assert set(peaks) <= set(history.log_z)


@pytest.mark.parametrize("changes", [{}, {"bonus_scale": 50}, {"fresh_arms": True}])
def test_linucb_regret_is_below_bound(changes):
    history = create_run_at(20_000, replace(Scenario(), **changes)).history()
    assert history.regret[-1] > 0
    assert (history.regret <= history.regret_bound).all()


def test_memory_is_bounded_after_ten_million_rounds():
    create_run_at(10, Scenario())
    tracemalloc.start()
    run = create_run_at(10**7, Scenario())
    gc.collect()
    retained_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert run.round == 10**7
    assert retained_bytes < 2e6


@pytest.mark.parametrize("invalid_round", [-1, 0.5, math.nan, 10**9 + 1])
def test_invalid_round_is_rejected(invalid_round):
    for method in (Run().seek, Run().advance):
        with pytest.raises(InputError, match="from 0 to 1,000,000,000"):
            method(invalid_round)
