import csv
import json

import pytest

SCENARIO_FLAGS = ("--delta", 0.3, "--true-noise", 1.5, "--rounds", 100)


def test_each_run_equals_simulate_with_its_seed(command, tmp_path):
    path = tmp_path / "runs.csv"
    status, output, _ = command(
        "audit", *SCENARIO_FLAGS, "--seed", 7, "--runs", 12, "--json", "--out", path
    )
    single_runs = {
        seed: json.loads(command("simulate", *SCENARIO_FLAGS, "--seed", seed, "--json")[1])
        for seed in range(7, 19)
    }
    crossing = [seed for seed, run in single_runs.items() if run["first_crossing"] is not None]
    audit = json.loads(output)
    assert 0 < len(crossing) < 12
    assert (status, audit["runs"], audit["z_crossed"]) == (0, 12, len(crossing))
    assert audit["crossing_seeds"] == crossing
    assert list(audit["missed"]) == ["textbook", "tight", "fixed_time"]
    assert audit["missed"]["textbook"] == sum(
        run["first_miss"] is not None for run in single_runs.values()
    )

    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert [int(row["seed"]) for row in rows] == list(single_runs)
    for row, run in zip(rows, single_runs.values(), strict=True):
        assert float(row["max_log_z"]) == run["max_log_z"]
        assert row["first_crossing"] == str(run["first_crossing"] or "")


def test_output_reports_broken_assumptions(command):
    assert "The guarantee does not apply" in command("audit", *SCENARIO_FLAGS, "--runs", 5)[1]
    assert "The guarantee applies" in command("audit", "--runs", 5)[1]


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        (["--runs", 0], "runs must be"),
        (["--runs", 10**6 + 1], "1,000,000"),
        (["--rounds", 0], "rounds must be"),
        (["--delta", 1], "delta"),
        (["--out", "runs.txt"], ".csv or .parquet"),
        (["--out", "no/such/directory/runs.csv", "--rounds", 10**9], "Cannot write"),
        (["--scheduler", ""], "HOST:PORT"),
    ],
)
def test_invalid_input_gives_one_line_and_status_2(command, arguments, expected_text):
    status, output, errors = command("audit", *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert expected_text in errors
