"""The user's rows, as points of a question's domain."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.case_splits import Variable
from xlcverify.engine.properties.boxes import Point
from xlcverify.engine.properties.cells import Column
from xlcverify.engine.properties.sides import Side
from xlcverify.engine.properties.space import Space
from xlcverify.model.classifier import Model, Value
from xlcverify.model.numeric import ZERO, Numeric
from xlcverify.model.rows import RawRow, read_row
from xlcverify.model.text.words import counted_terms
from xlcverify.support.errors import InputError

Data = Mapping[Model, Sequence[RawRow]]
"""One table, as each model's reader gives it."""


class DataRow(NamedTuple):
    """It has a ``point`` if the property is about it. ``is_outside`` if a model's own domain lacks it."""

    number: int
    cells: Mapping[str, str | None]
    point: Point | None
    is_outside: bool = False
    error: str | None = None


def _raw_value(column: Column, readings: Mapping[Side, Mapping[str, Value]]) -> Value:
    """The reading of the model that keeps most of the cell."""
    values = {
        side: own.get(column.name, ZERO)  # A term that a document lacks occurs 0 times.
        for side, own in readings.items()
        if column.name in side.features
    }
    for side, value in values.items():
        feature = side.features[column.name]
        if column.grid is None:
            if value in column.listed:
                return value
        elif isinstance(feature, Numeric) and feature.grid.inputs == column.grid.inputs:
            return value
    return next(value for value in values.values() if not isinstance(value, Fraction))


def _data_row(space: Space, raws: Sequence[RawRow]) -> DataRow:
    readings: dict[Side, dict[str, Value]] = {}
    cells: dict[str, str | None] = {}
    for side, raw in zip(space.sides, raws, strict=True):
        try:
            row = read_row(side.stored, raw)
        except InputError as error:
            return DataRow(raw.number, {}, None, error=str(error))
        readings[side] = dict(zip(side.stored.feature_names, row.values, strict=True))
        cells |= dict(zip(side.stored.feature_names, row.cells(), strict=True))
        if side.stored.has_text:
            terms = counted_terms(side.stored, row.values)
            readings[side] |= {counted.name: Fraction(counted.times) for counted in terms}
    number, values = raws[0].number, {}
    for name, column in space.columns.items():
        value = _raw_value(column, readings)
        if (cell := column.holding(value)) is None:
            users = (side for side in space.sides if name in side.features)
            is_unlisted = (
                isinstance(value, str) and value not in column.listed and not column.unlisted
            )
            is_outside = is_unlisted or not all(side.takes(name, value) for side in users)
            return DataRow(number, cells, None, is_outside)
        values[Variable(name)] = cell
    if space.fault_at(values, 0):
        return DataRow(number, cells, None, is_outside=True)
    return DataRow(number, cells, values)


def data_rows(space: Space, data: Data) -> Iterator[DataRow]:
    tables = (data[side.stored] for side in space.sides)
    return (_data_row(space, raws) for raws in zip(*tables, strict=True))
