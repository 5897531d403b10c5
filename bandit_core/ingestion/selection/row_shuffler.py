"""Put the rows of a finished log in a seeded random order."""

import numpy as np

from ...settings.log_settings import LogSettings
from ..label_encoder import encode_labels
from ..row_batch import RowBatch

# Not a small number: that could be the seed of a simulated log, and would sort it by reward.
_SEED = 0x9C4E_71B5_D30A_68F2


def compute_shuffled_order(batch: RowBatch, settings: LogSettings) -> np.ndarray:
    """Return a permutation of all rows, or of the rows of each time. It ignores the rewards."""
    keys = np.random.default_rng(_SEED).random(len(batch))
    # Each arm's first row leads, so that the order of the arms and the default control are kept.
    arm_codes = np.zeros(len(batch), np.int64)
    for name in settings.get_columns("by") + settings.get_columns("arm"):
        labels, codes = encode_labels(batch, name)
        arm_codes = arm_codes * len(labels) + codes
    keys[np.unique(arm_codes, return_index=True)[1]] = -1
    keys[-1] = 1  # a spreadsheet's total row is recognized only after the rows that it sums
    return np.lexsort((keys,) if batch.times is None else (keys, batch.times))
