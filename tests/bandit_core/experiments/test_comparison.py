import numpy as np
import pytest

from bandit_core import Comparison, Scenario
from tests.support.reference_runs import simulate_final_frames


def test_policy_regret_matches_individual_runs():
    result = Comparison(Scenario(seed=9), 21, 150).run()
    assert list(result.policies) == ["linucb", "tight", "thompson", "greedy", "uniform"]
    for name, policy in result.policies.items():
        frames = simulate_final_frames(Scenario(seed=9, policy=name), 21, 150)
        regrets = [frame.regret for frame in frames]
        assert result.table()[name].tolist() == regrets
        assert list(policy.worst) == (9 + np.argsort(regrets)[:-4:-1]).tolist()
        intermediate_frames = simulate_final_frames(
            Scenario(seed=9, policy=name), 21, policy.rounds[12]
        )
        ranked = sorted(frame.regret for frame in intermediate_frames)
        band = [policy.low[12], policy.median[12], policy.high[12]]
        assert band == pytest.approx([ranked[1], ranked[10], ranked[19]])
        if name in ("linucb", "tight"):
            assert policy.bound[-1] == pytest.approx(
                np.median([frame.regret_bound for frame in frames])
            )
        else:
            assert policy.bound is None


@pytest.mark.parametrize("settings", [{"bonus_scale": 0.5}, {"m2": 0.5}, {"true_noise": 2}])
def test_bound_is_none_when_assumptions_fail(settings):
    assert Comparison(Scenario(**settings), 2, 10).run().policies["linucb"].bound is None


def test_low_bonus_has_lower_median_and_higher_maximum_regret():
    low_bonus, full_bonus = (Comparison(Scenario(bonus_scale=s), 200).run() for s in (0.15, 1))
    low_bonus_linucb, full_bonus_linucb = (
        low_bonus.policies["linucb"],
        full_bonus.policies["linucb"],
    )
    assert low_bonus_linucb.median[-1] < full_bonus_linucb.median[-1]
    assert low_bonus_linucb.final.max() > 1.5 * full_bonus_linucb.final.max()
    assert "Thompson sampling has the lowest median regret" in full_bonus.sentence()


def test_policies_tie_with_one_arm():
    assert "the policies tie" in Comparison(Scenario(arms=1), 3, 10).run().sentence()
