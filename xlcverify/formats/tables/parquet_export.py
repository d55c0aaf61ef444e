"""Writing a table to Parquet, a row group at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

import pyarrow as pa
from pyarrow import parquet

from xlcverify.formats.files import StrPath, file_errors
from xlcverify.support.typed_columns import (
    Cell,
    Column,
    arrow_schema,
    column_batch,
    record_batch,
    rows_in_a_batch,
)

_BYTES_IN_A_GROUP = 16 << 20


class RowGroups:
    """Takes rows and batches in any mixture, and keeps their order.

    Batches are gathered into groups, since the file's footer is held in memory and grows with each group.
    """

    def __init__(self, file: parquet.ParquetWriter, path: StrPath) -> None:
        self.schema: pa.Schema = file.schema
        self._file, self._path = file, path
        self._most_rows = rows_in_a_batch(self.schema)
        self._rows: list[Sequence[Cell]] = []
        self._batches: list[pa.RecordBatch] = []
        self._bytes = 0

    def write_row(self, cells: Sequence[Cell]) -> None:
        self._rows.append(cells)
        if len(self._rows) >= self._most_rows:
            self._gather_rows()

    def write_columns(self, columns: Sequence[Sequence[Cell]]) -> None:
        self._gather_rows()
        self._gather(column_batch(self.schema, columns))

    def flush(self) -> None:
        self._gather_rows()
        self._write_group()

    def _gather_rows(self) -> None:
        if self._rows:
            self._gather(record_batch(self.schema, self._rows))
            self._rows = []

    def _gather(self, batch: pa.RecordBatch) -> None:
        self._batches.append(batch)
        self._bytes += batch.nbytes
        if self._bytes >= _BYTES_IN_A_GROUP:
            self._write_group()

    def _write_group(self) -> None:
        if self._batches:
            with file_errors(self._path, "write"):
                self._file.write_table(pa.Table.from_batches(self._batches, self.schema))
            self._batches, self._bytes = [], 0


@contextmanager
def parquet_writer(
    stream: IO[bytes], path: StrPath, columns: Sequence[Column]
) -> Iterator[RowGroups]:
    """``path`` names the stream in messages."""
    with file_errors(path, "write"):
        file = parquet.ParquetWriter(stream, arrow_schema(columns))
    try:
        groups = RowGroups(file, path)
        yield groups
        groups.flush()
        with file_errors(path, "write"):
            file.close()
    finally:
        # Left open, it would write its footer when collected, and print a traceback if it could not.
        with suppress(OSError):
            file.close()
        file.is_open = False
