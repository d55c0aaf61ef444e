"""A batch's cells as arrays. Each distinct cell is read as in a row, except for numbers in plain notation."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import compress
from typing import Any

import numpy as np

from xlcverify.engine.arrays.compiled import Compiled, Flags, Floats, Points
from xlcverify.formats.tables.batches import CellColumn, RowBatch
from xlcverify.formats.tables.row_files import NumberReader
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.float_values import value_of
from xlcverify.model.numeric import Numeric
from xlcverify.model.rows import plain_value
from xlcverify.support.errors import InputError

_ODD = math.inf  # In place of a cell that only a row's own reader can deal with.
_MOST_REMEMBERED = 4096
_SCALARS = (str, int, float, type(None), np.generic)
# Every decimal of up to 15 digits is the shortest text of its double.
_SHORT_DECIMAL = re.compile(r"-?(?=.{1,15}\Z)[0-9]+(?:\.[0-9]+)?")
_DECIMAL = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE][+-]?[0-9]{1,2})?")


def _key_of(cell: object) -> tuple[type, object]:
    """Equal cells may differ, as 1 and True do, or 0.0 and -0.0.

    So may NumPy's floats that print alike, and a long integer does not print at all.
    """
    if isinstance(cell, int):
        return type(cell), cell
    return type(cell), cell.tobytes() if isinstance(cell, np.floating) else str(cell)


class _Reader:
    """Of one feature. A category's code is its place in the list, or the next if it is missing."""

    def __init__(self, model: Model, feature: Feature, *, typed: bool) -> None:
        self._model, self._feature, self._typed = model, feature, typed
        labels = feature.weights if isinstance(feature, Categorical) else ()
        self._places: dict[Value, int] = {
            label: place for place, label in enumerate([*labels, None])
        }
        self._known: dict[Any, float] = {}

    def _code_of_value(self, value: Value) -> float:
        feature = self._feature
        if isinstance(feature, Categorical):
            return self._places.get(None if feature.name in self._model.unused else value, _ODD)
        if not isinstance(value, Fraction):
            return math.nan
        return number if value_of(number := float(value), feature.grid) == value else _ODD

    def _code(self, cell: Any, read: Callable[[str], object] | None) -> float:
        try:
            cell = read(cell) if read else cell
            return self._code_of_value(
                plain_value(self._model, self._feature, cell, typed=self._typed)
            )
        except (InputError, OverflowError):
            return _ODD

    def _on_grid(self, numbers: Floats) -> Floats:
        assert isinstance(self._feature, Numeric)
        grid = self._feature.grid
        with np.errstate(over="ignore", invalid="ignore"):
            if grid.inputs == "float32":
                numbers = numbers.astype(np.float32).astype(float)
            return np.where(numbers % 1 > 0, _ODD, numbers) if grid.integer else numbers

    def _plain_numbers(self, texts: Collection[str], read: object) -> dict[str, float]:
        feature = self._feature
        if not (isinstance(feature, Numeric) and isinstance(read, NumberReader)):
            return {}
        if not read.style.keeps_points:
            return {}
        form = _SHORT_DECIMAL if feature.grid.inputs == "decimal" else _DECIMAL
        plain = list(compress(texts, map(form.fullmatch, texts)))
        numbers = self._on_grid(np.fromiter(map(float, plain), float, len(plain)))
        found = dict(zip(plain, numbers.tolist(), strict=True))
        for text in read.missing_texts:
            found.pop(text, None)
        return found

    def _recalled(self, texts: Sequence[str]) -> Floats:
        return np.fromiter(map(self._known.__getitem__, texts), float, len(texts))

    def _of_texts(self, column: CellColumn) -> Floats:
        with suppress(KeyError):
            return self._recalled(column.cells)
        new = set(column.cells).difference(self._known)
        self._known |= (plain := self._plain_numbers(new, column.read))
        self._known |= {text: self._code(text, column.read) for text in new.difference(plain)}
        return self._recalled(column.cells)

    def _are_plain_doubles(self, types: set[type]) -> bool:
        feature = self._feature
        if not isinstance(feature, Numeric) or feature.name in self._model.reading.types:
            return False
        return feature.grid.inputs != "float32" and types <= {float, np.float64}

    def _of_object(self, cell: object) -> float:
        if not isinstance(cell, _SCALARS):
            return self._code(cell, None)
        if (key := _key_of(cell)) not in self._known:
            self._known[key] = self._code(cell, None)
        return self._known[key]

    def codes(self, column: CellColumn) -> Floats:
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        types: set[type] = {str} if column.read else set(map(type, column.cells))
        if types == {str}:
            return self._of_texts(column)
        if self._are_plain_doubles(types):
            return self._on_grid(np.array(column.cells, float))
        return np.fromiter(map(self._of_object, column.cells), float, len(column.cells))


class BatchReader:
    """For the batches of one table."""

    def __init__(self, compiled: Compiled) -> None:
        self._compiled = compiled
        self._readers: dict[bool, Sequence[_Reader]] = {
            typed: [_Reader(compiled.model, own, typed=typed) for own in compiled.features]
            for typed in (False, True)
        }

    def points(self, batch: RowBatch) -> tuple[Points, Flags]:
        """Of the rows that have nothing unusual, and which those are."""
        usual, columns = np.array(batch.regular), []
        for reader, column in zip(self._readers[batch.typed], batch.columns, strict=True):
            codes = reader.codes(column)
            if column.places is not None:
                codes = codes[column.places]
            is_odd = np.isinf(codes)
            usual &= ~is_odd
            columns.append(np.where(is_odd, 0.0, codes + 0.0))  # Adding 0 takes the sign off -0.
        return self._compiled.points(columns, usual)
