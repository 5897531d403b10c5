"""The confidence set of a log at one round."""

from dataclasses import dataclass

from ..frames import Frame


@dataclass(frozen=True, kw_only=True)
class LogFrame(Frame):
    """A `Frame` of a log. `first_crossing` considers only the rounds that have a snapshot."""

    m2_contradicted: bool  # whether the rows reject every θ with ‖θ‖ ≤ m₂
