"""Match the arms that `control`, `split` and `include_arms` name with those of the log."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..formatting import format_names, quote_value
from ..messages import Message, SettingName, SettingOption
from ..settings.log_settings import LogSettings
from .design_layout import DesignLayout

_MAX_LISTED_ARM_COUNT = 12


def find_baselines(layout: DesignLayout, settings: LogSettings, arm_count: int) -> np.ndarray:
    """Return the baseline of each of the first `arm_count` arms, as an index among them.

    It is the segment's `control`, or −1 if that has no rows. Without `control` it is the arm named
    like the log's first arm, or else the segment's first arm.
    """
    segments = layout.segment_indices[:arm_count]
    baselines = np.full(len(layout.segments), -1)
    if arm_count:
        if not settings.control:
            first_arms = np.flatnonzero(layout.positions_in_segment[:arm_count] == 0)
            baselines[segments[first_arms]] = first_arms
        named_arms = np.array(
            layout.arms_by_name.get(settings.control or layout.arms[0][1], []), int
        )
        named_arms = named_arms[named_arms < arm_count]
        baselines[segments[named_arms]] = named_arms
    return baselines[segments]


def describe_absent_arm(settings: LogSettings, names: Sequence[str]) -> str:
    """Return a message if a setting names an arm that is not in `names`, and otherwise ""."""
    error = _find_absent_arm(settings, names, ())
    return error.message if error else ""


def describe_unplanned_arm(settings: LogSettings, names: Sequence[str]) -> str:
    """Return a message if `split` is set and has no share for one of `names`, and otherwise ""."""
    shares = settings.split_shares
    unplanned = [name for name in dict.fromkeys(names) if name not in shares] if shares else []
    if not unplanned:
        return ""
    return Message(
        t"{SettingName('split')} has shares for {format_names(list(shares), _MAX_LISTED_ARM_COUNT)}"
        t", but the log also holds {format_names(unplanned, _MAX_LISTED_ARM_COUNT)}. "
        t"Give each arm a share, or select arms with {SettingOption('include_arms')}."
    )


def find_contradiction(
    settings: LogSettings, names: Sequence[str], excluded_names: Sequence[str]
) -> InputError | None:
    """Return the error for a finished log whose arms are `names` and `excluded_names`, if any."""
    if not names and not excluded_names:
        return None
    if error := _find_absent_arm(settings, names, excluded_names):
        return error
    if message := describe_unplanned_arm(settings, names):
        return InputError(message, setting="split", value=settings.split)
    return None


def _find_absent_arm(
    settings: LogSettings, names: Sequence[str], excluded_names: Sequence[str]
) -> InputError | None:
    arms_by_setting = {
        "control": [settings.control] if settings.control else [],
        "include_arms": list(settings.include_arms),
        "split": list(settings.split_shares),
    }
    observed_names = dict.fromkeys(names)
    for setting, arms in arms_by_setting.items():
        for arm in arms:
            if arm not in observed_names:
                listed = format_names([*observed_names, *excluded_names], _MAX_LISTED_ARM_COUNT)
                return InputError(
                    t"{SettingName(setting)} names {quote_value(arm)}, but the rows so far hold "
                    t"only {listed}.",
                    setting=setting,
                    value=getattr(settings, setting),
                )
    return None
