import csv
import json

import pytest


def test_csv_has_row_per_combination(command, tmp_path):
    path, run_flags = tmp_path / "cells.csv", ("--rounds", 60, "--seed", 4)
    vary = ("--vary", "bonus-scale=0,1", "--vary", "m2=0.5,2")
    status, output, _ = command("sweep", *vary, *run_flags, "--runs", 1, "--out", path)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert status == 0
    assert [row["guaranteed"] for row in rows] == ["false", "true"] * 2
    assert output.count("m₂ = 0.5 (outside the guarantee)") >= 2
    for row in rows:
        cell = ("--bonus-scale", row["bonus_scale"], "--m2", row["m2"])
        single_run = json.loads(command("simulate", *cell, *run_flags, "--json")[1])
        assert float(row["regret"]) == single_run["regret"]
        assert row["regret_low"] == ""  # one run has no spread


def test_json_contains_cells_with_intervals(command):
    result = json.loads(
        command("sweep", "--vary", "policy=linucb,uniform", "--runs", 9, "--json")[1]
    )
    linucb, uniform = result["cells"]
    assert (result["varied"], linucb["policy"]) == (["policy"], "linucb")
    assert linucb["regret"] < linucb["regret_high"] < uniform["regret_low"]


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ([], "--vary lam="),
        (["--vary", "lam"], "Give the values"),
        (["--vary", "lam=1,0"], "lam (λ) must be"),
        (["--vary", "d=2.5"], "whole number"),
        (["--vary", "lambda=1"], "cannot be varied"),
        (["--vary", "theta=1,2"], "cannot be varied"),
        (["--vary", "lam=1", "--vary", "lam=2"], "varied twice"),
        (["--vary", "d=2,3", "--theta", "0.6,0.8"], "d cannot vary"),
        ([f"--vary={n}={','.join(map(str, range(1, 102)))}" for n in ("lam", "m2")], "10,201"),
    ],
)
def test_invalid_input_gives_one_line_and_status_2(command, arguments, expected_text):
    status, output, errors = command("sweep", *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert expected_text in errors
