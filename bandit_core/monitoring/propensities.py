"""Known propensities: the weight π₀ / π of a row, and the `propensity` alarm."""

from collections.abc import Mapping

import numpy as np

from ..formatting import format_percent, quote_value
from ..messages import Message, SettingName
from ..settings.log_settings import LogSettings
from .alarms import Alarm, Remedy, Withdrawal
from .design_layout import DesignLayout
from .models.arm_means.mean_intervals import compute_arm_thresholds, compute_log_e_values
from .named_arms import describe_unplanned_arm
from .snapshot import Snapshot
lazy from .row_encoder import EncodedBatch  # for annotations; row_encoder imports the registry

_ALARM_SHARE = 0.1  # of δ
_ROUNDING_TOLERANCE = 0.0101  # relative, so that a logged 0.33 meets π₀ = ⅓
_MIN_DIVISOR = 1e-100  # keeps 1 / π finite


def uses_propensities(settings: LogSettings) -> bool:
    """Return whether comparisons weight rows by π₀ / π. That requires π₀ and bounded rewards."""
    return bool(settings.split or settings.min_propensity) and not settings.noise


def get_min_propensity(settings: LogSettings) -> float | None:
    """Return π₀, the least probability of any arm on any row, if it is stated."""
    return min(settings.split_shares.values(), default=settings.min_propensity)


def compute_row_weights(
    settings: LogSettings, layout: DesignLayout, batch: EncodedBatch, row_slice: slice
) -> np.ndarray:
    """Return each row's π₀ / π, or 1 / π without π₀. It requires `propensity` or `split`."""
    if batch.propensities is None:
        weights = _compute_split_weights(settings)
        return np.array([weights.get(name, 0.0) for _, name in layout.arms])[batch.arms[row_slice]]
    # A π that was rounded to below π₀ counts as π₀.
    min_propensity = settings.min_propensity
    propensities = np.maximum(batch.propensities[row_slice], min_propensity or _MIN_DIVISOR)
    return (min_propensity or 1) / propensities


def describe_propensities(settings: LogSettings) -> str:
    """Return the sentence that states the assumption on logged propensities, or ""."""
    if not settings.propensity:
        return ""
    text = (
        f"Column {quote_value(settings.propensity)} is taken to hold the probability with which "
        "each row's arm was chosen"
    )
    if settings.min_propensity:
        text += f", and every arm to have had at least {settings.min_propensity:g} on every row"
    return f"{text}."


def detect_low_propensity(settings: LogSettings, batch: EncodedBatch, round: int) -> Alarm | None:
    """Return the alarm for the first π below π₀. `batch` follows `round` used rows."""
    if batch.propensities is None or not settings.min_propensity:
        return None
    is_low = batch.propensities < settings.min_propensity * (1 - _ROUNDING_TOLERANCE)
    if not is_low.any():
        return None
    index = int(is_low.argmax())
    row = int(batch.unshuffled_rows[index])
    message = Message(
        t"The propensity {batch.propensities[index]:.6g} at row {row:,} is below "
        t"{SettingName('min_propensity')}, {settings.min_propensity:g}. "
        t"State a lower bound that the policy guarantees for every arm on every row."
    )
    return Alarm("propensity", row, round + index + 1, message, Withdrawal.COMPARISONS)


def create_mismatch_alarms(
    settings: LogSettings, layout: DesignLayout, snapshot: Snapshot
) -> list[Alarm]:
    """Return the candidate alarm at `snapshot`, if π₀ is stated. It fires by its `evidence`."""
    if not (snapshot.round and snapshot.policy_sums):
        return []
    if settings.split:
        return [_create_split_alarm(settings, layout, snapshot)]
    if not settings.min_propensity:
        return []
    weight_sums = snapshot.policy_sums.weight_sums
    evidence = _compute_mismatch_evidence(weight_sums, snapshot.round, settings.min_propensity)
    index = int(evidence.argmax())
    ratio = weight_sums[index] / snapshot.round / settings.min_propensity
    message = (
        f"The propensities do not match the traffic: up to row {snapshot.row:,}, "
        f"{quote_value(list(layout.arms_by_name)[index])} was chosen {ratio:.3g} times as often as "
        f"column {quote_value(settings.propensity)} implies. Check that it holds the chosen arm's "
        "probability, that every arm could be chosen on every row, and that no rows are lost."
    )
    position = snapshot.row, snapshot.round
    return [
        Alarm("propensity", *position, message, Withdrawal.COMPARISONS, evidence=evidence[index])
    ]


def _compute_split_weights(settings: LogSettings) -> dict[str, float]:
    """Return π₀ / π for each arm of `split`."""
    shares = settings.split_shares
    min_share = min(shares.values())
    return {name: min_share / share for name, share in shares.items()}


def _compute_mismatch_evidence(
    weight_sums: np.ndarray, row_count: int, min_propensity: float
) -> np.ndarray:
    """Return the log(1/δ) up to which each arm's interval for z = π₀ 1{a} / π excludes π₀.

    `weight_sums` is each arm's Σ z over `row_count` rows, whether π is planned or logged.
    """
    log_e_values = compute_log_e_values(row_count, weight_sums / row_count, min_propensity)
    return log_e_values - compute_arm_thresholds(len(weight_sums), _ALARM_SHARE)


def _create_split_alarm(settings: LogSettings, layout: DesignLayout, snapshot: Snapshot) -> Alarm:
    names = [name for _, name in layout.arms[: len(snapshot.counts)]]
    shares, position = settings.split_shares, (snapshot.row, snapshot.round)
    if message := describe_unplanned_arm(settings, names):
        changes: Mapping[str, object] = {"include_arms": tuple(shares)}
        remedies = (Remedy("Use only the planned arms", changes),)
        return Alarm("propensity", *position, message, Withdrawal.COMPARISONS, remedies=remedies)
    counts = dict.fromkeys(shares, 0)
    for name, count in zip(names, snapshot.counts.tolist(), strict=True):
        counts[name] += count
    weight_sums = np.multiply(
        list(counts.values()), list(_compute_split_weights(settings).values())
    )
    evidence = _compute_mismatch_evidence(weight_sums, snapshot.round, min(shares.values()))
    name = list(shares)[evidence.argmax()]
    message = Message(
        t"Sample ratio mismatch: {quote_value(name)} has "
        t"{format_percent(counts[name] / snapshot.round)} of the rows up to row {snapshot.row:,}, "
        t"but {SettingName('split')} gives it {format_percent(shares[name])}. "
        t"Check the assignment, and whether one arm's rows are lost or the file is sorted."
    )
    return Alarm("propensity", *position, message, Withdrawal.COMPARISONS, evidence=evidence.max())
