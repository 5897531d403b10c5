import pytest

from bandit_core import InputError, Scenario
from components.live.live_page import LivePageState
from components.live.live_provider import LiveFrameProvider
from components.live.presets import SMALL_BONUS
from components.player.streamlit_component import SeekCommand
from components.shell.scenario_controls import ScenarioForm


def create_state(scenario):
    form = ScenarioForm("scenario", scenario)
    return LivePageState(form, LiveFrameProvider(scenario), SeekCommand())


def test_note_applies_only_to_the_scenario_of_its_preset():
    state = create_state(SMALL_BONUS.scenario)
    state.set_note(SMALL_BONUS.note)
    assert state.provider.explanation == SMALL_BONUS.explanation
    state.apply_changes({"lam": "2"})
    assert (state.note, state.provider.explanation) == ("", "")
    state.set_note(SMALL_BONUS.note)
    assert (state.note, state.provider.explanation) == ("", "")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"d": "100"}, "banditscope simulate --d 100 --fresh-arms --rounds 10000000"),
        ({"delta": "2"}, "must be"),
        ({"self": "1"}, "is not a setting"),
    ],
)
def test_refused_changes_leave_the_scenario_unchanged(changes, message):
    scenario = Scenario(fresh_arms=True)
    state = create_state(scenario)
    state.provider.requested_round = 10**7
    with pytest.raises(InputError, match=message):
        state.apply_changes(changes)
    assert state.form.value == state.provider.sampler.scenario == scenario
