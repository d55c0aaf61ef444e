"""Writing a table to CSV, xlsx or Parquet, a few rows at a time, so that no text becomes a formula."""

import codecs
import csv
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from types import NoneType
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from xlcverify.formats.files import (
    StrPath,
    display_name,
    drafting,
    file_errors,
    temporary_file_errors,
)
from xlcverify.support.errors import InputError
from xlcverify.support.text import prose
from xlcverify.support.typed_columns import Cell, Column

SUFFIXES = (".csv", ".xlsx", ".parquet")
RowWriter = Callable[[Sequence[Cell]], None]

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_CUT = " [cut]"
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def _csv_cell(cell: Cell) -> Cell:
    """A leading apostrophe is what spreadsheets themselves use to mark text."""
    if not isinstance(cell, str):
        return cell
    return ("'" if _FORMULA.match(text := prose(cell)) else "") + text


def _csv_field(cell: Cell) -> str:
    if isinstance(cell, int | float):
        return str(cell)
    return '"' + str(_csv_cell(cell or "")).replace('"', '""') + '"'


def _need_only_quotes(texts: Collection[str]) -> bool:
    whole = "".join(texts)
    return whole.isprintable() and '"' not in whole and not any(map(_FORMULA.match, texts))


def _csv_fields(column: Sequence[Any]) -> Iterator[str]:
    """As ``csv`` writes them, and several times as fast. It takes a text a character at a time."""
    distinct = set(column)
    types = set(map(type, distinct))
    if types == {int}:
        return map(str, column)
    if types <= {str, NoneType} and _need_only_quotes(texts := distinct - {None}):
        fields = {text: f'"{text}"' for text in texts} | {None: '""'}
    else:
        fields = {cell: _csv_field(cell) for cell in distinct}
    return map(fields.__getitem__, column)


def as_written(cell: str) -> str:
    """A cell of an export, without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def table_suffix(path: StrPath) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"{display_name(path)}: cannot tell the format; end the name in .csv, .xlsx or .parquet"
        )
    return suffix


class TableWriter(NamedTuple):
    """``columns`` writes several rows, given by column. The cells of a column are of one type, or None."""

    row: RowWriter
    columns: Callable[[Sequence[Sequence[Cell]]], None]


@contextmanager
def table_writer(path: StrPath, columns: Sequence[Column]) -> Iterator[TableWriter]:
    """The file appears only if the block ends well."""
    suffix = table_suffix(path)
    if suffix == ".parquet":
        from xlcverify.formats.tables.parquet_export import parquet_writer

        with drafting(path) as stream, parquet_writer(stream, path, columns) as groups:
            yield TableWriter(groups.write_row, groups.write_columns)
        return
    writer = _csv_writer if suffix == ".csv" else _workbook_writer
    with drafting(path) as stream, writer(stream, path) as write:
        write.row([column.name for column in columns])
        yield write


@contextmanager
def _csv_writer(stream: IO[bytes], path: StrPath) -> Iterator[TableWriter]:
    text = codecs.getwriter("utf-8-sig")(stream)  # Excel needs the mark to see UTF-8.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)

    def write(cells: Sequence[Cell]) -> None:
        with file_errors(path, "write"):
            writer.writerow(map(_csv_cell, cells))

    def write_columns(columns: Sequence[Sequence[Cell]]) -> None:
        lines = map(",".join, zip(*map(_csv_fields, columns), strict=True))
        with file_errors(path, "write"):
            text.write("\r\n".join([*lines, ""]))

    yield TableWriter(write, write_columns)


def _sheet_cell(sheet: Any, cell: Cell) -> object:
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(cell, str):
        return cell
    text = prose(cell)
    if len(text) > _CELL_CHARACTERS:
        text = text[: _CELL_CHARACTERS - len(_CUT)] + _CUT
    typed = WriteOnlyCell(sheet, text)
    typed.data_type = "s"
    return typed


def _abandon(sheet: Any) -> None:
    """Remove a sheet's temporary file.

    openpyxl has no call for this. Its generators would write their closing tags whenever they
    were collected, and print a traceback if the disk were full.
    """
    for part in (sheet._rows, sheet._writer):
        if part is not None:
            with suppress(Exception):
                part.close()
    if sheet._writer is not None:
        with suppress(OSError):
            sheet._writer.cleanup()


@contextmanager
def _workbook_writer(stream: IO[bytes], path: StrPath) -> Iterator[TableWriter]:
    """openpyxl keeps the rows in a temporary file, and zips that at the end."""
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("xlcverify")
    row_numbers = count(1)

    def write(cells: Sequence[Cell]) -> None:
        if next(row_numbers) > _SHEET_ROWS or len(cells) > _SHEET_COLUMNS:
            raise InputError(
                f"{display_name(path)}: the table is too large for a sheet; write a .csv file"
            )
        with temporary_file_errors(path):
            sheet.append([_sheet_cell(sheet, cell) for cell in cells])

    def write_columns(columns: Sequence[Sequence[Cell]]) -> None:
        for cells in zip(*columns, strict=True):
            write(cells)

    try:
        yield TableWriter(write, write_columns)
        with temporary_file_errors(path):
            sheet.close()
        # Workbook.save would leave its archive open after a failure, to fail again when collected.
        with file_errors(path, "write"), ZipFile(stream, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).write_data()
    except BaseException:
        _abandon(sheet)
        raise
