"""The assumption about the reward that every interval requires: a range or a noise level."""

from dataclasses import dataclass

from ..messages import Hint, Message, SettingOption
from ..settings.log_settings import LogSettings

_RANGE_HINT, _NOISE_HINT = (Hint(t" ({SettingOption(name)})") for name in ("range", "noise"))
NO_ASSUMPTION_MESSAGE = Message(
    t"Nothing is stated about the reward, so there are no intervals. Give its range{_RANGE_HINT} "
    t"or its noise level{_NOISE_HINT}."
)
DIFFERENCE_NOTE = (
    "Arms are compared on rows served at about the same time, so a difference is not quite that of "
    "the two means."
)


@dataclass(frozen=True)
class RewardAssumption:
    """Rewards lie in `low` + [0, `unit`] if `is_bounded`. Otherwise R is `unit`."""

    is_bounded: bool
    low: float
    unit: float
    description: str

    @property
    def is_rate(self) -> bool:
        return self.is_bounded and (self.low, self.unit) == (0, 1)

    @property
    def noise(self) -> float:
        return self.unit / 2 if self.is_bounded else self.unit


ZERO_OR_ONE = RewardAssumption(
    True, 0, 1, "Every reward so far is 0 or 1, so rewards are taken to lie between 0 and 1."
)


def get_stated_assumption(settings: LogSettings) -> RewardAssumption | None:
    """Return the assumption of `settings.range` or `settings.noise`, or None without either."""
    if settings.range:
        low, high = settings.range
        description = f"Rewards lie between {low:.12g} and {high:.12g}, as stated."
        return RewardAssumption(True, low, high - low, description)
    if settings.noise:
        description = (
            f"The reward's noise is sub-Gaussian with R = {settings.noise:.12g}, as stated."
        )
        return RewardAssumption(False, 0, settings.noise, description)
    return None
