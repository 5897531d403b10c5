"""The page's names for the reward models."""

from bandit_core.settings.log_settings import LogSettings

MODEL_NAMES = frozendict(
    means="A mean for each arm",
    shared="One shared linear model",
    per_arm="A linear model for each arm",
)


def get_model_kind(settings: LogSettings) -> str:
    """Return the key of `MODEL_NAMES` that `settings` selects."""
    return "per_arm" if settings.per_arm else "shared" if settings.all_features else "means"


def get_model_name(settings: LogSettings) -> str:
    if settings.arm or settings.all_features:
        return MODEL_NAMES[get_model_kind(settings)]
    return "One mean for all rows"
