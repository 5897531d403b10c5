"""The parameters of the confidence set: λ, δ, m₂ and R."""

from dataclasses import dataclass

from .record import Settings, define_setting
from .validators import NumberValidator


@dataclass(frozen=True, kw_only=True)
class ConfidenceParameters(Settings):
    """What the learner assumes, which fixes the confidence set."""

    lam: float = define_setting("λ", "The pull towards zero.", NumberValidator(1e-12, 1e12), 1.0)
    delta: float = define_setting(
        "δ", "The allowed chance of a miss.", NumberValidator(0, 1, exclusive=True), 0.05
    )
    m2: float = define_setting("m₂", "The assumed limit on ‖θ*‖.", NumberValidator(0, 1e9), 1.0)
    noise: float = define_setting(
        "R", "The noise level that the learner assumes.", NumberValidator(1e-9, 1e9), 1.0
    )
