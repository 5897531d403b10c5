"""Values that vary between the frames of a batch, or with the viewer's options.

Any value in a Plotly figure may be a `FrameValue`. The player resolves it for the frame on screen.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


class FrameValue:
    """The base of the values that are serialized with their class name under the key "$"."""


@dataclass(frozen=True)
class PerFrameArray(FrameValue):
    """In frame i, `rows[i]`, or `rows[index[i]]` if frames share rows."""

    rows: np.ndarray
    index: np.ndarray | None = None


@dataclass(frozen=True)
class GrowingSeries(FrameValue):
    """In frame i, `values[starts[i] : counts[i]]` followed by `tips[i]`."""

    values: np.ndarray
    counts: np.ndarray
    tips: np.ndarray
    starts: np.ndarray | None = None


@dataclass(frozen=True)
class GrowingBand(FrameValue):
    """The outline of a band: the series `out`, followed by the series `back` reversed."""

    out: GrowingSeries
    back: GrowingSeries


@dataclass(frozen=True)
class ConditionalValue(FrameValue):
    """`on` or `off`, depending on `option`: the name of a `Checkbox`, or "dark" for the theme."""

    option: str
    on: Any
    off: Any


class PiecewiseConstant(FrameValue):
    """In frame i, `create_value(keys[i])`, which is called once for each run of equal keys."""

    def __init__(
        self, keys: Iterable[Any], create_value: Callable[[Any], Any] = lambda key: key
    ) -> None:
        keys = keys.tolist() if isinstance(keys, np.ndarray) else list(keys)
        self.starts = [i for i, key in enumerate(keys) if i == 0 or key != keys[i - 1]]
        self.values = [create_value(keys[i]) for i in self.starts]
