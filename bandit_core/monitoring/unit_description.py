"""The assumption's sentences on how a unit's reward is found."""

from ..formatting import quote_value
from ..settings.log_settings import LogSettings
from ..settings.log_validators import DurationValidator
from .log_findings import LogFindings

_AGGREGATE_DESCRIPTIONS = frozendict(
    first="its first reward", sum="the sum of its rewards", max="the greatest of its rewards"
)


def describe_units(settings: LogSettings, findings: LogFindings) -> str:
    text = (
        f"Each value of {quote_value(settings.unit)} counts once, "
        f"with {_AGGREGATE_DESCRIPTIONS[settings.aggregate]}"
    )
    if settings.window and findings.open_unit_count is not None:
        text += f" within {DurationValidator().format_value(settings.window)}"
    if findings.is_finished and (findings.has_reward_log or settings.aggregate != "first"):
        text += ", which takes the log to be finished"
    if findings.has_reward_log:
        outcome = "is skipped" if settings.blank == "skip" else "counts as 0"
        text += f". One that has no reward in the rewards log {outcome}"
    return f"{text}."
