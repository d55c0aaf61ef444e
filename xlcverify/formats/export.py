"""Writing a table to CSV or xlsx, row by row, so that no text becomes a formula."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from xlcverify.formats.files import StrPath, display_name, replacing
from xlcverify.model.errors import InputError
from xlcverify.model.text import prose

Cell = str | int | float | None

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def _csv_cell(cell: Cell) -> Cell:
    """A leading apostrophe is what spreadsheets themselves use to mark text."""
    if not isinstance(cell, str):
        return cell
    return ("'" if _FORMULA.match(text := prose(cell)) else "") + text


@contextmanager
def table_writer(path: StrPath) -> Iterator[Callable[[Sequence[Cell]], None]]:
    """Yields a function that writes a row. The file appears only if the block ends well."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise InputError(
            f"{display_name(path)}: cannot tell the format; end the name in .csv or .xlsx"
        )
    with replacing(path) as stream:
        if suffix == ".csv":
            text = io.TextIOWrapper(
                stream, "utf-8-sig", newline=""
            )  # Excel needs the mark to see UTF-8.
            writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
            try:
                yield lambda cells: writer.writerow(map(_csv_cell, cells))
            finally:
                text.detach()
            return
        from openpyxl import Workbook
        from openpyxl.cell import WriteOnlyCell

        book = Workbook(write_only=True)
        sheet, written = book.create_sheet("xlcverify"), 0

        def as_text(value: str) -> object:
            text = prose(value)
            cell = WriteOnlyCell(
                sheet,
                text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - 6] + " [cut]",
            )
            cell.data_type = "s"
            return cell

        def write(cells: Sequence[Cell]) -> None:
            nonlocal written
            if (written := written + 1) > _SHEET_ROWS or len(cells) > _SHEET_COLUMNS:
                raise InputError(
                    f"{display_name(path)}: the table is too large for a sheet; write a .csv file"
                )
            sheet.append([as_text(cell) if isinstance(cell, str) else cell for cell in cells])

        try:
            yield write
        finally:
            book.save(stream)
