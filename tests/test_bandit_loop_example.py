import runpy
from pathlib import Path

import pytest

from bandit_core import read_log


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log"


def test_example_writes_log_with_leader(path, monkeypatch, capsys):
    example = Path(__file__).parents[1] / "examples/bandit_loop.py"
    monkeypatch.setattr("sys.argv", [example, str(path), "--pause", "0"])
    runpy.run_path(str(example), run_name="__main__")
    report = read_log(path, reward="click", arm="headline").report()
    assert report.leader == "Question"
    assert capsys.readouterr().out.splitlines()[-1].endswith(str(report.verdict))
    with pytest.raises(SystemExit, match="exists"):
        runpy.run_path(str(example), run_name="__main__")
