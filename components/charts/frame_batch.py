"""The frames of one batch, with the history that precedes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bandit_core.frames import Frame, History
lazy from bandit_core.simulation.scenario import Scenario

from ..player.frame_values import GrowingSeries

# Rounds whose confidence sets are stored for later frames. Powers of ten are drawn as outlines.
KEYFRAME_ROUNDS = [digit * 10**power for power in range(10) for digit in (1, 2, 5)]


@dataclass(frozen=True)
class FrameBatch:
    frames: Sequence[Frame]
    durations_ms: np.ndarray
    history: History  # extends at least to the last frame
    keyframes: Sequence[Frame]
    stepping: bool  # whether playback may pause on any of the frames

    @cached_property
    def rounds(self) -> np.ndarray:
        return self.get_column("round")

    def get_column(self, name: str) -> np.ndarray:
        """Return the attribute `name` of every frame."""
        return np.array([getattr(frame, name) for frame in self.frames])

    def create_series(
        self, rounds: np.ndarray, values: np.ndarray, tips: np.ndarray
    ) -> GrowingSeries:
        """Return the series of `values` at `rounds`, which ends in frame i at `tips[i]`."""
        counts = np.maximum(np.searchsorted(rounds, self.rounds), 1)
        return GrowingSeries(values[: counts[-1]], counts, tips)

    def get_series(
        self, name: str, at_z_rounds: bool = False
    ) -> tuple[GrowingSeries, GrowingSeries]:
        """Return the rounds and values of `name`, an attribute of both the frames and the history.

        Set `at_z_rounds` for an attribute that the history samples at `z_rounds`.
        """
        rounds = self.history.z_rounds if at_z_rounds else self.history.rounds
        return (
            self.create_series(rounds, rounds, self.rounds),
            self.create_series(rounds, getattr(self.history, name), self.get_column(name)),
        )


@dataclass(frozen=True, kw_only=True)
class PinnedBatch(FrameBatch):
    """A previous run that the viewer has pinned. Charts label it and fit their axes to it."""

    scenario: Scenario
    theta_star: np.ndarray
    label: str  # short plain text, like `current_label`, which names the other run
    current_label: str
    has_same_features: bool  # False if the two runs' coordinates mean different things

    def align_to(self, batch: FrameBatch) -> PinnedBatch:
        """Keep the frames at the rounds of `batch`, which must be among this batch's rounds."""
        frames = [self.frames[i] for i in np.searchsorted(self.rounds, batch.rounds)]
        return replace(self, frames=frames, durations_ms=batch.durations_ms)
