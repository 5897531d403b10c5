import json

from pyarrow import parquet


def test_compare_outputs_row_and_regret_column_per_policy(command, tmp_path):
    path = tmp_path / "regrets.parquet"
    _, output, _ = command("compare", "--runs", 5, "--rounds", 50, "--json", "--out", path)
    regrets, policies = parquet.read_table(path).to_pydict(), json.loads(output)["policies"]
    assert len(policies) == 5
    for row in policies:
        assert row["median"] == sorted(regrets[row["policy"]])[2]
        assert regrets[row["policy"]][row["worst_seeds"][0]] == row["worst"]
