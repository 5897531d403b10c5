import pytest

from tests.support.recordings import decompress_parts, read_recorded_runs


def test_failed_report_preserves_existing_file(command, tmp_path):
    log, out = tmp_path / "log.csv", tmp_path / "report.html"
    log.write_text("arm,click\nA,1\nB,oops\n")
    out.write_text("earlier")
    status, _, errors = command("report", log, "--reward", "click", "--arm", "arm", "--out", out)
    assert (status, out.read_text()) == (2, "earlier")
    assert "Row 2, column 'click'" in errors
    assert sorted(tmp_path.iterdir()) == [log, out]


def test_long_run_report_is_under_4_mb(command, tmp_path):
    out = tmp_path / "run.html"
    assert command("report", "--rounds", "1e7", "--out", out)[0] == 0
    assert "After 10,000,000 rounds" in out.read_text("utf-8")
    assert out.stat().st_size <= 4_000_000


def test_report_of_many_segments_is_under_10_mb_and_has_notes(command, tmp_path):
    log, out = tmp_path / "log.csv", tmp_path / "report.html"
    rows = (f"s{i % 61},{'AB'[i % 2]},{int(i % 7 == 0)}\n" for i in range(5000))
    log.write_text("region,arm,click\n" + "".join(rows))
    columns = ("--reward", "click", "--arm", "arm", "--by", "region", "--since", 101)
    assert command("report", log, *columns, "--out", out)[0] == 0
    assert out.stat().st_size <= 10_000_000
    (run,) = read_recorded_runs(out.read_bytes())
    assert len(run["choices"]["segment"]) == 61
    assert decompress_parts(run).count(b"Rounds count from row 101.") >= 61


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (("--vary", "lam=1,2,3,4,5,6", "--vary", "m2=1,2,3,4,5"), "30 runs needs up to 22 MB"),
        (("--vary", "policy=linucb,thompson"), "policy cannot be a slider"),
        (("--vary", "rounds=1,2"), "rounds cannot be a slider"),
        (("--vary", "delta=0.1,2"), "delta (δ) must be"),
        (("log.csv", "--vary", "lam=1,2"), "--vary is for a simulation"),
        (("log.csv", "--arms-file", "arms.csv"), "--arms-file is for a simulation"),
    ],
)
def test_invalid_report_is_refused(command, tmp_path, arguments, expected_error):
    status, _, errors = command("report", *arguments, "--out", tmp_path / "report.html")
    assert status == 2
    assert expected_error in errors
    assert list(tmp_path.iterdir()) == []


def test_report_reads_directory(command, tmp_path):
    log_directory, out = tmp_path / "logs", tmp_path / "report.html"
    log_directory.mkdir()
    for name in ("1.csv", "2.csv"):
        (log_directory / name).write_text("arm,click\n" + "A,1\nB,0\nB,1\n" * 10)
    assert (
        command("report", log_directory, "--reward", "click", "--arm", "arm", "--out", out)[0] == 0
    )
    assert "After 60 rows" in out.read_text("utf-8")
