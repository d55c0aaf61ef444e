"""A model's rows from a table or an instance file, one at a time."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from xlcverify.formats.files import StrPath
from xlcverify.formats.models.loading import format_suffix
from xlcverify.formats.models.xpxlc import read_instance
from xlcverify.formats.tables.category_cells import CategoryColumn, require_computed
from xlcverify.formats.tables.columns import Binding, column_names
from xlcverify.formats.tables.decimals import DecimalStyle, Mark
from xlcverify.formats.tables.opening import Table, open_table
from xlcverify.formats.tables.parquet import Stored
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
    if format_suffix(path) == ".inst":
        if options.id_column is not None:
            raise InputError(
                "an instance file has no id column; leave out --id (id_column in Python)"
            )
        yield read_instance(path, model)
        return
    if keep_empty is None:
        keep_empty = all(isinstance(f, Text) or f.missing is not None for f in model.features)
    with open_table(
        path,
        column_names(model),
        encoding=options.encoding,
        sheet=options.sheet,
        prose=model.has_text,
    ) as table:
        yield from _table_rows(table, model, options, keep_empty)


def _table_rows(
    table: Table, model: Model, options: TableOptions, keep_empty: bool
) -> Iterator[RawRow]:
    with located(table.name):
        binding = Binding(model, table.header, options.id_column)
    readers = _column_readers(table, model, binding, options)
    others = binding.other_columns
    number = 0
    for line, texts in table.records:
        if not (keep_empty or table.typed or any(map(str.strip, texts))):
            continue
        number += 1
        where = f"{table.name}, row {number} (line {line})"
        id_place = binding.id_place
        row_id = texts[id_place].strip() if id_place is not None and id_place < len(texts) else None
        cells: list[object] = list(texts)
        try:
            table.require_width(texts)
            for place, read in readers.items():
                try:
                    cells[place] = read(texts[place])
                except InputError as error:
                    raise InputError(f"column {quoted(table.header[place])}: {error}") from None
            row = RawRow(
                number,
                binding.cells(cells),
                where,
                row_id,
                typed=table.typed,
                derived_in_table=binding.derived_in_table,
                other_columns=others,
            )
        except InputError as error:
            row = RawRow(number, (), where, row_id, error=str(error), other_columns=others)
        yield row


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
            readers[place] = partial(_number_cell, style, missing_texts)
        elif isinstance(model.features[index], Text):
            readers[place] = partial(document_cell, missing_texts)
        elif table.typed:
            other_nulls = model.reading.other_nulls.get(model.feature_names[index], ())
            null = None if "nan" in other_nulls else math.nan
            readers[place] = partial(_stored_category, null, missing_texts)
        else:
            readers[place] = CategoryColumn(model, index, style, missing_texts).read
    return readers


def _number_cell(style: DecimalStyle, missing_texts: frozenset[str], text: str) -> object:
    if missing_texts and text.strip() in missing_texts:
        return ""
    if isinstance(text, Stored):
        return text.value
    require_computed(text)
    return style.plain(text)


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
