"""The statistics that are stored in place of a log's rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .policy_values.policy_sums import PolicySums


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Totals of the first `round` rows used, independent of λ, δ and m₂.

    Each reward model subclasses it to add its own statistics.
    """

    round: int
    row: int  # the last row of the log that it covers, including excluded rows
    skipped: int  # rows excluded for a blank reward
    counts: np.ndarray  # by arm, without the arms that first appear later
    sums: np.ndarray
    clipped: int = field(default=0, kw_only=True)  # rewards that `clip` moved into the range
    time: float = field(default=np.nan, kw_only=True)  # of the last row used, in epoch seconds
    policy_sums: PolicySums | None = field(default=None, kw_only=True)  # with propensities

    def copy_totals(self) -> Snapshot:
        """Return the arms' totals without a model's statistics, which can take O(d²) memory."""
        return Snapshot(self.round, self.row, self.skipped, self.counts, self.sums)


def stack_arm_totals(
    snapshots: Sequence[Snapshot], arm_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the counts and the sums, each of shape (len(snapshots), arm_count)."""
    counts, sums = np.zeros((2, len(snapshots), arm_count))
    for index, snapshot in enumerate(snapshots):
        counts[index, : len(snapshot.counts)] = snapshot.counts
        sums[index, : len(snapshot.sums)] = snapshot.sums
    return counts, sums
