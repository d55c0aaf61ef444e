"""What the readers of both kinds of table share: the lines, and whom each one is about."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from xlcverify.formats import strict_json as js
from xlcverify.formats.tables.opening import Table
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted, some

MOST_LINES = 2_000_000


class Line(NamedTuple):
    place: str
    cells: list[str]


def lines_of(table: Table) -> Iterator[Line]:
    """Those that are not empty, each with a cell for every column."""
    for count, (number, cells) in enumerate(table.records, 1):
        if count > MOST_LINES:
            raise InputError(
                f"{table.name}: it is over the limit of {MOST_LINES:,} lines; split it"
            )
        if any(map(str.strip, cells)):
            with located(place := f"{table.name}, line {number}"):
                table.require_width(cells)
            yield Line(place, cells + [""] * (len(table.header) - len(cells)))


def counting_number(table: Table, line: Line, column: int) -> int:
    """A row's number, which counts from 1."""
    with located(f"{line.place}: column {quoted(table.header[column])}"):
        return js.row_number(line.cells[column])


def skipped_note(table: Table, read: Collection[int], known: Collection[str]) -> tuple[str, ...]:
    """A warning that names the columns which were not read, and are not ``known`` to claim nothing."""
    unread = (name for place, name in enumerate(table.header) if place not in read)
    names = [name for name in unread if name.strip() and name not in known]
    if not names:
        return ()
    return (f"skipped the {'column' if len(names) == 1 else 'columns'} {some(names, 20)}",)
