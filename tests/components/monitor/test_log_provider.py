import time

import numpy as np
import pandas as pd
import pytest

from bandit_core.monitoring.follower import Follower
from bandit_core.monitoring.poller import LogPoller
from bandit_core.settings.log_settings import LogSettings
from components.monitor.log_provider import LogFrameProvider
from components.player.protocol import FrameRequest, run_to_completion
from tests.support.board_inspection import (
    check_figures,
    get_last_board,
    request_batch,
    resolve_frame,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def create_provider(**settings):
    random, count = np.random.default_rng(0), 3000
    log = pd.DataFrame({"x": random.normal(size=count), "big": random.normal(size=count) * 1e6})
    log["arm"] = np.where(np.arange(count) > 2000, "late", random.choice(["A", "B"], count))
    log["segment"], log["many"] = (
        random.choice(list("pqrstu"), count),
        random.integers(300, size=count),
    )
    log["tiny"] = log["big"] * 1e-180
    log["twin"], log["one"], log["zero"] = 2 * log["x"], "only", 0
    log["click"] = (random.random(count) < np.where(log["arm"] == "B", 0.98, 0.02)).astype(int)
    log["spend"] = 5 + log["x"] + random.normal(size=count)
    log_settings = LogSettings(**{"reward": "click"} | settings)
    return LogFrameProvider(
        LogPoller(log.to_csv().encode(), log_settings), log_settings, "log.csv", live=False
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"arm": "one"},
        {"arm": "arm"},
        {"arm": "many"},
        {"arm": "arm", "control": "late", "minimize": True},
        {"arm": "arm", "control": "absent"},
        {"arm": "arm", "reward": "x", "noise": 1},
        {"arm": "arm", "by": "segment"},
        {"arm": "arm", "reward": "zero"},
        {"arm": "arm", "reward": "spend"},
        {"arm": "arm", "reward": "spend", "noise": 0.1},
        {"arm": "arm", "theta0": "0,0"},
        {"features": "x", "theta0": "0,0,0"},
        {"features": "x,tiny"},
        {"arm": "arm", "by": "segment", "features": "x"},
        {"features": "x,big,twin,segment", "reward": "spend", "noise": 1},
    ],
)
def test_log_settings_give_valid_figures_and_export(settings):
    provider = create_provider(**settings)
    check_figures(get_last_board(provider, start=0)[1])
    check_figures(get_last_board(provider, {"dark": True}, start=1900, speed=8, seconds=2)[1])
    download = run_to_completion(
        provider.handle_request(FrameRequest(start=3000, action="export"))
    ).file
    assert b"After 3,000 rows" in download.content


def test_segment_tables_share_first_screen_and_round():
    provider = create_provider(arm="arm", by="segment")
    batch = request_batch(provider, start=1500, selections={"segment": 2})
    for frame_index, round_number in enumerate(batch.rounds):
        segments, leaderboard = resolve_frame(batch.board.screen_rows[0].panels, frame_index)
        row_counts = [int(row[1]) for row in segments.table[1:]]
        assert (len(row_counts), sum(row_counts)) == (6, round_number)
        assert sum(int(row[1]) for row in leaderboard.table[1:]) == row_counts[2]
    assert segments.table[3][2].text == "B leads"
    assert {row[0]: row[-1].text for row in leaderboard.table[1:]}["B"] == "leads"


@pytest.mark.parametrize("start", [12, 30, 1500])
def test_pair_region_and_lift_bar_agree_with_report(start):
    provider = create_provider(arm="arm", control="A")
    _, panels = get_last_board(provider, start=start, step_count=0, selections={"pair": 1})
    comparison = provider.reader.view().report(start).comparisons.records()[0]
    band = panels["pair"].figure["data"][0]
    is_clear_of_diagonal = (band["y"] - band["x"] >= 0).all()
    assert is_clear_of_diagonal == (comparison["result"] == "better") == (start == 1500)
    if is_clear_of_diagonal:
        assert (band["y"] - band["x"]).max() == pytest.approx(comparison["high"], abs=1e-9)
        _, control_row, row = panels["leaderboard"].table
        assert (control_row[0], control_row[3].text) == ("A", "control")
        assert row[3].text == f"{comparison['lift']:+,.0%}"
        low, centre, high, zero = row[4].percentages
        assert zero < low < centre < high


