"""The data of an import by column, with the columns that the estimator never sees."""

import math
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from xlcverify.formats.files import StrPath
from xlcverify.formats.tables.columns import column_names
from xlcverify.formats.tables.containers import given_rows
from xlcverify.formats.tables.decimals import DecimalStyle
from xlcverify.formats.tables.frames import rows_of
from xlcverify.formats.tables.opening import open_table
from xlcverify.formats.tables.parquet import Stored
from xlcverify.formats.tables.row_files import TableOptions, read_rows
from xlcverify.importers.sample import Column, Sample, sample_of, values_of
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.estimator_categories import null_of
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import number_of
from xlcverify.model.rows import read_cell
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

UNREADABLE = -1

Getters = dict[str, Callable[[], Column]]


class Coded(NamedTuple):
    """A column's distinct values, and each row's place among them."""

    values: list[Any]
    codes: Column


def _objects(cells: list[Any]) -> Column:
    return np.fromiter(cells, object, len(cells))


def distinct_cells(column: Column) -> Coded:
    if column.dtype != object:
        cells, codes = np.unique(column, return_inverse=True)
        return Coded(values_of(cells), codes)
    places: dict[object, int] = {}
    codes = np.array([places.setdefault(cell, len(places)) for cell in column], int)
    return Coded(list(places), codes)


def _float_of(cell: object) -> float:
    number = None if null_of(cell) else number_of(cell, Grid("float64"))
    return math.nan if number is None else float(number)


@dataclass(frozen=True)
class Data:
    """Each column is fetched when it is needed. ``typed`` is as for a row."""

    length: int
    getters: Mapping[str, Callable[[], Column]]
    typed: bool

    def cells(self, name: str) -> Column:
        if name not in self.getters:
            raise InputError(f"the data lacks the column {quoted(name)}; add it")
        column = self.getters[name]()
        if len(column) != self.length:
            raise InputError(
                f"the column {quoted(name)} has {len(column):,} rows, and the estimator's have "
                f"{self.length:,}; give data without the rows that the fit dropped"
            )
        return column

    def rows(self, chosen: Column) -> "Data":
        def part(name: str) -> Column:
            return np.asarray(self.cells(name)[chosen])

        return Data(len(chosen), {name: partial(part, name) for name in self.getters}, self.typed)

    def numbers(self, name: str) -> Column:
        """NaN where a cell is empty."""
        column = self.cells(name)
        if column.dtype.kind in "fiub":
            return column.astype(float)
        cells, codes = distinct_cells(column)
        with located(f"column {quoted(name)}"):
            return np.asarray(np.array([_float_of(cell) for cell in cells])[codes])

    def read(self, model: Model, feature: Feature) -> Coded:
        """As the feature reads them. A cell that it cannot score has the code ``UNREADABLE``."""
        cells, codes = distinct_cells(self.cells(feature.name))
        places: dict[Value, int] = {}
        recoded = np.full(len(cells), UNREADABLE)
        for index, cell in enumerate(cells):
            with suppress(InputError):
                value = read_cell(model, feature, cell, typed=self.typed)
                if value is None or isinstance(feature, Categorical):
                    feature.term(value)
                recoded[index] = places.setdefault(value, len(places))
        return Coded(list(places), recoded[codes])


def _group_labels(group: Categorical, getters: Getters) -> Column:
    cold = [label for label in group.weights if label not in group.columns]
    hot = np.column_stack([getters[column]() == 1 for column in group.columns.values()])
    places = np.where(hot.any(axis=1), hot.argmax(axis=1), len(group.columns))
    return np.asarray(_objects([*group.columns, *cold])[places])


def _plain_cells(texts: list[str], delimiter: str, options: TableOptions) -> Column:
    """Numbers if they can all be, and otherwise as they stand."""
    cells: list[Any] = [text.value if isinstance(text, Stored) else text.strip() for text in texts]
    cells = [None if cell == "" or cell in options.missing_texts else cell for cell in cells]
    with suppress(InputError):
        style = DecimalStyle((c for c in cells if isinstance(c, str)), delimiter, options.decimal)
        plain = (style.plain(cell) if isinstance(cell, str) else cell for cell in cells)
        return np.array([_float_of(cell) for cell in plain])
    return _objects(cells)


def _file_columns(path: StrPath, model: Model, options: TableOptions) -> Getters:
    """A pipe has none, since it cannot be read again."""
    if not Path(path).is_file():
        return {}
    opened = partial(
        open_table, path, column_names(model), encoding=options.encoding, sheet=options.sheet
    )

    @cache
    def column(place: int) -> Column:
        with opened() as table:
            rows = (row for _, row in table.records if table.typed or any(map(str.strip, row)))
            texts = [row[place] if place < len(row) else "" for row in rows]
            return _plain_cells(texts, table.delimiter, options)

    with opened() as table:
        names = [name.strip() for name in table.header]
    return {name: partial(column, place) for place, name in enumerate(names) if name}


def _frame_column(frame: Any, name: str) -> Column:
    return sample_of(frame, [name], 1, None).column(0)


def _named_cell_column(rows: Any, name: str) -> Column:
    named = (dict(zip(row.names or (), row.cells, strict=False)) for row in given_rows(rows))
    return _objects([cells.get(name) for cells in named])


def own_columns(table: Any, model: Model, options: TableOptions) -> Getters:
    """Every named column of the user's own file or frame."""
    if isinstance(table, str | os.PathLike):
        return _file_columns(table, model, options)
    if hasattr(table, "itertuples") or hasattr(table, "iter_rows"):
        names = [name for name in table.columns if isinstance(name, str)]
        return {name: partial(_frame_column, table, name) for name in names}
    if table is None or hasattr(table, "tocsr"):
        return {}
    first = next(given_rows(table), None)
    labels = [] if first is None else first.names or ()
    return {n: partial(_named_cell_column, table, n) for n in labels if isinstance(n, str)}


def data_of_sample(sample: Sample, model: Model, others: Getters) -> Data:
    getters = others | {name: partial(sample.column, i) for i, name in enumerate(sample.names)}
    for feature in model.features:
        if isinstance(feature, Categorical) and feature.columns:
            getters[feature.name] = partial(_group_labels, feature, dict(getters))
    return Data(len(sample), getters, typed=True)


def data_of_table(table: Any, model: Model, options: TableOptions) -> Data:
    """For a model that has no estimator at hand. The table is read as ``explain`` reads it."""
    if isinstance(table, str | os.PathLike):
        raws = list(read_rows(table, model, options, keep_empty=False))
    else:
        raws = list(rows_of(table, model))
    for raw in raws:
        if raw.error is not None:
            raise InputError(f"{raw.place}: {raw.error}")
    if not raws:
        raise InputError("the data has no rows; give some")

    def column(place: int) -> Column:
        return _objects([raw.cells[place] for raw in raws])

    getters = own_columns(table, model, options)
    for place, name in enumerate(model.feature_names):
        if name not in model.unused:
            getters[name] = partial(column, place)
    return Data(len(raws), getters, raws[0].typed)
