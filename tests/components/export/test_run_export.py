import pytest

from bandit_core import InputError, Scenario
from components.export import run_export
from components.export.run_grid import create_run_grid
from components.player import frame_schedule
from components.player.protocol import FrameRequest, run_to_completion
from tests.support.recordings import decompress_parts, read_recorded_runs

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_largest_export_is_within_size_limit():
    scenario = Scenario(d=4, arms=60, fresh_arms=True, noise=1e-6, m2=1, lam=1e-9)
    content = run_to_completion(run_export.export_run_html(create_run_grid(scenario), 30_000))
    assert len(content) <= 4_000_000
    assert (
        len(frame_schedule.schedule_run_export(10**9).rounds)
        <= frame_schedule.MAX_EXPORT_FRAME_COUNT + 10
    )


def test_grid_of_27_runs_is_within_size_limit_and_has_every_axis():
    vary = {"lam": "0.1,1,10", "delta": "0.1,0.01,0.001", "m2": "1,2,4"}
    grid = create_run_grid(Scenario(), vary.items())
    content = run_to_completion(run_export.export_run_html(grid, 10_000))
    assert len(content) <= 20_000_000
    runs = read_recorded_runs(content)
    assert len({tuple(run["values"].values()) for run in runs}) == 27
    assert runs[0]["values"] == {"lam": 1, "delta": 0.1, "m2": 1}
    assert {len(run["views"]) for run in runs} == {8}  # six orders of coordinates, two principal


def test_export_keeps_selected_coordinates_and_says_that_others_are_omitted():
    request = FrameRequest(selections={"x": 29})
    grid = create_run_grid(Scenario(d=30))
    (run,) = read_recorded_runs(run_to_completion(run_export.export_run_html(grid, 3, request)))
    assert run["choices"]["x"] == [0, 1, 2, 3, 4, 5, 6, 29]
    assert b"8 of the 30 coordinates" in decompress_parts(run)


def test_export_has_pinned_run():
    task = run_export.export_run_html(create_run_grid(Scenario()), 20, pinned=Scenario(lam=7))
    (run,) = read_recorded_runs(run_to_completion(task))
    assert rb"Pinned: \u03bb = 7" in decompress_parts(run)


def test_header_names_every_setting_that_differs_from_its_default():
    scenario = Scenario(policy="thompson", fresh_arms=True, true_noise=4, bonus_scale=0.5)
    description = run_export._describe_settings(scenario)
    labels = {name: setting.label for name, setting in Scenario.get_definitions().items()}
    assert description.startswith("λ = 1, δ = 0.05, m₂ = 1, R = 1, d = 3, seed = 0, ")
    assert set(description.split(", ")[6:]) == {
        f"{labels['policy']} = thompson",
        labels["fresh_arms"],
        f"{labels['true_noise']} = 4",
        f"{labels['bonus_scale']} = 0.5",
    }


def test_csv_over_cell_limit_raises_with_equivalent_command():
    with pytest.raises(InputError, match="simulate --lam 2 --rounds 250001 --out"):
        run_to_completion(run_export.export_run_csv(Scenario(lam=2), 250_001))
    assert (
        run_to_completion(run_export.export_run_csv(Scenario(lam=2), 250_000)).count(b"\n")
        == 250_001
    )
