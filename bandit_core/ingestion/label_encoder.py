"""Dictionary-encode a column whose cells are labels: arms, segments, levels or units."""

import numpy as np

from ..settings.column_roles import COLUMN_ROLES, ColumnSettings
from ..settings.log_validators import normalize_label
from .row_batch import RowBatch, encode_dictionary, get_text_column
from .row_errors import InvalidRowError

# Counting each blank as its own unit would count one anonymous user several times.
_BLANK_UNIT_ADVICE = (
    " Fill in the blanks with another ID of the same user, such as a cookie, or remove those rows"
    " if the arm cannot affect whether the ID is blank."
)


def encode_labels(batch: RowBatch, name: str) -> tuple[list[str], np.ndarray]:
    """Return normalized labels, which may repeat, and each row's index into them."""
    labels, codes = encode_dictionary(get_text_column(batch, name))
    return list(map(normalize_label, labels)), codes


def encode_required_labels(
    batch: RowBatch, settings: ColumnSettings, role_name: str
) -> tuple[list[str], np.ndarray]:
    """Apply `encode_labels` to a role's column. Raise `InvalidRowError` at a blank cell."""
    (name,) = settings.get_columns(role_name)
    labels, codes = encode_labels(batch, name)
    if "" in labels:
        row_number = batch.row_numbers[np.argmax(codes == labels.index(""))]
        problem = f"the {COLUMN_ROLES[role_name].value_name} is blank."
        if role_name == "unit":
            problem += _BLANK_UNIT_ADVICE
        raise InvalidRowError(row_number, problem, name)
    return labels, codes
