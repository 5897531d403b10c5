"""The entries of a row's vector A. Entries are added as new arms and levels appear."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

type Arm = tuple[str | None, str]  # its segment, if any, and its name
type BlockSizes = tuple[int, ...]  # entry counts: the arms or the intercept, then each feature


@dataclass(frozen=True)
class DesignLayout:
    """With `per_arm`, `columns` repeats those of `arm_layout` for each arm."""

    arms: tuple[Arm, ...]
    intercept: bool
    features: tuple[tuple[str, tuple[str, ...] | None], ...]  # (name, levels if categorical)
    per_arm: bool = False

    @cached_property
    def sizes(self) -> BlockSizes:
        widths = (1 if levels is None else max(len(levels) - 1, 0) for _, levels in self.features)
        return (len(self.arms) or self.intercept * (not self.per_arm), *widths)

    @cached_property
    def arm_labels(self) -> list[str]:
        return [name if segment is None else f"{name} ({segment})" for segment, name in self.arms]

    @cached_property
    def arm_layout(self) -> DesignLayout:
        """With `per_arm`, the layout of each arm's own model."""
        return DesignLayout((), self.intercept, self.features)

    @cached_property
    def columns(self) -> list[str]:
        if self.per_arm:
            return [f"{arm}: {name}" for arm in self.arm_labels for name in self.arm_layout.columns]
        names = self.arm_labels + ["intercept"] * self.intercept
        for name, levels in self.features:
            names += (
                [name]
                if levels is None
                else [f"{name}={level or '(blank)'}" for level in levels[1:]]
            )
        return names

    @cached_property
    def is_indicator(self) -> np.ndarray:
        return np.repeat([True, *(levels is not None for _, levels in self.features)], self.sizes)

    @cached_property
    def segments(self) -> list[str | None]:
        return list(dict.fromkeys(segment for segment, _ in self.arms))

    @cached_property
    def segment_indices(self) -> np.ndarray:
        """Each arm's index in `segments`."""
        indices = {segment: index for index, segment in enumerate(self.segments)}
        return np.array([indices[segment] for segment, _ in self.arms], int)

    @cached_property
    def positions_in_segment(self) -> np.ndarray:
        """For each arm, the number of earlier arms in its segment."""
        counters = {segment: itertools.count() for segment in self.segments}
        return np.array([next(counters[segment]) for segment, _ in self.arms], int)

    @cached_property
    def arms_by_name(self) -> dict[str, list[int]]:
        """The indices of the arms of each name: one for each segment in which it appears."""
        indices: dict[str, list[int]] = {}
        for index, (_, name) in enumerate(self.arms):
            indices.setdefault(name, []).append(index)
        return indices

    @cached_property
    def name_indices(self) -> np.ndarray:
        """Each arm's index among the keys of `arms_by_name`."""
        indices = {name: index for index, name in enumerate(self.arms_by_name)}
        return np.array([indices[name] for _, name in self.arms], int)


def map_entry_indices(earlier: BlockSizes, later: BlockSizes) -> np.ndarray:
    """Return the index in the `later` layout of each entry of the `earlier` layout."""
    added_counts = np.subtract(later, earlier)
    return np.arange(sum(earlier)) + np.repeat(np.cumsum(added_counts) - added_counts, earlier)


def pad_to_layout(
    values: np.ndarray, earlier: BlockSizes, later: BlockSizes, fill: float = 0
) -> np.ndarray:
    """Map `values` from the `earlier` layout to the `later` one, with `fill` for new entries."""
    if earlier == later:
        return values
    result = np.full(sum(later), fill, float)
    result[map_entry_indices(earlier, later)] = values
    return result
