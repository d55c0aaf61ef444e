"""Rows of cells from Python objects: dicts, sequences, arrays, sparse rows, pandas, Polars and Arrow.

Objects are told apart by their attributes, so none of those libraries is imported. A cell keeps
all that an estimator would see of it, such as the width of a float or which null it is.
"""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from xlcverify.model.category_types import Day
from xlcverify.support.errors import InputError

_NARROW_FLOATS: dict[type[np.floating[Any]], re.Pattern[str]] = {
    np.float32: re.compile(r"(?:sparse\[)?float32.*|float(?:\[pyarrow\])?"),
    np.float16: re.compile(r"(?:sparse\[)?float16.*|halffloat(?:\[pyarrow\])?"),
}
_NUMBER_TYPES = re.compile(
    r"u?int[0-9].*|float.*|double.*|halffloat.*|date.*|duration.*|timestamp.*"
)
_DECLARED = ("categor", "enum", "dictionary")
_PLAIN_TYPES = frozenset({str, int, float, bool, type(None), np.float32, np.float16})


class Unstored:
    """The type of ``UNSTORED``, a cell that a sparse row does not store."""


UNSTORED = Unstored()


class Widened(float):
    """A narrow float from a column that estimators widen before they compute with it.

    It still prints as the narrow float does, which is what it means to a model of decimals.
    """

    text: str

    @classmethod
    def of(cls, narrow: np.floating[Any]) -> "Widened":
        cell = cls(narrow)
        cell.text = str(narrow)
        return cell

    def __str__(self) -> str:
        return self.text


class Form(NamedTuple):
    """How a row is held, where estimators differ on what that means. Columns are given by place."""

    is_array: bool = False
    is_masked: bool = False
    declared_columns: frozenset[int] = frozenset()  # Those that a frame declares to be categories.
    sparse_columns: frozenset[int] = frozenset()
    type_names: tuple[str, ...] = ()  # Each column's, in lower case. An array has one for all.


class GivenRow(NamedTuple):
    """``names`` are the columns' labels, if it has any. It is ``typed`` if it is from a frame or an array."""

    names: Sequence[object] | None
    cells: Sequence[object]
    typed: bool
    is_sparse: bool = False
    form: Form = Form()


def _is_container(value: object) -> bool:
    return (
        isinstance(value, Iterable)
        and not isinstance(value, str | bytes)
        and getattr(value, "ndim", 1) > 0
    )


def _field_names(data: object) -> Sequence[str] | None:
    """The columns of a structured array."""
    return getattr(getattr(data, "dtype", None), "names", None)


def is_one_row(data: Any) -> bool:
    """A dict of values, a pandas Series, or a flat sequence. Anything else is a table."""
    if isinstance(data, str | os.PathLike):
        return False
    if isinstance(data, Mapping) and not hasattr(
        data, "tocsr"
    ):  # One kind of sparse matrix is a dict.
        return not data or not all(map(_is_container, data.values()))
    if hasattr(data, "shape"):
        return len(data.shape) == 1 and not _field_names(data)
    return isinstance(data, Sequence) and len(data) > 0 and not _is_container(data[0])


def plain_cell(cell: Any) -> object:
    """The cell in Python's own type for it, unless that would lose something."""
    if type(cell) in _PLAIN_TYPES:
        return cell
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return math.nan if np.isnat(cell) else _moment_or_duration(cell)
    if isinstance(cell, np.generic):
        return cell.item()
    return math.nan if type(cell).__name__ in ("NaTType", "MaskedConstant") else cell


def _as_day(cell: object) -> object:
    return Day(cell.year, cell.month, cell.day) if type(cell) is date else cell


def _moment_or_duration(cell: Any) -> object:
    """NumPy itself gives a bare integer for anything finer than a microsecond."""
    if not isinstance(cell.item(), int):
        return _as_day(cell.item())
    import pandas as pd

    return pd.Timestamp(cell) if isinstance(cell, np.datetime64) else pd.Timedelta(cell)


def cell_reader(dtype: Any, *, is_numpy: bool = False) -> Callable[[Any], object]:
    """For a column of a frame, whose rows give a float32 as a Python float.

    A null among numbers or times reaches an estimator as NaN, whichever null the frame shows.
    Floats stay narrow only in NumPy's own types, or in a column that ``is_numpy`` once it is loaded.
    """
    values = getattr(getattr(dtype, "categories", None), "dtype", None) or dtype
    name = str(getattr(values, "value_type", values)).lower()
    if not _NUMBER_TYPES.fullmatch(name.removeprefix("sparse[")):
        return plain_cell
    width = next((kind for kind, form in _NARROW_FLOATS.items() if form.fullmatch(name)), None)

    stays_narrow = is_numpy or isinstance(dtype, np.dtype)

    def read(cell: Any) -> object:
        if cell is None or type(cell).__name__ == "NAType":
            cell = math.nan
        if name == "date" or (is_numpy and name.startswith("date")):
            return _as_day(cell)
        if width is None or cell is np.ma.masked:
            return plain_cell(cell)
        return width(cell) if stays_narrow else Widened.of(width(cell))

    return read


