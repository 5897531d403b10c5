import runpy

import pytest

from tests.support.harness import ROOT


def test_per_arm_estimates_equal_mabwiser_linucb(tmp_path, monkeypatch, capsys):
    pytest.importorskip("mabwiser")
    example = str(ROOT / "examples/mabwiser_linucb.py")
    monkeypatch.setattr("sys.argv", [example, str(tmp_path / "log.csv")])
    runpy.run_path(example, run_name="__main__")
    output = capsys.readouterr().out
    assert output.count("MABWiser") == 3
    assert float(output.split()[-1]) < 1e-10
