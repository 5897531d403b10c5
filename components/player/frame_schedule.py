"""Select the rounds that a batch shows, and the display duration of each."""

from typing import NamedTuple

import numpy as np

from .protocol import FrameRequest

FRAME_MS = 1000 / 60
FOLLOWING_FRAME_COUNT = 20
MAX_EXPORT_FRAME_COUNT = 450
_FOLLOWING_FRAME_MS = 20.0
_MAX_LOG_BATCH_CELL_COUNT = 3000  # frames times columns
_MAX_SKIPPING_FRAME_MS = 2 * FRAME_MS


class FrameSchedule(NamedTuple):
    rounds: np.ndarray
    durations_ms: np.ndarray


def compute_playback_rate(round_number: int) -> float:
    """Return rounds per second: 2 at first, 60 after 6 s, and enough to reach 10⁵ in a minute."""
    return max(2, min(round_number - 3, 60), round_number / 8.5)


def schedule_rounds(rounds: np.ndarray) -> FrameSchedule:
    """Time `rounds` at the playback rate, shortening the frames that skip many rounds."""
    round_ms = 1000 / np.array([compute_playback_rate(number) for number in rounds.tolist()])
    durations_ms = np.diff(rounds, append=rounds[-1] + 1) * round_ms
    max_durations_ms = np.maximum(round_ms, _MAX_SKIPPING_FRAME_MS)
    return FrameSchedule(rounds, np.clip(durations_ms, FRAME_MS, max_durations_ms))


def schedule_run_frames(
    request: FrameRequest, last_round: int, round_seconds: float = 1e-9
) -> FrameSchedule:
    """Schedule a simulated run, of which one round takes `round_seconds` to compute."""
    start = min(request.start, last_round)
    if request.speed == 0:
        stop = min(start + request.step_count, last_round) + 1
        return _schedule_uniformly(np.arange(start, stop), FRAME_MS)
    # Use up to 25% of a core for the first minute's rates, and 2% for higher rates.
    max_rate = max(0.02 / round_seconds, min(12_500, 0.25 / round_seconds))
    rounds, durations_ms, elapsed_ms = [start], [], 0.0
    while True:
        rate = request.speed * min(compute_playback_rate(rounds[-1]), max_rate)
        durations_ms.append(max(1000 / rate, FRAME_MS))
        if rounds[-1] >= last_round or elapsed_ms >= 1000 * request.seconds:
            return FrameSchedule(np.array(rounds), np.array(durations_ms))
        stride = max(1, round(rate * FRAME_MS / 1000))
        rounds.append(min(rounds[-1] + stride, last_round))
        elapsed_ms += durations_ms[-1]


def schedule_log_frames(
    request: FrameRequest, stored_rounds: np.ndarray, column_count: int
) -> FrameSchedule:
    """Schedule a log's `stored_rounds`, from the last one at or before `request.start`."""
    rounds = stored_rounds[np.searchsorted(stored_rounds, request.start, "right") - 1 :]
    if request.speed == 0:
        return _schedule_uniformly(rounds[: request.step_count + 1], FRAME_MS)
    if request.following:
        rounds = _subsample_rounds(rounds, FOLLOWING_FRAME_COUNT + 1)
        return _schedule_uniformly(rounds, _FOLLOWING_FRAME_MS)
    durations_ms = schedule_rounds(rounds).durations_ms / request.speed
    max_count = max(_MAX_LOG_BATCH_CELL_COUNT // max(column_count, 1), FOLLOWING_FRAME_COUNT)
    count = min(
        2 + int(np.searchsorted(np.cumsum(durations_ms), 1000 * request.seconds)), max_count
    )
    return FrameSchedule(rounds[:count], durations_ms[:count])


def schedule_run_export(last_round: int) -> FrameSchedule:
    """Schedule every round up to 100, then geometrically spaced rounds and the powers of ten."""
    if last_round < MAX_EXPORT_FRAME_COUNT:
        return schedule_rounds(np.arange(last_round + 1))
    early = np.arange(101)
    later = np.geomspace(100, last_round, MAX_EXPORT_FRAME_COUNT - len(early)).round().astype(int)
    powers_of_ten = 10 ** np.arange(len(str(last_round)))
    return schedule_rounds(np.union1d(early, np.append(later, powers_of_ten)))


def schedule_log_export(stored_rounds: np.ndarray) -> FrameSchedule:
    return schedule_rounds(_subsample_rounds(stored_rounds, MAX_EXPORT_FRAME_COUNT))


def _schedule_uniformly(rounds: np.ndarray, duration_ms: float) -> FrameSchedule:
    return FrameSchedule(rounds, np.full(len(rounds), duration_ms))


def _subsample_rounds(rounds: np.ndarray, max_count: int) -> np.ndarray:
    """Return at most `max_count` evenly spaced elements, including the first and the last."""
    return np.unique(rounds[np.linspace(0, len(rounds) - 1, max_count).round().astype(int)])
