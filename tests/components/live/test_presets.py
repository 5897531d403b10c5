import pytest

from bandit_core import Run, Scenario
from components.live import presets

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_preset_explanations_hold_at_initial_round():
    def get_initial_frame(preset, scenario=None):
        run = Run(scenario or preset.scenario)
        run.seek(preset.round)
        return run.frame()

    unlucky = get_initial_frame(presets.Z_CROSSING)
    assert unlucky.first_crossing
    assert unlucky.first_miss is None
    assert not presets.Z_CROSSING.scenario.broken_assumptions
    assert not get_initial_frame(presets.UNDERESTIMATED_NOISE).inside
    assert not get_initial_frame(presets.SMALL_M2).inside
    assert get_initial_frame(presets.SMALL_M2).first_crossing is None
    default_bonus = get_initial_frame(
        presets.SMALL_BONUS, Scenario(seed=presets.SMALL_BONUS.scenario.seed)
    )
    assert get_initial_frame(presets.SMALL_BONUS).regret > 3 * default_bonus.regret
