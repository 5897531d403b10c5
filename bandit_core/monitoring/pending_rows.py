"""The fast path of `Monitor.observe`: buffer rows that are known to be valid."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..ingestion.extra_columns import create_table_reader
from ..ingestion.row_batch import RowBatch, convert_table
from ..ingestion.timestamp_parser import is_date_format, parse_scalar_timestamp
from ..settings.log_settings import LogSettings
from .batch_processor import BatchProcessor
from .row_encoder import to_plain_label

_MAX_ROW_COUNT = 1024


class PendingRows:
    """Rows that will reach `processor` as one batch. Flushing them cannot fail."""

    def __init__(self, settings: LogSettings, processor: BatchProcessor) -> None:
        self._settings, self._processor = settings, processor
        self._encoded_rows: list[list[float]] = []
        self._rows: list[dict[str, Any]] = []

    def __len__(self) -> int:
        return len(self._rows)

    def encode_row(self, row: dict[str, Any]) -> list[float] | None:
        """Return the result of `encode_known_row`, or None if `row` cannot be buffered."""
        if not self._processor.accumulator.round or self._processor.selector.defers_rows:
            return None
        if (unit := self._settings.unit) and not self._is_valid_unit(row.get(unit)):
            return None
        return self._processor.encoder.encode_known_row(row)

    def append_row(self, encoded_row: list[float], row: dict[str, Any]) -> None:
        self._encoded_rows.append(encoded_row)
        self._rows.append(row)
        if len(self._rows) == _MAX_ROW_COUNT:
            self.flush_rows()

    def flush_rows(self) -> None:
        if not self._rows:
            return
        encoded_rows, rows, self._encoded_rows, self._rows = self._encoded_rows, self._rows, [], []
        processor, times = self._processor, self._parse_times(rows)
        buffer = processor.design_checker.buffer
        if buffer.needs_row(processor.rows_read + 1):
            keys = [key for key in set().union(*rows) if str(key).strip() in buffer.column_names]
            table = {key: [row.get(key) for row in rows] for key in keys}
            row_numbers = processor.rows_read + 1 + np.arange(len(rows))
            reader = create_table_reader(table, self._settings)
            buffer.add_extra_columns(RowBatch({}, row_numbers, read_extra_columns=reader))
        if self._settings.unit or self._settings.propensity:
            batch = self._create_batch(encoded_rows, rows)
            for _ in processor.process_batch(replace(batch, times=times, has_dates=True)):
                pass
        else:
            processor.add_encoded_rows(encoded_rows, None if times is None else times / 1e6)

    def _is_valid_unit(self, value: object) -> bool:
        if isinstance(value, str):
            return value.isprintable() and bool(value.strip())
        return isinstance(value, int | np.integer)

    def _create_batch(
        self, encoded_rows: list[list[float]], rows: list[dict[str, Any]]
    ) -> RowBatch:
        table: dict[str, Any] = {
            name: [to_plain_label(row[name]) for row in rows]
            for name in self._settings.label_columns
        }
        for name in (*self._settings.features, *self._settings.get_columns("propensity")):
            if name not in table:
                cells = (row[name] for row in rows)
                table[name] = [cell if isinstance(cell, str) else float(cell) for cell in cells]
        table[str(self._settings.reward)] = [encoded_row[0] for encoded_row in encoded_rows]
        return convert_table(table, list(table), self._processor.rows_read)

    def _parse_times(self, rows: list[dict[str, Any]]) -> np.ndarray | None:
        """Return microseconds since 1970, or None unless the time column holds dates."""
        if not (name := self._settings.time):
            return None
        times = [
            parsed[1]
            for row in rows
            if (parsed := parse_scalar_timestamp(row[name])) and is_date_format(parsed[0])
        ]
        return np.array(times) if len(times) == len(rows) else None
