import pytest

from components.tour.story import SHOP
from components.tour.tour_page import TourPageState


def create_state(scene_number):
    state = TourPageState()
    state.open_scene(scene_number - 1)
    return state


def get_scenario(state):
    return state.provider.sampler.scenario


def test_clicks_on_offers_enter_query():
    state = create_state(2)
    state.apply_changes({"choose": "0:3,1:0"})
    assert state.create_query() == {"scene": "2", "choices": "3,0"}


@pytest.mark.parametrize(
    "query",
    [
        {"scene": "2", "choices": "3,0,3"},
        {"scene": "5", "try": "1"},
        {"scene": "6", "try": "3"},
        {"scene": "6", "sure": "99.9", "scepticism": "4.5"},
    ],
)
def test_query_round_trip(query):
    state = create_state(int(query["scene"]))
    state.restore_controls(query)
    assert state.create_query() == query


def test_controls_of_another_scene_are_ignored():
    state = create_state(1)
    state.apply_changes({"choose": "0:1"})
    state.apply_changes({"sure": "99"})
    assert get_scenario(state) == SHOP
