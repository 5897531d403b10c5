"""A simulated run that can step, advance and seek."""

import bisect
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..frames import compute_history_rounds
from ..settings.record import Setting
from ..settings.validators import IntegerValidator
from .run_frames import RunFrame, RunHistory, create_run_frame, create_run_history
from .scenario import MAX_ROUND_COUNT, ROUNDS, Scenario
from .simulator import Simulator, estimate_round_seconds

_HISTORY_ROUNDS = compute_history_rounds(MAX_ROUND_COUNT)
_TARGET_ROUND = Setting("round", "", IntegerValidator(0, MAX_ROUND_COUNT))
_CHECKPOINT_INTERVAL_SECONDS = 0.02
_CHECKPOINT_BUDGET_BYTES, _MAX_CHECKPOINT_COUNT = 14e6, 64


class Observation(NamedTuple):
    """The index of the arm played in a round, and its reward."""

    arm: int
    reward: float


class Run:
    """One simulated run, starting at round 0. Its state depends only on the scenario and round.

    Args:
        scenario: The environment, policy and confidence parameters. None means `Scenario()`.

    Attributes:
        scenario: The scenario in use.
        world: The `Environment`. `world.theta_star` has shape (d,), and `world.arm_vectors` has
            shape (arms, d), or is None with fresh arms.
    """

    def __init__(self, scenario: Scenario | None = None) -> None:
        self.scenario = scenario or Scenario()
        self._simulator = Simulator(self.scenario, _HISTORY_ROUNDS, records_gaps=True)
        self.world = self._simulator.environment
        self._checkpoints = [self._simulator.create_checkpoint()]
        checkpoint_bytes = sum(array.nbytes for array in self._checkpoints[0].arrays)
        self._max_checkpoint_count = min(
            _MAX_CHECKPOINT_COUNT, _CHECKPOINT_BUDGET_BYTES // checkpoint_bytes
        )
        self._stride = math.ceil(
            _CHECKPOINT_INTERVAL_SECONDS / estimate_round_seconds(self.scenario)
        )

    @property
    def round(self) -> int:
        """The number of rounds played."""
        return self._simulator.round

    def step(self) -> Observation:
        """Play one round, and return the index of the arm played and its reward."""
        self._simulator.play_rounds(1)
        point = self._simulator.current_point
        return Observation(int(point["arm"]), float(point["reward"]))

    def advance(self, rounds: int) -> None:
        """Play `rounds` more rounds.

        Raises:
            InputError: `rounds` is not a non-negative integer, or the run would exceed 10⁹ rounds.
        """
        self.seek(self.round + ROUNDS.parse_value("rounds", rounds))

    def seek(self, target: int, stop: Callable[[], bool | None] = lambda: False) -> None:
        """Move forwards or backwards to the state after `target` rounds.

        Args:
            target: The round, from 0 to 10⁹.
            stop: Called about 50 times per second. If it returns True, the seek ends early, and
                `round` is the round reached.

        Raises:
            InputError: `target` is not an integer in that range.
        """
        target = _TARGET_ROUND.parse_value("round", target)
        checkpoint = self._checkpoints[self._count_checkpoints_up_to(target) - 1]
        if not checkpoint.round <= self.round <= target:
            self._simulator.restore_checkpoint(checkpoint)
        while self.round < target:
            rounds_to_checkpoint = self._stride - self.round % self._stride
            self._simulator.play_rounds(min(rounds_to_checkpoint, target - self.round))
            if self.round % self._stride == 0:
                self._store_checkpoint()
                if stop():
                    return

    def count_seek_rounds(self, target: int) -> int:
        """Return the number of rounds that `seek(target)` would have to simulate."""
        checkpoint = self._checkpoints[self._count_checkpoints_up_to(target) - 1]
        return target - max(checkpoint.round, self.round if self.round <= target else 0)

    def frame(self) -> RunFrame:
        """Return the state after the current round. Later rounds do not modify it."""
        return create_run_frame(self._simulator)

    def history(self) -> RunHistory:
        """Return rounds 0 to `round`: all up to 100, then 160 per factor of ten, and the last."""
        return create_run_history(self._simulator)

    def _count_checkpoints_up_to(self, last_round: int) -> int:
        return bisect.bisect_right(self._checkpoints, last_round, key=lambda saved: saved.round)

    def _store_checkpoint(self) -> None:
        checkpoints = self._checkpoints
        index = self._count_checkpoints_up_to(self.round)
        checkpoints.insert(index, self._simulator.create_checkpoint())
        if len(checkpoints) > self._max_checkpoint_count:
            # Most backward seeks are short, so gaps may grow with distance from the current round.
            rounds = np.array([checkpoint.round for checkpoint in checkpoints])
            distances = abs(rounds[1:-1] - self.round) + self._stride
            eviction_costs = (rounds[2:] - rounds[:-2]) / distances
            del checkpoints[1 + int(eviction_costs.argmin())]
