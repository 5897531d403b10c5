"""Select the reward model for a log's settings."""

from ...settings.log_settings import LogSettings
from .arm_means.arm_means_model import ArmMeansModel
from .linear.linear_model import LinearModel
from .per_arm.per_arm_model import PerArmModel
from .reward_model import RewardModel

# In order of precedence. LinearModel supports all settings, so it is last.
MODEL_CLASSES: tuple[type[RewardModel], ...] = (ArmMeansModel, PerArmModel, LinearModel)


def select_model_class(settings: LogSettings) -> type[RewardModel]:
    """Return the first of `MODEL_CLASSES` that supports `settings`."""
    return next(model for model in MODEL_CLASSES if model.supports_settings(settings))
