"""Excel workbooks as streams of text cells, like a CSV file's."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import time, timedelta
from typing import IO, Any
from xml.etree import ElementTree

from xlcverify.formats.tables.decimals import Plain
from xlcverify.support.errors import InputError

Record = tuple[int, list[str]]
"""The line that a record starts on, and its cells."""

UNCOMPUTED = "#FORMULA WITHOUT A VALUE"


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None or value != value else Plain(value)


def seekable(stream: IO[bytes]) -> IO[bytes]:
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


def guarded(records: Iterator[Record], name: str, what: str) -> Iterator[Record]:
    while True:
        with _damage(name, what):
            record = next(records, None)
        if record is None:
            return
        yield record


def _awaits_calculation(archive: IO[bytes]) -> bool:
    """Whether the workbook asks to be computed, as those do that a library wrote.

    openpyxl reports that for every workbook, so the setting is read here.
    """
    book = ElementTree.fromstring(zipfile.ZipFile(archive).read("xl/workbook.xml"))
    settings = book.find("{*}calcPr")
    if settings is None:
        return False
    is_due = settings.get("fullCalcOnLoad") in ("1", "true")
    return is_due or settings.get("calcOnSave") in ("0", "false")


class _Formulas:
    """Finds the cells whose formula was never computed, which must not pass for 0 or for empty.

    openpyxl stores no value for those, and XlsxWriter stores 0.
    """

    def __init__(self, awaits_calculation: bool) -> None:
        self._awaits_calculation = awaits_calculation
        self._arrays: list[
            Any
        ] = []  # The ranges of array formulas, which name only their first cell.

    def is_uncomputed(self, cell: Any, source: Any, line: int, column: int) -> bool:
        if getattr(source.value, "ref", None):
            from openpyxl.worksheet.cell_range import CellRange

            self._arrays = [area for area in self._arrays if area.max_row >= line]
            self._arrays.append(CellRange(source.value.ref))
        is_formula = source.data_type == "f" or any(
            line <= area.max_row and area.min_col <= column <= area.max_col for area in self._arrays
        )
        if not is_formula:
            return False
        if cell.value is None:
            return bool(cell.data_type != "str")
        # Under a date's format a stored 0 is read as midnight.
        return self._awaits_calculation and cell.value in (0, time(), timedelta())


def _sheet_records(values: Any, sources: Any, awaits_calculation: bool) -> Iterator[Record]:
    for sheet in (values, sources):
        sheet.reset_dimensions()  # Some writers state a size that would cut the rows short.
    formulas = _Formulas(awaits_calculation)
    for line, row in enumerate(zip(values.iter_rows(), sources.iter_rows(), strict=True), 1):
        texts = [
            UNCOMPUTED if formulas.is_uncomputed(cell, source, line, column) else _text(cell.value)
            for column, (cell, source) in enumerate(zip(*row, strict=True), 1)
        ]
        if any(map(str.strip, texts)):
            yield line, texts


def sheets(stream: IO[bytes], name: str) -> Iterator[tuple[str, Iterator[Record]]]:
    """Each visible sheet's title and rows."""
    from openpyxl import load_workbook

    with _damage(name, "an .xlsx workbook"):
        archive = seekable(stream)
        awaits_calculation = _awaits_calculation(archive)
        books = [
            load_workbook(archive, read_only=True, data_only=cached) for cached in (True, False)
        ]
    for values, sources in zip(*(book.worksheets for book in books), strict=True):
        if values.sheet_state == "visible":
            records = _sheet_records(values, sources, awaits_calculation)
            yield values.title, guarded(records, name, "an .xlsx workbook")
