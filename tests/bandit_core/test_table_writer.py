from io import BytesIO

import numpy as np
import pytest
from pyarrow import csv, parquet

from bandit_core.table_writer import write_blocks


@pytest.mark.parametrize("as_parquet", [False, True])
def test_blocks_round_trip_with_exact_numbers_and_nulls(as_parquet):
    block = {"count": np.ma.masked_equal([3, -1], -1), "mean": np.array([np.nan, 0.1 + 0.2])}
    file = BytesIO()
    assert list(write_blocks([block, block], file, as_parquet)) == [2, 4]
    table = (parquet.read_table if as_parquet else csv.read_csv)(BytesIO(file.getvalue()))
    assert table.to_pydict() == {"count": [3, None] * 2, "mean": [None, 0.1 + 0.2] * 2}
