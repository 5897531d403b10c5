from dataclasses import replace

import numpy as np
import pytest

from bandit_core import Audit, Scenario, Sweep
from tests.support.reference_runs import simulate_final_frames


def compute_widths(frame):
    covariance = np.linalg.inv(frame.factor.T @ frame.factor)
    best = frame.arm_vectors[frame.arm_means.argmax()]
    return 2 * frame.rho * np.sqrt([best @ covariance @ best, np.linalg.eigvalsh(covariance)[-1]])


@pytest.mark.parametrize("fresh_arms", [False, True])
def test_cell_measures_match_individual_runs(fresh_arms):
    scenario = Scenario(seed=5, true_noise=2, fresh_arms=fresh_arms)
    result = Sweep(scenario, 12, 80, vary={"lam": [0.1, 10], "d": "1,4"}).run()
    assert [tuple(cell.settings.values()) for cell in result.cells] == [
        (0.1, 1),
        (0.1, 4),
        (10, 1),
        (10, 4),
    ]
    for cell in result.cells:
        frames = simulate_final_frames(replace(scenario, **cell.settings), 12, 80)
        direct = [
            [frame.regret, *compute_widths(frame), frame.first_miss is not None] for frame in frames
        ]
        names = ("regret", "best_arm_width", "widest_width", "miss_rate")
        assert [cell.measures[name].value for name in names] == pytest.approx(
            np.mean(direct, axis=0)
        )


def test_cell_rates_equal_audit_shares():
    scenario = Scenario(true_noise=1.3)
    [cell] = Sweep(scenario, 200, vary={"rounds": [50]}).run().cells
    audit = Audit(scenario, 200, 50).run()
    rates = ("crossing_rate", "miss_rate", "tight_miss_rate", "fixed_time_miss_rate")
    events = ("z", "textbook", "tight", "fixed_time")
    assert [cell.measures[rate] for rate in rates] == [audit.share(event) for event in events]


def test_cells_with_small_m2_are_not_guaranteed():
    result = Sweep(Scenario(lam=100), 50, 200, vary={"m2": [0.1, 1, 10]}).run()
    assert result.table()["guaranteed"].tolist() == [False, True, True]
    assert "up to 100% of runs, at m₂ = 0.1 (outside the guarantee)" in result.sentence()


def test_sentence_names_extrema_and_overlapping_intervals():
    sentence = Sweep(runs=100, vary={"bonus_scale": [10, 0.5, 2]}).run().sentence()
    assert (
        sentence.index("lowest")
        < sentence.index("= 0.5")
        < sentence.index("highest")
        < sentence.index("= 10")
    )
    assert "overlap" not in sentence
    assert "overlap" in Sweep(runs=20, vary={"lam": [1, 1.1]}).run().sentence()
    assert (
        "in every cell"
        in Sweep(Scenario(policy="uniform"), 5, vary={"m2": [1, 2]}).run().sentence()
    )


def test_sentence_prefers_guaranteed_cell_among_ties():
    vary = {"m2": [0.1, 1, 3], "arms": [1, 20]}  # a lone arm has no regret
    sentence = Sweep(runs=5, rounds=50, vary=vary).run().sentence()
    assert "lowest, 0, at m₂ = 1, arms = 1 (and about as low in 2 other cells)" in sentence
