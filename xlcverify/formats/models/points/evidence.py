"""What the user's rows hold in each feature's column, to settle what a table leaves open."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

from xlcverify.formats.tables.containers import named_rows
from xlcverify.formats.tables.opening import open_table
from xlcverify.formats.tables.row_files import TableOptions
from xlcverify.model.categorical import label_of, spelling_key
from xlcverify.model.numeric import MISSING_WORDS
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import parse_number

MAX_ROWS = 100_000


@dataclass
class Evidence:
    """The distinct cells of one column, as text. It is empty if no rows were given."""

    cells: set[str] = field(default_factory=set)

    @cached_property
    def _keys(self) -> set[object]:
        return set(map(spelling_key, self.cells))

    @cached_property
    def _present(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip().lower() not in MISSING_WORDS]

    @cached_property
    def numbers(self) -> list[Fraction]:
        numbers = []
        for cell in self._present:
            try:
                numbers.append(parse_number(cell.strip()))
            except InputError:
                continue
        return numbers

    @property
    def is_numeric(self) -> bool:
        return bool(self.numbers) and len(self.numbers) == len(self._present)

    def holds(self, label: str) -> bool:
        return bool(self.cells) and spelling_key(label) in self._keys


def _named_rows(
    data: Any, names: Collection[str], options: TableOptions
) -> Iterator[tuple[Sequence[object] | None, Sequence[object]]]:
    if isinstance(data, str | os.PathLike):
        with open_table(data, names, encoding=options.encoding) as table:
            yield from ((table.header, cells) for _, cells in table.records)
    elif data is not None:
        yield from named_rows(data)


def evidence_in(data: Any, names: Collection[str], options: TableOptions) -> dict[str, Evidence]:
    """Cells without column names are taken in the order of the features."""
    found = {name: Evidence() for name in names}
    by_spelling = {spelling_key(name): found[name] for name in names}
    columns: list[Evidence | None] = list(found.values())
    known_titles = None
    for titles, cells in islice(_named_rows(data, names, options), MAX_ROWS):
        if titles is not None and titles != known_titles:
            columns = [by_spelling.get(spelling_key(str(title))) for title in titles]
            known_titles = titles
        for column, cell in zip(columns, cells, strict=False):
            if column is not None and (label := label_of(cell)) is not None:
                column.cells.add(label)
    return found
