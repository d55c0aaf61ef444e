"""Excel workbooks and Parquet files as streams of text cells, like a CSV file's."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from xlcverify.formats.decimals import Plain
from xlcverify.model.errors import InputError

Record = tuple[int, list[str]]
"""The line that a record starts on, and its cells."""

_UNCOMPUTED = "#FORMULA WITHOUT A VALUE"


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None or value != value else Plain(value)


def _seekable(stream: IO[bytes]) -> IO[bytes]:
    return stream if stream.seekable() else io.BytesIO(stream.read())


@contextmanager
def _damage(name: str, what: str) -> Iterator[None]:
    """These libraries raise a dozen kinds of error on a damaged file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001
        raise InputError(
            f"{name}: cannot read it as {what} ({error}); save it again, or as CSV"
        ) from None


def _guarded(records: Iterator[Record], name: str, what: str) -> Iterator[Record]:
    while True:
        with _damage(name, what):
            record = next(records, None)
        if record is None:
            return
        yield record


def _sheet_records(values: Any, formulas: Any) -> Iterator[Record]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some writers state a size that would cut the rows short.
    rows = zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True)
    for line, (cells, sources) in enumerate(rows, 1):
        # A formula that was never computed has no value, and must not pass for an empty cell.
        texts = [
            _UNCOMPUTED
            if cell.value is None and source is not None and cell.data_type != "str"
            else _text(cell.value)
            for cell, source in zip(cells, sources, strict=True)
        ]
        if any(map(str.strip, texts)):
            yield line, texts


def sheets(stream: IO[bytes], name: str) -> Iterator[tuple[str, Iterator[Record]]]:
    """Each visible sheet's title and rows."""
    from openpyxl import load_workbook

    with _damage(name, "an .xlsx workbook"):
        archive = _seekable(stream)
        zipfile.ZipFile(archive).getinfo("xl/workbook.xml")
        books = [
            load_workbook(archive, read_only=True, data_only=cached) for cached in (True, False)
        ]
    for values, formulas in zip(*(book.worksheets for book in books), strict=True):
        if values.sheet_state == "visible":
            yield (
                values.title,
                _guarded(_sheet_records(values, formulas), name, "an .xlsx workbook"),
            )


def parquet_records(stream: IO[bytes], name: str) -> Iterator[Record]:
    """The column names, and then the rows, numbered as the lines of a CSV file would be."""
    from pyarrow import parquet

    def records() -> Iterator[Record]:
        file, line = parquet.ParquetFile(_seekable(stream)), 1
        yield line, list(file.schema_arrow.names)
        for batch in file.iter_batches(
            batch_size=max(1, (1 << 17) // max(1, len(file.schema_arrow.names)))
        ):
            for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield (line := line + 1), [_text(cell) for cell in cells]

    return _guarded(records(), name, "Parquet")
