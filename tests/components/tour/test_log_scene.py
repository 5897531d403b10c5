import re

import numpy as np

from components.tour.log_scene import LogSceneProvider
from components.tour.story import SAMPLE_ROWS, SCENES
from tests.support.board_inspection import check_figures, get_last_board


def get_board(round_number):
    return get_last_board(LogSceneProvider(len(SCENES) - 1), start=round_number, step_count=0)


def test_last_frame_states_decision_and_lift_of_its_chart():
    header, panels = get_board(SAMPLE_ROWS)
    check_figures(panels)
    caption = header.notes[0].text
    assert "95% sure that free shipping is the best offer" in caption
    lift, low, high = map(int, re.search(r"about (\d+)%.*?(\d+)% and (\d+)%", caption).groups())
    assert low < 100 * (0.095 / 0.035 - 1) < high  # the rates that generate the log
    assert lift == round(100 * panels["lifts"].figure["data"][1]["y"][-1])


def test_every_bar_clears_zero_exactly_when_caption_names_leader():
    decisions = set()
    for round_number in (0, 1, 5, 100, *np.linspace(1000, SAMPLE_ROWS, 20).astype(int).tolist()):
        header, panels = get_board(round_number)
        traces = panels["decision"].figure["data"]
        lower_limits = [trace["x"][0] for trace in traces[1:] if trace["mode"] == "lines"]
        is_decided = "is the best offer" in header.notes[0].text
        assert len(lower_limits) == 4
        assert all(limit > 0 for limit in lower_limits) == is_decided, round_number
        decisions.add(is_decided)
    assert decisions == {False, True}
