"""The units whose rewards can still change, and the rule that closes them."""

import time
from bisect import bisect_left

import numpy as np

from ...settings.log_settings import LogSettings
from .event_times import MICROSECONDS_PER_SECOND

_UNIT_DTYPE = np.dtype(
    [
        ("arm_hash", np.int64),
        ("deadline", float),  # the first row's time plus the window
        ("reward", float),  # NaN before the first reward
        ("reward_time", float),
        ("is_multi_arm", bool),
    ]
)


class OpenUnits:
    """A queue of units, in the order of their first rows. Times are microseconds.

    A unit is addressed by its index among all units, including the closed ones.

    Attributes:
        window: Its length; 0 without a window, when every time is 0.
        closed_count: The index of the first open unit.
        total_count: The index of the next unit.
        closed_deadline: The deadline of the last closed unit.
    """

    def __init__(self, settings: LogSettings) -> None:
        self._aggregate = settings.aggregate
        self._buffer, self._buffer_start = np.empty(0, _UNIT_DTYPE), 0
        self.window = round((settings.window or 0) * MICROSECONDS_PER_SECOND)
        self.closed_count = self.total_count = 0
        self.closed_deadline = -np.inf

    def __len__(self) -> int:
        return self.total_count - self.closed_count

    def append_units(self, arm_hashes: np.ndarray, times: np.ndarray) -> None:
        count = len(times)
        if self.total_count + count > self._buffer_start + len(self._buffer):
            self._buffer = np.resize(self._get_units(), (len(self) + count) * 3 // 2)
            self._buffer_start = self.closed_count
        self.total_count += count
        units = self._get_units()[len(self) - count :]
        units[:] = (0, 0, np.nan, np.inf, False)
        units["arm_hash"], units["deadline"] = arm_hashes, times + self.window

    def is_in_window(self, indices: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return the mask of the events whose unit is open, and has `times` within its window."""
        mask = indices >= self.closed_count
        deadlines = self._get_units()["deadline"][indices[mask] - self.closed_count]
        mask[mask] = (deadlines - self.window <= times[mask]) & (times[mask] <= deadlines)
        return mask

    def is_before_window(self, indices: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return the mask of the events whose unit is open, and has its first row after `times`."""
        mask = indices >= self.closed_count
        deadlines = self._get_units()["deadline"][indices[mask] - self.closed_count]
        mask[mask] = times[mask] < deadlines - self.window
        return mask

    def mark_other_arms(self, indices: np.ndarray, arm_hashes: np.ndarray) -> int:
        """Mark the units whose first arm differs from `arm_hashes`. Return how many are new."""
        units, offsets = self._get_units(), indices - self.closed_count
        switched = np.unique(offsets[arm_hashes != units["arm_hash"][offsets]])
        new_count = int(np.count_nonzero(~units["is_multi_arm"][switched]))
        units["is_multi_arm"][switched] = True
        return new_count

    def add_rewards(self, indices: np.ndarray, times: np.ndarray, rewards: np.ndarray) -> None:
        units, offsets = self._get_units(), indices - self.closed_count
        totals = units["reward"]
        if self._aggregate == "max":
            np.fmax.at(totals, offsets, rewards)
        elif self._aggregate == "sum":
            totals[offsets] = np.nan_to_num(totals[offsets])
            np.add.at(totals, offsets, rewards)
        else:
            order = np.argsort(times, kind="stable")
            rows = order[np.unique(offsets[order], return_index=True)[1]]
            rows = rows[times[rows] < units["reward_time"][offsets[rows]]]
            totals[offsets[rows]], units["reward_time"][offsets[rows]] = rewards[rows], times[rows]

    def count_expired(self, current_time: float) -> int:
        """Return the number of open units whose deadline is before `current_time`."""
        # `np.searchsorted` would copy the strided field.
        return bisect_left(self._get_units()["deadline"], current_time)

    def has_future_deadline(self) -> bool:
        """Return whether the last unit's window is still open by this machine's clock."""
        now = time.time() * MICROSECONDS_PER_SECOND
        return bool(len(self) and self._get_units()["deadline"][-1] > now)

    def close_units(self, count: int) -> np.ndarray:
        """Remove the first `count` units, and return their rewards. `count` must be positive."""
        units = self._get_units()[:count]
        self.closed_count += count
        self.closed_deadline = units["deadline"][-1]
        return units["reward"].copy()

    def _get_units(self) -> np.ndarray:
        start = self._buffer_start
        return self._buffer[self.closed_count - start : self.total_count - start]
