"""Streaming a table's header and records from a file, as people and spreadsheets save them.

The header is found, not assumed: it is the line near the top, under the delimiter, that holds
most of the names that the caller is looking for. That passes over titles and ``sep=`` lines.
With no names to look for, it is the first line whose cells are filled.
"""

import io
import math
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice

from xlcverify.formats import files
from xlcverify.formats.files import StrPath, display_name
from xlcverify.formats.tables import workbooks
from xlcverify.formats.tables.delimited_text import DelimitedText
from xlcverify.formats.tables.parquet import parquet_records
from xlcverify.formats.tables.workbooks import Record
from xlcverify.model.categorical import spelling_key
from xlcverify.support.errors import InputError
from xlcverify.support.text import plural, quoted, some

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
_SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Table:
    """``sample`` is a look ahead at the first records, which ``records`` yields too.

    In a ``typed`` table, which is a Parquet file, a cell is either ``Stored`` or truly text.
    In a CSV file every cell is a plain string, and ``text`` has the lines that ``records`` draws on.
    """

    name: str
    delimiter: str
    header: list[str]
    sample: list[list[str]]
    records: Iterator[Record]
    typed: bool = False
    text: DelimitedText | None = None

    def require_width(self, cells: list[str]) -> None:
        """Only cells under no name may be left off, and only empty ones added."""
        width = len(self.header)
        if len(cells) != width and any(map(str.strip, cells[width:] + self.header[len(cells) :])):
            raise InputError(
                f"it has {plural(len(cells), 'cell')} and the header has {width}; complete the row, "
                f"or put quotes around any cell that holds {quoted(self.delimiter)}"
            )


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


def _header(records: Iterable[Record], wanted: Collection[str]) -> tuple[tuple[int, int, int], int]:
    """How good the best header among the first records is, and its place."""
    keys, best = set(map(spelling_key, wanted)), ((-1, 0, 0), 0)
    for place, (line, cells) in enumerate(islice(records, _HEADER_WITHIN)):
        found = len(keys.intersection(map(spelling_key, cells))) if keys else sum(map(bool, cells))
        if (found, -line, len(cells)) > best[0]:
            best = (found, -line, len(cells)), place
        if found >= min(len(keys) or math.inf, max(2, len(cells) - (not keys))):
            break
    return best


def _of_cells(
    sources: Iterable[tuple[str, Iterator[Record]]], wanted: Collection[str], name: str
) -> Table:
    """The source with the best header. Cells past a row's last are empty."""
    heads = [(title, list(islice(records, _HEADER_WITHIN)), records) for title, records in sources]
    ranked = sorted(
        ((_header(head, wanted), title, head, rest) for title, head, rest in heads if head),
        key=lambda c: -c[0][0][0],
    )
    if not ranked:
        raise InputError(f"{name}: the table is empty; give a header line and at least one row")
    (score, place), title, head, rest = ranked[0]
    if len(ranked) > 1 and ranked[1][0][0][0] == score[0] > 0:
        raise InputError(
            f"{name}: several sheets could be the table; "
            "name one with --sheet (sheet in Python), or keep one"
        )
    header = head[place][1]
    records = (
        (line, cells + [""] * (len(header) - len(cells)))
        for line, cells in chain(head[place + 1 :], rest)
    )
    return Table(title, ",", header, [cells for _, cells in head[place + 1 :]], records)


def delimited(
    lines: Iterator[str], name: str, wanted: Collection[str], *, prose: bool = False
) -> Table:
    """With ``prose``, cells may be documents, whose own quotation marks tell nothing of the layout."""
    head = _first(lines)
    if any("\0" in line for line in head[:5]):
        raise InputError(f"{name}: this is binary data, not a table; save it as CSV")
    padded = any(re.search(r'(?:^|[,;\t|]) +"', line) for line in head[: 1 if prose else None])

    def head_records(delimiter: str) -> Iterator[Record]:
        return _until_error(DelimitedText(head, name, delimiter, padded=padded).records())

    (_, place), delimiter = max(
        ((_header(head_records(d), wanted), d) for d in _DELIMITERS), key=lambda c: c[0][0]
    )
    sample = islice(head_records(delimiter), place + 1, None)
    text = DelimitedText(chain(head, lines), name, delimiter, padded=padded)
    records = islice(text.records(), place, None)
    if (header := next(records, None)) is None:
        raise InputError(f"{name}: the table is empty; give a header line and at least one row")
    return Table(name, delimiter, header[1], [cells for _, cells in sample], records, text=text)


def table_in(
    stream: io.BufferedReader,
    path: StrPath,
    wanted: Collection[str],
    encoding: str | None,
    sheet: str | None,
    stack: ExitStack,
    *,
    prose: bool = False,
) -> Table:
    """The format is told from the content, so that standard input and misnamed files work."""
    name, start = display_name(path), stream.peek(4)[:4]
    if start == b"PK\x03\x04":
        sheets = dict(workbooks.sheets(stream, name))
        if sheet is not None and sheet not in sheets:
            raise InputError(
                f"{name} has no sheet {quoted(sheet)}; use one of {some(list(sheets))}"
            )
        chosen = (
            (f"{name}, sheet {quoted(title)}", rows)
            for title, rows in sheets.items()
            if sheet in (None, title)
        )
        return _of_cells(chosen, wanted, name)
    if start == b"PAR1" and stream.peek(5)[4:5] == b"\x15":
        records = parquet_records(stream, name)
        (_, header), *head = islice(records, _HEADER_WITHIN)
        sample = [cells for _, cells in head]
        return Table(name, ",", header, sample, chain(head, records), typed=True)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(
            f"{name}: this is an old or a password-protected Excel file; save it as plain .xlsx"
        )
    return delimited(
        files.lines(stack.enter_context(files.decoded(stream, encoding)), path),
        name,
        wanted,
        prose=prose,
    )


@contextmanager
def open_table(
    path: StrPath,
    wanted: Collection[str],
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    prose: bool = False,
) -> Iterator[Table]:
    with files.open_binary(path) as stream, ExitStack() as stack:
        yield table_in(stream, path, wanted, encoding, sheet, stack, prose=prose)
