"""A batch's confidence sets, estimates and arms, projected on the viewer's directions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from bandit_core.numerics.projection import EllipsoidProjections, project_ellipsoids
lazy from bandit_core.simulation.run_frames import RunFrame

from ..player.frame_values import GrowingSeries
from .frame_batch import FrameBatch, PinnedBatch
from .projection_state import ProjectionState

MAX_DRAWN_FIXED_ARMS, MAX_DRAWN_FRESH_ARMS = 150, 40
_MAX_THETA_STAR_GAP = 0.7  # how far outside the set θ* is framed, in half widths of the set


@dataclass(frozen=True)
class ProjectedData:
    batch: FrameBatch
    projection: ProjectionState
    m2: float
    previous_run: FrameBatch | None = None
    theta_star: np.ndarray | None = None  # only a simulation has θ* and arm vectors
    fresh_arms: bool = False
    arm_names: Sequence[str] = ()
    shows_arms: bool = True
    has_clickable_arms: bool = False

    @property
    def d(self) -> int:
        return len(self.projection.directions)

    @property
    def pinned_run(self) -> PinnedBatch | None:
        return self.previous_run if isinstance(self.previous_run, PinnedBatch) else None

    @cached_property
    def sets(self) -> EllipsoidProjections:
        return project_ellipsoids(self.batch.frames, self.projection.directions)

    @cached_property
    def tight_sets(self) -> EllipsoidProjections:
        return self.get_sets_with_radius(self.batch.get_column("tight_radius"))

    def get_sets_with_radius(self, radius: np.ndarray | float) -> EllipsoidProjections:
        return self.sets.scale_radii(radius / self.batch.get_column("rho"))

    def project_previous_run(self, axis_count: int) -> EllipsoidProjections | None:
        """Project on the first `axis_count` directions, or return None if that run lacks one."""
        if not self.previous_run or (self.pinned_run and not self.pinned_run.has_same_features):
            return None
        frames = self.previous_run.frames
        previous_d, directions = len(frames[0].estimate), self.projection.directions[:, :axis_count]
        if directions[previous_d:].any():
            return None
        padding = np.zeros((max(previous_d - self.d, 0), axis_count))
        return project_ellipsoids(frames, np.vstack([directions[:previous_d], padding]))

    @cached_property
    def keyframe_sets(self) -> EllipsoidProjections:
        """The sets at the keyframes, followed by the first frame's so that it is never empty."""
        frames = [*self.batch.keyframes, self.batch.frames[0]]
        return project_ellipsoids(frames, self.projection.directions)

    @cached_property
    def projected_theta_star(self) -> np.ndarray | None:
        return None if self.theta_star is None else self.theta_star @ self.projection.directions

    @cached_property
    def estimate_path(self) -> list[GrowingSeries]:
        """The history of θ̂, as one series for each direction."""
        history = self.batch.history
        estimates = history.estimates @ self.projection.directions
        return [
            self.batch.create_series(history.rounds, values, tips)
            for values, tips in zip(estimates.T, self.sets.centres.T, strict=True)
        ]

    @cached_property
    def arms(self) -> np.ndarray | None:
        """The arms to draw, as frame × arm × direction. Fixed arms have one frame."""
        if self.theta_star is None or not self.shows_arms:
            return None
        frames = cast("list[RunFrame]", self.batch.frames)[: None if self.fresh_arms else 1]
        max_count = MAX_DRAWN_FRESH_ARMS if self.fresh_arms else MAX_DRAWN_FIXED_ARMS
        vectors = np.array([frame.arm_vectors[:max_count] for frame in frames])
        return vectors @ self.projection.directions

    @cached_property
    def next_arms(self) -> np.ndarray:
        # If `FrameSampler` truncated the arms, the next arm is the last one.
        vectors = [
            frame.arm_vectors[min(frame.next_arm, len(frame.arm_vectors) - 1)]
            for frame in cast("list[RunFrame]", self.batch.frames)
        ]
        return np.array(vectors) @ self.projection.directions

    def compute_bounds(self, axis_count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each frame's bounds of the set in the first `axis_count` directions.

        They include a pinned run's set. They extend towards θ*, but not so far that the set would
        be small within them.
        """
        low, high = (bound[:, :axis_count] for bound in self.sets.compute_bounds())
        if self.pinned_run and (pinned_sets := self.project_previous_run(axis_count)):
            pinned_low, pinned_high = pinned_sets.compute_bounds()
            low, high = np.minimum(low, pinned_low), np.maximum(high, pinned_high)
        if self.projected_theta_star is None:
            return low, high
        max_gaps = _MAX_THETA_STAR_GAP * (high - low).max(axis=1, keepdims=True) / 2
        target = np.clip(self.projected_theta_star[:axis_count], low - max_gaps, high + max_gaps)
        return np.minimum(low, target), np.maximum(high, target)
