from pathlib import Path

import pytest
from hypothesis import settings

import cli

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

OPEN_BANDIT = Path(__file__).parents[2] / "shared/data/open_bandit/men.csv"


@pytest.fixture(scope="session")
def open_bandit_log():
    if not OPEN_BANDIT.exists():
        pytest.skip("needs the Open Bandit log in ../shared")
    return OPEN_BANDIT


@pytest.fixture
def command(capsys):
    """Run the banditscope command, and return its exit status, output and errors."""

    def run_command(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run_command
