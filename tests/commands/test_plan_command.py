import json

import pandas as pd


def test_json_and_table_agree_and_late_quantiles_are_null(command, tmp_path):
    flags = ["--tolerance", 0.1, "--runs", 10, "--rounds", 3000]
    status, output, _ = command("plan", *flags, "--json", "--out", tmp_path / "plan.csv")
    policies = {policy["policy"]: policy for policy in json.loads(output)["policies"]}
    table = pd.read_csv(tmp_path / "plan.csv").groupby("policy")["first_certified"]
    assert status == 0
    assert table.count().to_dict() == {name: p["certified_count"] for name, p in policies.items()}
    assert policies["lingape"]["low"] == table.min()["lingape"]
    assert policies["greedy"]["high"] is None
    assert "over 3,000" in command("plan", *flags)[1]


def test_missing_tolerance_names_flag(command):
    status, _, errors = command("plan")
    assert status == 2
    assert "--tolerance 0.1" in errors
