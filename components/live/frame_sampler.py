"""Seek a `Run` and sample frames at the requested rounds."""

import time
from dataclasses import replace
from functools import cached_property

import numpy as np

from bandit_core.simulation.run import Run
from bandit_core.simulation.run_frames import RunFrame
from bandit_core.simulation.scenario import Scenario
from bandit_core.simulation.simulator import estimate_round_seconds

from ..charts.frame_batch import KEYFRAME_ROUNDS, FrameBatch
from ..charts.projected_data import MAX_DRAWN_FRESH_ARMS
from ..player.frame_schedule import FrameSchedule
from ..player.protocol import ProgressTask, compute_identity


class FrameSampler:
    """Samples one run, and stores a frame at each of `KEYFRAME_ROUNDS` that it passes."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.identity = compute_identity(scenario)
        self.round_seconds = estimate_round_seconds(scenario)
        self._keyframes: list[RunFrame] = []

    @cached_property
    def run(self) -> Run:
        """Created on the first request, so that the player is visible while the kernel compiles."""
        return Run(self.scenario)

    def sample_frames(
        self, schedule: FrameSchedule, stepping: bool, timeout_seconds: float = np.inf
    ) -> ProgressTask[FrameBatch]:
        """Return the frames of `schedule`, stopping `timeout_seconds` after the first frame."""
        rounds, frames, deadline = schedule.rounds.tolist(), [], np.inf
        for target_round in rounds:
            yield from self._seek_round(target_round, final_round=rounds[-1])
            frames.append(self._get_frame())
            deadline = min(deadline, time.monotonic() + timeout_seconds)
            if time.monotonic() > deadline:
                break
        keyframes = [frame for frame in self._keyframes if frame.round <= self.run.round]
        durations_ms = schedule.durations_ms[: len(frames)]
        return FrameBatch(frames, durations_ms, self.run.history(), keyframes, stepping)

    def sample_matching_frames(
        self, batch: FrameBatch, max_round_seconds: float
    ) -> ProgressTask[FrameBatch]:
        """Sample at the rounds of `batch`, or stay in place if slower than `max_round_seconds`."""
        is_too_slow = self.round_seconds > max_round_seconds
        rounds = np.full_like(batch.rounds, self.run.round) if is_too_slow else batch.rounds
        return self.sample_frames(FrameSchedule(rounds, batch.durations_ms), batch.stepping)

    def sample_preceding_frames(self, batch: FrameBatch) -> ProgressTask[FrameBatch]:
        """Sample one round before each round of `batch`."""
        schedule = FrameSchedule(np.maximum(batch.rounds - 1, 0), batch.durations_ms)
        return self.sample_frames(schedule, batch.stepping)

    def _seek_round(self, target_round: int, final_round: int) -> ProgressTask[None]:
        """Seek to `target_round`, yielding progress as a fraction of `final_round`."""
        while self.run.round != target_round:
            keyframe_round = KEYFRAME_ROUNDS[len(self._keyframes)]
            stop_round = min(target_round, keyframe_round)
            self.run.seek(stop_round, lambda: True)
            if self.run.round == keyframe_round:
                self._keyframes.append(replace(self.run.frame(), arm_vectors=np.empty(0)))
            if self.run.round != stop_round:
                yield self.run.round / final_round

    def _get_frame(self) -> RunFrame:
        """Truncate fresh arms to the first `MAX_DRAWN_FRESH_ARMS`, followed by the next arm."""
        frame = self.run.frame()
        if not self.scenario.fresh_arms or self.scenario.arms <= MAX_DRAWN_FRESH_ARMS:
            return frame
        indices = [*range(MAX_DRAWN_FRESH_ARMS), frame.next_arm]
        return replace(frame, arm_vectors=frame.arm_vectors[indices])
