"""Streaming a table's header and records from a file, as people and spreadsheets save them.

The header is found, not assumed: it is the line near the top, under the delimiter, that holds
most of the names that the caller is looking for. That passes over titles and ``sep=`` lines.
With no names to look for, it is the first line whose cells are filled.
"""

import csv
import math
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice

from xlcverify.formats import files
from xlcverify.formats.files import StrPath, display_name
from xlcverify.model.categorical import spelling_key
from xlcverify.model.errors import InputError
from xlcverify.model.text import plural, quoted

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
_SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 1 << 20

Record = tuple[int, list[str]]
"""The line that a record starts on, and its cells."""


@dataclass(frozen=True)
class Table:
    """``sample`` is a look ahead at the first records, which ``records`` yields too."""

    name: str
    delimiter: str
    header: list[str]
    sample: list[list[str]]
    records: Iterator[Record]

    def require_width(self, cells: list[str]) -> None:
        """Only cells under no name may be left off, and only empty ones added."""
        width = len(self.header)
        if len(cells) != width and any(map(str.strip, cells[width:] + self.header[len(cells) :])):
            raise InputError(
                f"it has {plural(len(cells), 'cell')} and the header has {width}; complete the row, "
                f"or put quotes around any cell that holds {quoted(self.delimiter)}"
            )


def _records(lines: Iterable[str], name: str, delimiter: str, *, padded: bool) -> Iterator[Record]:
    exhausted = False

    def source() -> Iterator[str]:
        nonlocal exhausted
        yield from lines
        exhausted = True

    reader = csv.reader(source(), delimiter=delimiter, skipinitialspace=padded)
    start = 1
    try:
        for cells in reader:
            if exhausted:  # The reader looks past a record's last line only inside quotes.
                raise csv.Error("a quotation mark is never closed")
            if cells and (len(cells) > 1 or not cells[0].isspace()):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {start}: {error}; close the quote, or double it inside quotes"
        ) from None


def _first(lines: Iterator[str]) -> list[str]:
    head, length = [], 0
    for line in lines:
        head.append(line)
        length += len(line)
        if len(head) >= _SAMPLE_LINES or (length >= _SAMPLE_CHARACTERS and len(head) > 2):
            break
    return head


def _until_error(records: Iterator[Record]) -> Iterator[Record]:
    """The sample may end inside a record, and a wrong delimiter may not parse at all."""
    try:
        yield from records
    except InputError:
        return


def delimited(lines: Iterator[str], name: str, wanted: Collection[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), files.MAX_LINE))
    head = _first(lines)
    if any("\0" in line for line in head[:5]):
        raise InputError(f"{name}: this is binary data, not a table; save it as CSV")
    padded = any(re.search(r'(?:^|[,;\t|]) +"', line) for line in head)
    keys = set(map(spelling_key, wanted))
    best: tuple[tuple[int, int, int], str, int] | None = None
    for delimiter in _DELIMITERS:
        records = _until_error(_records(head, name, delimiter, padded=padded))
        for place, (line, cells) in enumerate(islice(records, _HEADER_WITHIN)):
            found = (
                len(keys.intersection(map(spelling_key, cells))) if keys else sum(map(bool, cells))
            )
            if best is None or (found, -line, len(cells)) > best[0]:
                best = (found, -line, len(cells)), delimiter, place
            if found >= min(len(keys) or math.inf, max(2, len(cells) - (not keys))):
                break
    _, delimiter, place = best or ((), ",", 0)
    sample = islice(_until_error(_records(head, name, delimiter, padded=padded)), place + 1, None)
    records = islice(_records(chain(head, lines), name, delimiter, padded=padded), place, None)
    if (header := next(records, None)) is None:
        raise InputError(f"{name}: the table is empty; give a header line and at least one row")
    return Table(name, delimiter, header[1], [cells for _, cells in sample], records)


@contextmanager
def open_table(
    path: StrPath, wanted: Collection[str], *, encoding: str | None = None
) -> Iterator[Table]:
    with files.open_binary(path) as stream, files.decoded(stream, encoding) as text:
        yield delimited(files.lines(text, path), display_name(path), wanted)
