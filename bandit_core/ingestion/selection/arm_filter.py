"""Keep only the rows of the arms in `include_arms`."""

import numpy as np

from ...settings.log_settings import LogSettings
from ..label_encoder import encode_labels
from ..row_batch import RowBatch


def filter_arms(batch: RowBatch, settings: LogSettings) -> tuple[RowBatch, list[str]]:
    """Return the included rows, and the names of the excluded arms in order of appearance."""
    if not (settings.arm and settings.include_arms):
        return batch, []
    labels, codes = encode_labels(batch, settings.arm)
    included_arms = set(settings.include_arms)
    is_included = np.array([label in included_arms for label in labels], bool)
    excluded_arms = [label for label in labels if label and label not in included_arms]
    return batch[np.flatnonzero(is_included[codes])], excluded_arms