def test_coefficients_have_labelled_scales_and_name_baseline_level():
    provider = create_provider(features="x,segment", reward="spend", noise=1)
    _, _, x_row, *level_rows = get_last_board(provider, start=3000)[1]["leaderboard"].table
    (baseline,) = set("pqrstu") - {row[0].text[-1] for row in level_rows}
    assert {row[0].detail for row in level_rows} == {f"against segment={baseline}"}
    assert len({str(row[2].scale) for row in level_rows}) == 1
    _, (zero_position, _), (limit_position, limit_text) = x_row[2].scale.ticks
    fraction = (x_row[2].percentages[1] - zero_position) / (limit_position - zero_position)
    assert fraction * float(limit_text) == pytest.approx(float(x_row[1].text), abs=0.01)


def test_drag_gives_one_frame_and_keeps_curve_from_before_it():
    provider = create_provider(arm="arm")

    def get_radii(**request_fields):
        panels = get_last_board(provider, start=3000, step_count=0, **request_fields)[1]
        return [trace["y"][-1] for trace in panels["radius"].figure["data"][:2]]

    initial_radius = get_radii()[0]
    for m2 in (2, 3):
        provider.settings = provider.settings.copy_with(m2=m2)
        assert get_radii(is_dragging=True) == pytest.approx(
            [initial_radius, initial_radius + m2 - 1]
        )
    assert get_radii()[0] == initial_radius
    assert len(request_batch(provider, start=100, step_count=0, is_dragging=True).rounds) == 1


def test_radius_caption_reports_m2_contradiction():
    def get_caption(m2):
        provider = create_provider(arm="arm", reward="spend", noise=2, m2=m2)
        return get_last_board(provider, start=3000)[1]["radius"].caption

    assert get_caption(1) == "Assumes ‖θ*‖ ≤ m₂ = 1, which the log contradicts."
    assert get_caption(10) == "Assumes ‖θ*‖ ≤ m₂ = 10."


def test_following_returns_intermediate_rounds_and_retains_sent_snapshots(tmp_path):
    log, settings = tmp_path / "log.csv", LogSettings(reward="click", arm="arm")
    log.write_text("arm,click\n" + "A,1\nB,0\n" * 50_000)
    provider = LogFrameProvider(Follower(log, settings), settings, "log.csv", live=True)

    def append_and_get_rounds(rows, **request):
        with log.open("a") as file:
            file.write("A,1\n" * rows)
        return request_batch(provider, **request).rounds.tolist()

    assert append_and_get_rounds(0, start=10**9) == [100_000]
    time.sleep(0.2)
    followed = append_and_get_rounds(999, start=100_000, speed=1, following=True)
    assert len(followed) > 10
    assert followed[-1] == 100_999
    for _ in range(200):  # other viewers' polls evict those snapshots
        with log.open("a") as file:
            file.write("B,0\n")
        provider.reader.poll()
    assert followed[5] not in provider.reader.view().rounds
    assert append_and_get_rounds(0, start=followed[5])[0] == followed[5]


def test_log_without_columns_has_headline_and_no_panels():
    header, panels = get_last_board(create_provider(features="one", no_intercept=True), start=3000)
    assert "Nothing to estimate" in header.headline
    assert not panels


def test_late_rows_do_not_change_identity(tmp_path):
    log, settings = tmp_path / "log.csv", LogSettings(reward="click", arm="arm", time="at")
    log.write_text("at,arm,click\n5,A,1\n6,B,0\n")
    provider = LogFrameProvider(Follower(log, settings), settings, "log.csv", live=True)
    get_last_board(provider, start=2)
    identity = provider.identity
    with log.open("a") as file:
        file.write("4,C,1\n")
    assert request_batch(provider, start=9).last_round == 3
    assert provider.identity == identity


def test_identity_distinguishes_values_with_equal_hashes():
    provider = create_provider(arm="one", theta0="-1")
    identity, provider.settings = provider.identity, provider.settings.copy_with(theta0="-2")
    assert provider.identity != identity


@pytest.mark.parametrize("request_fields", [{}, {"speed": 1, "seconds": 1}])
def test_leaderboard_counts_sum_to_frame_round(request_fields):
    batch = request_batch(create_provider(arm="arm"), start=1500, **request_fields)
    assert len(batch.rounds) > 5
    for i, rows in enumerate(batch.rounds):
        _, *table = resolve_frame(batch.board.screen_rows[0].panels[0].table, i)
        assert sum(int(row[1].replace(",", "")) for row in table) == rows
