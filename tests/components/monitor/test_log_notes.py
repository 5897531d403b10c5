import time

from bandit_core.ingestion.sources.log_location import LogLocation
from bandit_core.monitoring.follower import Follower
from bandit_core.settings.log_settings import LogSettings
from components.monitor.log_form import LogForm
from components.monitor.log_provider import LogFrameProvider
from components.monitor.log_selection import LogSelection
from tests.support.board_inspection import get_last_board

SETTINGS = LogSettings(reward="click", arm="arm")


def get_header(provider):
    return get_last_board(provider, start=10**6, step_count=0)[0]


def test_open_units_and_unmatched_rewards_are_counted(tmp_path):
    log, rewards = tmp_path / "log.csv", tmp_path / "rewards.csv"
    now = int(time.time())
    log.write_text(f"id,at,arm\n1,{now - 9000},A\n2,{now - 8000},B\n3,{now},A\n")
    rewards.write_text(f"id,at,click\n9,{now - 8500},1\n2,{now - 7990},1\n3,{now},1\n")
    settings = SETTINGS.copy_with(unit="id", time="at", window="10m")
    follower = Follower(log, settings, rewards=rewards)
    metrics = dict(get_header(LogFrameProvider(follower, settings, "log.csv", live=True)).metrics)
    assert [metrics[label] for label in ("rows", "open units", "unmatched rewards")] == [
        "2",
        "1",
        "1",
    ]


def test_unreachable_database_is_a_note_without_its_url(tmp_path):
    location = LogLocation((f"sqlite:///{tmp_path}/secret/log.db",), "SELECT * FROM log", "id")
    provider = LogFrameProvider(Follower(location, SETTINGS), SETTINGS, location.name, live=True)
    deadline = time.monotonic() + 20
    while not (header := get_header(provider)).notes and time.monotonic() < deadline:
        time.sleep(0.05)
    (note,) = header.notes
    assert "database" in note.text
    assert "secret" not in note.text
    assert LogSelection(location.name, location, LogForm(SETTINGS), False).log_argument == "LOG"
