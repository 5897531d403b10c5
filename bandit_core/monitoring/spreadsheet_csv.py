"""CSV that holds a log's text and is safe to open in a spreadsheet.

`table_writer` is not used, because Arrow formats numbers and line endings differently.
"""

import csv
import io
import math
from collections.abc import Iterable, Mapping
from typing import Any

from ..formatting import escape_formula


def format_spreadsheet_csv(header: Iterable[str], records: Iterable[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)  # so that ; cannot split a name
    writer.writerow(header)
    writer.writerows(map(_escape_cell, record.values()) for record in records)
    return text.getvalue()


def _escape_cell(value: Any) -> Any:
    """Prefix text that a spreadsheet would evaluate with ', and map NaN and ±∞ to None."""
    if isinstance(value, str):
        return escape_formula(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
