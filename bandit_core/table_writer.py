"""Write tables as CSV or Parquet, with exact numbers. Masked and NaN values become nulls."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

import numpy as np
lazy import pyarrow as pa  # slow to import, and not needed for `Columns`
lazy from pyarrow import csv, parquet

type Columns = dict[str, np.ndarray]


def write_table(columns: Columns, file: BinaryIO, as_parquet: bool = False) -> None:
    """Write `columns`, which are equally long 1-D arrays, to `file`."""
    for _ in write_blocks([columns], file, as_parquet):
        pass


def write_blocks(
    blocks: Iterable[Columns],
    file: BinaryIO,
    as_parquet: bool,
    use_dictionary: bool = True,
    quotes_text: bool = False,
) -> Iterator[int]:
    """Write one or more `blocks` with the same columns, yielding the row count after each.

    `use_dictionary` enables Parquet's dictionary encoding. `quotes_text` quotes a CSV file's
    header and text, which may then contain delimiters.
    """
    batches = map(_to_record_batch, blocks)
    first_batch, row_count = next(batches), 0
    if as_parquet:
        writer = parquet.ParquetWriter(file, first_batch.schema, use_dictionary=use_dictionary)
    else:
        quoting = "needed" if quotes_text else "none"
        options = csv.WriteOptions(quoting_style=quoting, quoting_header=quoting)
        writer = csv.CSVWriter(file, first_batch.schema, write_options=options)
    with writer:
        for batch in chain([first_batch], batches):
            writer.write_batch(batch)
            row_count += len(batch)
            yield row_count


def _to_record_batch(columns: Columns) -> pa.RecordBatch:
    return pa.record_batch(
        {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
    )
