"""The snapshot of `PerArmModel`."""

from dataclasses import dataclass

from ...snapshot import Snapshot
from ..linear.linear_snapshot import LinearSnapshot
from ..linear.triangular_factor import TriangularFactor


@dataclass(frozen=True, eq=False)
class PerArmSnapshot(Snapshot):
    factors: tuple[TriangularFactor, ...]  # by arm, without the arms that first appear later
    empty_factor: TriangularFactor

    def get_factor(self, arm: int) -> TriangularFactor:
        return self.factors[arm] if arm < len(self.factors) else self.empty_factor

    def select_arm(self, arm: int) -> LinearSnapshot:
        """Return the statistics of one arm's rows. `round` and `row` remain those of the log."""
        counts, sums = self.counts[arm : arm + 1], self.sums[arm : arm + 1]
        return LinearSnapshot(
            self.round, self.row, self.skipped, counts, sums, self.get_factor(arm), time=self.time
        )
