import json

import pandas as pd
import pytest

from bandit_core import Run, Scenario


def test_json_matches_python_api(command):
    status, out, _ = command(
        "simulate", "--theta", "-0.6,0.8", "--lam", 2, "--rounds", 77, "--json"
    )
    run = Run(Scenario(theta=(-0.6, 0.8), lam=2))
    run.advance(77)
    result, frame = json.loads(out), run.frame()
    assert (status, result["rounds"], result["theta_star"]) == (0, 77, [-0.6, 0.8])
    assert result["arm_vectors"] == run.world.arm_vectors.tolist()
    assert result["estimate"] == frame.estimate.tolist()
    for name in (
        "rho",
        "log_det_v",
        "log_z",
        "max_log_z",
        "first_crossing",
        "first_miss",
        "regret",
    ):
        assert result[name] == getattr(frame, name)


def test_summary_reports_broken_assumptions(command):
    assert "does not apply: ‖θ*‖ = 2" in command("simulate", "--theta-norm", 2)[1]


@pytest.mark.parametrize(
    ("extension", "read_table"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)]
)
def test_check_reproduces_simulate_output(command, tmp_path, extension, read_table):
    path = tmp_path / f"rounds.{extension}"
    simulated = json.loads(command("simulate", "--fresh-arms", "--out", path, "--json")[1])
    header = "round,arm,a1,a2,a3,reward,rho,log_det_v,log_z,regret"
    assert ",".join(read_table(path).columns) == header
    assert read_table(path)["round"].tolist() == list(range(1, 1001))
    assert simulated["arm_vectors"] is None
    theta = ",".join(map(str, simulated["theta_star"]))
    flags = f"--reward reward --features a1,a2,a3 --no-intercept --noise 1 --theta0 {theta} --json"
    checked = json.loads(command("check", path, *flags.split())[1])
    for name in ("estimate", "rho", "log_det_v", "log_z"):
        assert checked[name] == pytest.approx(simulated[name], rel=1e-9)


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ("simulate --lam 0", "lam (λ) must be"),
        ("simulate --delta nan --json", "delta (δ) must be"),
        ("simulate --rounds 1000000001", "rounds must be a whole number from 0 to 1,000,000,000"),
        ("simulate --lamda 2", "--lamda"),
        ("simulate --out rounds.txt", ".csv or .parquet"),
        ("simulate --out no/such/directory.csv", "Cannot write no/such/directory.csv"),
        ("simulat", "'simulat' is not a command"),
        ("--port 70000", "port must be"),
        ("watch nothing.csv", "nothing.csv. Create it first"),
        ("report --out run.html --reward click", "--reward is for a log"),
        ("report log.csv --out run.html --d 4", "--d is for a simulation"),
    ],
)
def test_invalid_input_gives_one_line_and_status_2(command, arguments, expected_text):
    status, out, errors = command(*arguments.split())
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert expected_text in errors


def test_names_from_arms_file_stay_text_in_every_output(command, tmp_path):
    names = ["=1+1", 'Mug, "big"\x1b[2J']
    arms = pd.DataFrame({"name": names, "=x": [0, 1], "reward": [1, 0]})
    arms.to_csv(path := tmp_path / "arms.csv", index=False)
    flags = ["simulate", "--arms-file", path, "--theta", "0.9,0.1", "--tolerance", 0.1]
    flags += ["--choices", "0,1", "--policy", "lingape"]
    summary = json.loads(command(*flags, "--json", "--out", tmp_path / "rounds.parquet")[1])
    assert (summary["arm_names"], summary["feature_names"]) == (names, ["=x", "reward"])
    assert summary["best_estimated_arm"] == 1
    assert summary["gap_bound"] < 0.1
    assert 0 < summary["first_certified"] < 1000
    assert pd.read_parquet(tmp_path / "rounds.parquet")["arm_name"][:2].tolist() == names

    assert r'Mug, "big"\x1b[2J is the best' in command(*flags, "--out", tmp_path / "rounds.csv")[1]
    table = pd.read_csv(tmp_path / "rounds.csv")
    assert list(table)[:6] == ["round", "arm", "arm_name", "a_=x", "a_reward", "reward"]
    assert table["arm_name"][:2].tolist() == ["'=1+1", names[1]]
    assert command(*flags, "--out", path)[0] == 2
    assert pd.read_csv(path).equals(arms)