def _frame_rows(
    names: Sequence[object], dtypes: Iterable[Any], rows: Iterable[Iterable[object]]
) -> Iterator[GivenRow]:
    dtypes = list(dtypes)
    readers = [cell_reader(dtype) for dtype in dtypes]
    kinds = [str(dtype).lower() for dtype in dtypes]
    form = Form(
        declared_columns=frozenset(i for i, kind in enumerate(kinds) if kind.startswith(_DECLARED)),
        sparse_columns=frozenset(i for i, kind in enumerate(kinds) if kind.startswith("sparse")),
        type_names=tuple(kinds),
    )
    for row in rows:
        cells = [read(cell) for read, cell in zip(readers, row, strict=True)]
        yield GivenRow(names, cells, typed=True, form=form)


def _arrow_rows(table: Any) -> Iterator[tuple[object, ...]]:
    for start in range(0, table.num_rows, 4096):
        columns = table.slice(start, 4096).columns
        yield from zip(*(column.to_pylist() for column in columns), strict=True)


def _array_cells(array: Any) -> list[object]:
    if getattr(array.dtype, "kind", "O") in "iub" or array.dtype == np.float64:
        return list(map(plain_cell, array.tolist()))
    return list(map(cell_reader(array.dtype), array))


def _sparse_row(row: Any) -> GivenRow:
    if row.ndim == 2 and row.shape[0] != 1:
        raise InputError("a row is itself a table; give one sparse matrix, or its rows one by one")
    entries = row.tocoo(copy=True)
    entries.sum_duplicates()
    cells: list[object] = [UNSTORED] * row.shape[-1]
    for place, cell in zip(entries.col.tolist(), _array_cells(entries.data), strict=True):
        cells[place] = cell
    return GivenRow(None, cells, typed=True, is_sparse=True, form=Form(is_array=True))


def _one_row(row: Any) -> GivenRow:
    if hasattr(row, "tocoo"):
        return _sparse_row(row)
    if hasattr(row, "dtype") and _is_container(row):
        names = list(row.keys()) if hasattr(row, "keys") else None
        form = Form(
            is_array=names is None,
            is_masked=isinstance(row, np.ndarray) and np.ma.is_masked(row),
            type_names=(str(row.dtype).lower(),),
        )
        return GivenRow(names, _array_cells(row), typed=True, form=form)
    if hasattr(row, "keys"):
        return GivenRow(list(row.keys()), list(map(plain_cell, row.values())), typed=False)
    if _is_container(row):
        return GivenRow(getattr(row, "_fields", None), list(map(plain_cell, row)), typed=False)
    raise InputError(f"a row is a {type(row).__name__}; give each row as a dict or a sequence")


def _column_rows(columns: Mapping[object, Any]) -> Iterator[GivenRow]:
    if len(set(map(len, columns.values()))) > 1:
        raise InputError("the columns differ in length; give each the same number of rows")
    dtypes = [getattr(column, "dtype", None) for column in columns.values()]
    typed = all(dtype is not None for dtype in dtypes)
    for row in _frame_rows(list(columns), dtypes, zip(*columns.values(), strict=True)):
        yield row._replace(typed=typed)


def given_rows(data: Any) -> Iterator[GivenRow]:
    if is_one_row(data):
        return iter([_one_row(data)])
    if isinstance(data, Mapping) and not hasattr(data, "tocsr"):
        return _column_rows(data)
    if fields := _field_names(data):
        return _column_rows({name: data[name] for name in fields})
    if hasattr(data, "itertuples"):
        return _frame_rows(list(data.columns), data.dtypes, data.itertuples(False, None))
    if hasattr(data, "iter_rows"):
        return _frame_rows(list(data.columns), data.dtypes, data.iter_rows())
    if hasattr(data, "column_names") and hasattr(data, "num_rows") and hasattr(data, "schema"):
        return _frame_rows(data.column_names, data.schema.types, _arrow_rows(data))
    if hasattr(data, "tocsr"):
        matrix = data.tocsr()
        return (_sparse_row(matrix[[index]]) for index in range(matrix.shape[0]))
    if not isinstance(data, Iterable):
        raise InputError(
            f"cannot read rows from a {type(data).__name__}; give a dict, an array, a frame or a path"
        )
    return map(_one_row, np.asarray(data) if isinstance(data, np.matrix) else data)


def named_rows(data: Any) -> Iterator[tuple[Sequence[object] | None, Sequence[object]]]:
    """For a table of plain numbers: each row's labels, and its cells with 0 for the unstored."""
    for row in given_rows(data):
        yield row.names, [0 if cell is UNSTORED else cell for cell in row.cells]
