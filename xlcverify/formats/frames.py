"""A model's rows from Python objects: dicts, sequences, arrays, sparse rows, pandas and Polars.

Objects are told apart by their attributes, so none of those libraries is imported.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from xlcverify.formats.columns import Binding, column_names
from xlcverify.formats.row_files import TableOptions, read_rows
from xlcverify.model.categorical import Categorical, label_of
from xlcverify.model.classifier import Model
from xlcverify.model.distribution import UNIFORM, Distribution, marginals
from xlcverify.model.errors import InputError, located
from xlcverify.model.rows import RawRow

_ABSENT = frozenset({"NAType", "NaTType", "MaskedConstant"})


def _is_container(value: object) -> bool:
    return (
        isinstance(value, Iterable)
        and not isinstance(value, str | bytes)
        and getattr(value, "ndim", 1) > 0
    )


def is_one_row(data: Any) -> bool:
    """A dict of values, a pandas Series, or a flat sequence. Anything else is a table."""
    if isinstance(data, str | os.PathLike):
        return False
    if isinstance(data, Mapping):
        return not data or not all(map(_is_container, data.values()))
    if hasattr(data, "shape"):
        return len(data.shape) == 1
    return isinstance(data, Sequence) and len(data) > 0 and not _is_container(data[0])


def _is_narrow(dtype: object) -> bool:
    return str(dtype).lower().startswith("float32")


def _narrowed(cell: object, narrow: bool) -> object:
    """A Python float would print a float32's noise digits, which decimal inputs would then read."""
    return np.float32(cell) if narrow and isinstance(cell, float) else cell


def _dense(row: Any) -> Sequence[object]:
    values = row.toarray().ravel() if hasattr(row, "toarray") else row
    cells = values.tolist() if hasattr(values, "tolist") else list(values)
    return (
        [_narrowed(cell, True) for cell in cells]
        if _is_narrow(getattr(values, "dtype", ""))
        else cells
    )


def named_rows(data: Any) -> Iterator[tuple[Sequence[object] | None, Sequence[object]]]:
    """Each row's column names, if it has any, and its cells."""
    if is_one_row(data):
        data = [data]
    elif isinstance(data, Mapping):
        if len(set(map(len, data.values()))) > 1:
            raise InputError("the columns differ in length; give each the same number of rows")
        names = list(data)
        yield from ((names, cells) for cells in zip(*data.values(), strict=True))
        return
    elif hasattr(data, "columns") and (hasattr(data, "itertuples") or hasattr(data, "iter_rows")):
        names = list(data.columns)
        cells = (
            data.iter_rows()
            if hasattr(data, "iter_rows")
            else data.itertuples(index=False, name=None)
        )
        narrow = [_is_narrow(dtype) for dtype in data.dtypes]
        yield from (
            (names, list(map(_narrowed, row, narrow)) if any(narrow) else row) for row in cells
        )
        return
    elif hasattr(data, "tocsr"):
        matrix = data.tocsr()
        data = (matrix[[index]] for index in range(matrix.shape[0]))
    if not isinstance(data, Iterable):
        raise InputError(
            f"cannot read rows from a {type(data).__name__}; give a dict, an array, a frame or a path"
        )
    for row in data:
        if hasattr(row, "keys"):
            yield list(row.keys()), _dense(row) if hasattr(row, "dtype") else list(row.values())
        elif _is_container(row):
            yield getattr(row, "_fields", None), _dense(row)
        else:
            raise InputError(
                f"a row is a {type(row).__name__}; give each row as a dict or a sequence"
            )


def _positional_names(model: Model, width: int) -> list[str]:
    """Unnamed cells are one per feature, or, with one-hot groups, one per column in feature order."""
    spread = list(model.columns or ()) or [
        name
        for f in model.features
        for name in (f.columns.values() if isinstance(f, Categorical) and f.columns else [f.name])
    ]
    if width not in (len(model.features), len(spread)):
        raise InputError(
            f"it has {width} values and the model has {len(model.features)} features; give one for each"
        )
    return spread if width == len(spread) else list(model.feature_names)


def rows_of(data: Any, model: Model, id_column: str | None = None) -> Iterator[RawRow]:
    if isinstance(data, str | os.PathLike):
        yield from read_rows(data, model, TableOptions(id_column))
        return
    known = set(column_names(model))
    binding: Binding | None = None
    bound_to: object = ()
    for number, (names, values) in enumerate(named_rows(data), 1):
        cells = [None if type(cell).__name__ in _ABSENT else cell for cell in values]
        place, row_id = f"row {number}", None
        try:
            if binding is None or bound_to != (names, len(cells)):
                unnamed = names is None or all(
                    type(n) is int and n == i and str(n) not in known for i, n in enumerate(names)
                )
                header = (
                    _positional_names(model, len(cells))
                    if unnamed
                    else [str(n) for n in names or ()]
                )
                binding, bound_to = Binding(model, header, id_column), (names, len(cells))
            if binding.id_place is not None:
                row_id = label_of(cells[binding.id_place])
            row = RawRow(number, binding.cells(cells), place, row_id)
        except InputError as error:
            if binding is None and hasattr(data, "shape"):  # Every row of a frame would fail alike.
                raise
            row = RawRow(number, (), place, row_id, error=str(error))
        yield row


def distribution_of(
    data: Any, model: Model, options: TableOptions | None = None, role: str = "distribution"
) -> Distribution:
    """The marginals of a table or a file; uniform for None."""
    if data is None:
        return UNIFORM
    with located(f"the {role} table"):
        if isinstance(data, str | os.PathLike):
            return marginals(
                model, read_rows(data, model, options or TableOptions()), Path(data).name
            )
        return marginals(model, rows_of(data, model), "the given rows")
