"""Build a board's sliders from a settings record."""

from collections.abc import Sequence
from typing import NamedTuple

from bandit_core.settings.record import Settings

from .board_spec import Slider


class _Track(NamedTuple):
    description: str
    low: float
    high: float
    stops: Sequence[float] | None = None


_TRACKS = {
    "lam": _Track("pull towards zero", 1e-3, 1e3),
    "delta": _Track("allowed chance of a miss", 1e-4, 0.9),
    "m2": _Track("assumed limit on ‖θ*‖", 0.1, 10),
    "d": _Track("number of unknowns", 1, 100, (*range(1, 21), 25, 30, 40, 50, 75, 100)),
}


def create_sliders(settings: Settings, names: Sequence[str]) -> list[Slider]:
    """Return a slider for each of `names`, disabled if another setting implies its value."""
    definitions, implied_values = settings.get_definitions(), settings.get_implied_values()
    return [
        Slider(
            name=name,
            label=definitions[name].label,
            value=getattr(settings, name),
            disabled=name in implied_values,
            **_TRACKS[name]._asdict(),
        )
        for name in names
    ]
