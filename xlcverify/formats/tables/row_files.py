"""A model's rows from a table or an instance file, one at a time."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count

from xlcverify.formats.files import StrPath
from xlcverify.formats.models.loading import format_suffix
from xlcverify.formats.models.xpxlc import read_instance
from xlcverify.formats.tables.category_cells import CategoryColumn, require_computed
from xlcverify.formats.tables.columns import Binding, column_names
from xlcverify.formats.tables.decimals import DecimalStyle, Mark
from xlcverify.formats.tables.opening import Table, open_table
from xlcverify.formats.tables.parquet import Stored
from xlcverify.formats.tables.workbooks import Record
from xlcverify.model.classifier import Model
from xlcverify.model.estimator_categories import null_of
from xlcverify.model.numeric import Numeric
from xlcverify.model.rows import RawRow
from xlcverify.model.text.feature import Text
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted


@dataclass(frozen=True)
class TableOptions:
    """``missing_text`` lists, between commas, the texts that stand for a missing value."""

    id_column: str | None = None
    decimal: Mark | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing_text: str | None = None

    @property
    def missing_texts(self) -> frozenset[str]:
        return frozenset(text.strip() for text in (self.missing_text or "").split(",")) - {""}


def read_rows(
    path: StrPath, model: Model, options: TableOptions, *, keep_empty: bool | None = None
) -> Iterator[RawRow]:
    """By default a text file's row of empty cells is kept only if the model can score it."""
    if is_instance_file(path):
        if options.id_column is not None:
            raise InputError(
                "an instance file has no id column; leave out --id (id_column in Python)"
            )
        yield read_instance(path, model)
        return
    with bound_table(path, model, options, keep_empty=keep_empty) as table:
        yield from table.rows()


def is_instance_file(path: StrPath) -> bool:
    return format_suffix(path) == ".inst"


class BoundTable:
    """An open table, and how its records become the model's rows."""

    def __init__(self, table: Table, model: Model, options: TableOptions, keep_empty: bool) -> None:
        self.table, self._keep_empty = table, keep_empty or table.typed
        with located(table.name):
            self.binding = Binding(model, table.header, options.id_column)
        self.readers = _column_readers(table, model, self.binding, options)

    def rows_among(self, records: Iterator[Record]) -> Iterator[Record]:
        if self._keep_empty:
            return records
        return (record for record in records if any(map(str.strip, record[1])))

    def id_in(self, texts: list[str]) -> str | None:
        place = self.binding.id_place
        return texts[place].strip() if place is not None and place < len(texts) else None

    def rows(self) -> Iterator[RawRow]:
        return map(self.row, count(1), self.rows_among(self.table.records))

    def row(self, number: int, record: Record) -> RawRow:
        table, binding, (line, texts) = self.table, self.binding, record
        where, row_id = f"{table.name}, row {number} (line {line})", self.id_in(texts)
        others = binding.other_columns
        cells: list[object] = list(texts)
        try:
            table.require_width(texts)
            for place, read in self.readers.items():
                try:
                    cells[place] = read(texts[place])
                except InputError as error:
                    raise InputError(f"column {quoted(table.header[place])}: {error}") from None
            return RawRow(
                number,
                binding.cells(cells),
                where,
                row_id,
                typed=table.typed,
                derived_in_table=binding.derived_in_table,
                other_columns=others,
            )
        except InputError as error:
            return RawRow(number, (), where, row_id, error=str(error), other_columns=others)


@contextmanager
def bound_table(
    path: StrPath, model: Model, options: TableOptions, *, keep_empty: bool | None = None
) -> Iterator[BoundTable]:
    if keep_empty is None:
        keep_empty = all(isinstance(f, Text) or f.missing is not None for f in model.features)
    with open_table(
        path,
        column_names(model),
        encoding=options.encoding,
        sheet=options.sheet,
        prose=model.has_text,
    ) as table:
        yield BoundTable(table, model, options, keep_empty)


def _column_readers(
    table: Table, model: Model, binding: Binding, options: TableOptions
) -> dict[int, Callable[[str], object]]:
    """For each column that is a feature, what turns its text into a cell."""
    derived = model.dependence.derived
    unread = model.unused.difference(derived)
    places = {
        index: place
        for index, place in enumerate(binding.sources)
        if isinstance(place, int) and model.feature_names[index] not in unread
    }
    numeric = {
        place
        for index, place in places.items()
        if isinstance(model.features[index], Numeric) or model.feature_names[index] in derived
    }
    sample = (cells[place] for cells in table.sample for place in numeric if place < len(cells))
    style = DecimalStyle(sample, table.delimiter, options.decimal)
    missing_texts = options.missing_texts
    readers: dict[int, Callable[[str], object]] = {}
    for index, place in places.items():
        if place in numeric:
            readers[place] = NumberReader(style, missing_texts)
        elif isinstance(model.features[index], Text):
            readers[place] = partial(document_cell, missing_texts)
        elif table.typed:
            other_nulls = model.reading.other_nulls.get(model.feature_names[index], ())
            null = None if "nan" in other_nulls else math.nan
            readers[place] = partial(_stored_category, null, missing_texts)
        else:
            readers[place] = CategoryColumn(model, index, style, missing_texts).read
    return readers


@dataclass(frozen=True)
class NumberReader:
    style: DecimalStyle
    missing_texts: frozenset[str]

    def __call__(self, text: str) -> object:
        if self.missing_texts and text.strip() in self.missing_texts:
            return ""
        if isinstance(text, Stored):
            return text.value
        require_computed(text)
        return self.style.plain(text)


def document_cell(missing_texts: frozenset[str], text: str) -> object:
    """An empty cell is the empty document, and so is what the user says stands for a missing value."""
    if text.strip() in missing_texts:
        return ""
    if isinstance(text, Stored):
        return text.value
    require_computed(text)
    return text


def _stored_category(null: object, missing_texts: frozenset[str], text: str) -> object:
    """A Parquet file has one null, which becomes the one that the estimator takes for missing."""
    if text in missing_texts:
        return null
    if not isinstance(text, Stored):
        return text
    return null if null_of(text.value) else text.value
