"""Rows in batches, by column. The code that reads one row's cells reads them too."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from xlcverify.formats.tables.delimited_text import DelimitedText
from xlcverify.formats.tables.plain_lines import TextColumn, has_quotes, plain_columns
from xlcverify.formats.tables.row_files import BoundTable
from xlcverify.formats.tables.workbooks import Record
from xlcverify.model.rows import RawRow
from xlcverify.support.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_T = TypeVar("_T")


class CellColumn(NamedTuple):
    """``read`` turns what the table holds into a row's cell, where the two differ.

    With ``places``, the cells are the distinct ones, and each row has a place among them.
    """

    cells: Sequence[Any]
    read: Callable[[str], object] | None = None
    places: "NDArray[np.int32] | None" = None


@dataclass(frozen=True)
class RowBatch:
    """There is a column for each feature. Its cells mean nothing in a row that is not ``regular``."""

    numbers: Sequence[int]
    ids: Sequence[str | None]
    columns: Sequence[CellColumn]
    regular: Sequence[bool]
    typed: bool
    raw_at: Callable[[int], RawRow]

    def raws(self) -> Iterator[RawRow]:
        return map(self.raw_at, range(len(self.numbers)))


def _in_lists(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    """If reading fails, what was read comes before the error."""
    source = iter(items)
    while True:
        taken: list[_T] = []
        try:
            taken.extend(islice(source, size))
        except InputError:
            if taken:
                yield taken
            raise
        if not taken:
            return
        yield taken


def _batch_of_rows(raws: list[RawRow], width: int) -> RowBatch:
    typed, blank = raws[0].typed, [None] * width
    regular = [r.error is None and r.stated_class is None and r.typed == typed for r in raws]
    lines = (
        raw.cells if is_regular else blank for raw, is_regular in zip(raws, regular, strict=True)
    )
    columns = [CellColumn(cells) for cells in zip(*lines, strict=True)]
    numbers, ids = [raw.number for raw in raws], [raw.id for raw in raws]
    return RowBatch(numbers, ids, columns, regular, typed, raws.__getitem__)


def batches_of_rows(raws: Iterable[RawRow], width: int, size: int) -> Iterator[RowBatch]:
    return (_batch_of_rows(some, width) for some in _in_lists(raws, size))


def _batch_of_records(bound: BoundTable, records: list[Record], first: int) -> RowBatch:
    blank = [""] * len(bound.table.header)
    lines = [texts if len(texts) == len(blank) else blank for _, texts in records]
    texts = list(zip(*lines, strict=True))
    columns = [
        CellColumn(texts[place], bound.readers.get(place))
        if isinstance(place, int)
        else CellColumn([None] * len(lines))
        for place in bound.binding.sources
    ]
    has_ids = bound.binding.id_place is not None
    return RowBatch(
        numbers=range(first, first + len(records)),
        ids=[bound.id_in(line) for line in lines] if has_ids else [None] * len(lines),
        columns=columns,
        regular=[line is not blank for line in lines],
        typed=False,
        raw_at=lambda place: bound.row(first + place, records[place]),
    )


def _batch_of_columns(
    bound: BoundTable, texts: list[TextColumn], first: int, first_line: int
) -> RowBatch:
    count = len(texts[0].places)
    columns = [
        CellColumn(texts[place].texts, bound.readers.get(place), texts[place].places)
        if isinstance(place, int)
        else CellColumn([None] * count)
        for place in bound.binding.sources
    ]
    ids: list[str | None] = [None] * count
    if bound.binding.id_place is not None:
        own = texts[bound.binding.id_place]
        ids = [own.texts[place].strip() for place in own.places.tolist()]

    def raw_at(row: int) -> RawRow:
        cells = [column.texts[column.places[row]] for column in texts]
        return bound.row(first + row, (first_line + row, cells))

    return RowBatch(range(first, first + count), ids, columns, [True] * count, False, raw_at)


def _batches_of_text(bound: BoundTable, text: DelimitedText, size: int) -> Iterator[RowBatch]:
    """Arrow is loaded only for a second batch, and takes the lines that are plain."""
    first = 1

    def parsed(lines: Iterable[str], most: int | None = None) -> Iterator[RowBatch]:
        nonlocal first
        for records in _in_lists(islice(bound.rows_among(text.records_in(lines)), most), size):
            yield _batch_of_records(bound, records, first)
            first += len(records)

    yield from parsed(text.lines, size)
    chunks = _in_lists(text.lines, size)
    for lines in chunks:
        if has_quotes(lines):  # From here on, a record may run over several lines.
            yield from parsed(chain(lines, chain.from_iterable(chunks)))
        elif columns := plain_columns(lines, text, len(bound.table.header)):
            yield _batch_of_columns(bound, columns, first, text.next_line)
            first += len(lines)
            text.next_line += len(lines)
        else:
            yield from parsed(lines)


def batches_of_table(bound: BoundTable, size: int) -> Iterator[RowBatch]:
    """A text file with a column for each feature needs no row to be built."""
    if bound.table.text is None or bound.binding.one_hot_places:
        return batches_of_rows(bound.rows(), len(bound.binding.sources), size)
    return _batches_of_text(bound, bound.table.text, size)
