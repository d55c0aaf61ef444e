"""Traced tables: what a function is given in place of its array, its frame or its series.

Each holds a real one whose entries are cells. So NumPy and pandas themselves do whatever only moves
entries about, views and labels included, and ``each`` does all the computing. What is not listed
here stops the trace, and so does any attempt to turn a cell into a number or a truth value.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.lib.mixins import NDArrayOperatorsMixin

from xlcverify.importers.formulas import cells
from xlcverify.importers.formulas.cells import Cell, NotFollowed, ReadsBatch
from xlcverify.importers.formulas.graph import unknown

METHODS: dict[str, Callable[..., Any]] = {}
"""Those that compute, by name. ``methods`` fills this in, and ``ARRAY_FUNCTIONS`` too."""

ARRAY_FUNCTIONS: dict[str, Callable[..., Any]] = {}

_MOVING_METHODS = frozenset(
    {
        "T", "add_prefix", "add_suffix", "assign", "columns", "copy", "drop", "filter", "flatten", "get",
        "index", "insert", "items", "join", "keys", "name", "ndim", "pipe", "pop", "ravel", "reindex",
        "rename", "reset_index", "reshape", "set_axis", "shape", "size", "squeeze", "take", "to_frame",
        "transpose",
    }
)  # fmt: skip
_MOVING_FUNCTIONS = frozenset(
    {
        "append", "atleast_1d", "atleast_2d", "broadcast_to", "column_stack", "concatenate", "copy",
        "delete", "expand_dims", "flip", "hsplit", "hstack", "insert", "ndim", "ravel", "repeat",
        "reshape", "roll", "shape", "size", "split", "squeeze", "stack", "take", "tile", "transpose",
        "vstack",
    }
)  # fmt: skip
_OF_THE_BATCH = frozenset(
    {
        "argmax", "argmin", "argsort", "average", "bfill", "corr", "count", "cummax", "cummin", "cumprod",
        "cumsum", "describe", "diff", "drop_duplicates", "dropna", "duplicated", "ewm", "expanding",
        "ffill", "groupby", "idxmax", "idxmin", "interpolate", "median", "mode", "nanmax", "nanmean",
        "nanmedian", "nanmin", "nanpercentile", "nanquantile", "nanstd", "nansum", "nanvar", "norm",
        "nunique", "pct_change", "percentile", "ptp", "qcut", "quantile", "rank", "rolling", "shift",
        "sort", "sort_values", "std", "unique", "value_counts", "var",
    }
)  # fmt: skip
_ADDED_IN_PAIRS = 8  # NumPy adds fewer numbers than this one by one.
_LEFT_OUT = Cell(unknown("it picks rows by their values"))


def held(value: Any) -> Any:
    """The value with real tables in place of traced ones. A function in it still gets traced ones."""
    if isinstance(value, Traced):
        return value.held
    if type(value) in (list, tuple):
        return type(value)(map(held, value))
    if type(value) is dict:
        return {key: held(part) for key, part in value.items()}
    if callable(value) and not isinstance(value, type):
        return lambda *given, **named: held(value(*map(traced, given), **named))
    return value


def traced(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return TracedFrame(value)
    if isinstance(value, pd.Series):
        return TracedSeries(value)
    if isinstance(value, Cell) or (isinstance(value, np.ndarray) and value.dtype == object):
        return TracedArray(np.asarray(value, object))
    if type(value) in (list, tuple):
        return type(value)(map(traced, value))
    return map(traced, value) if isinstance(value, Iterator) else value


def is_traced(value: Any) -> bool:
    """Whether it is a traced table, or a list, tuple or dict that has one."""
    if isinstance(value, list | tuple | dict):
        return any(map(is_traced, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Traced)


def moved(function: Callable[..., Any], *given: Any, **named: Any) -> Any:
    """Calls a function that only moves entries about."""
    if named.get("dtype") is not None:
        dtype = named.pop("dtype")
        return moved(function, *given, **named).astype(dtype)
    return traced(function(*held(given), **held(named)))


def entries(value: Any) -> np.ndarray[Any, Any]:
    value = held(value)
    if isinstance(value, pd.DataFrame | pd.Series):
        return np.asarray(value.to_numpy(object))
    if isinstance(value, list | tuple):
        return np.array([entries(part).tolist() for part in value], object)
    return np.asarray(value, object)


def _aligned(value: Any, model: Any) -> np.ndarray[Any, Any]:
    """pandas matches entries by their labels, and a series with a frame's columns."""
    if isinstance(model, pd.DataFrame) and isinstance(value, pd.Series):
        if set(value.index) != set(model.columns):
            raise NotFollowed("it computes with a series whose labels are not the frame's columns")
        return entries(value[model.columns])
    if isinstance(value, pd.DataFrame | pd.Series) and not value.index.equals(model.index):
        raise ReadsBatch
    if isinstance(value, pd.DataFrame) and not value.columns.equals(model.columns):
        if set(value.columns) != set(model.columns):
            raise NotFollowed("it computes with frames that have different columns")
        return entries(value[model.columns])
    return entries(value)


def each(function: Callable[..., Cell], *values: Any) -> Any:
    """The function of each entry, broadcast as NumPy does, and labelled as pandas does."""
    tables = [held(value) for value in values]
    labelled = [table for table in tables if isinstance(table, pd.DataFrame)]
    labelled += [table for table in tables if isinstance(table, pd.Series)]
    model = labelled[0] if labelled else None
    arrays = [_aligned(table, model) for table in tables]
    result = np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), object)
    if isinstance(model, pd.DataFrame):
        return TracedFrame(pd.DataFrame(result, model.index, model.columns, object))
    if isinstance(model, pd.Series):
        return TracedSeries(pd.Series(result, model.index, object, model.name))
    return TracedArray(result)


def reduced(name: str, ufunc: str, table: Any, axis: Any = None, keepdims: bool = False) -> Any:
    """Along each row. ``name`` is the user's word for it."""
    if table.ndim != 2 or axis not in (1, -1, "columns"):
        raise ReadsBatch(name)
    columns = [TracedArray(column) for column in entries(table).T]
    if ufunc == "add":
        columns = [column.astype(float) for column in columns]
    if isinstance(table, TracedFrame) and name in ("sum", "prod"):
        columns = [each(cells.skipping_gaps, column, int(name == "prod")) for column in columns]
    if isinstance(table, TracedFrame) and name in ("mean", "max", "min", "amax", "amin"):
        columns = [each(cells.skipped_if_missing, column) for column in columns]
    total = reduce(partial(each, partial(cells.applied, ufunc)), columns)
    if ufunc == "add" and len(columns) >= _ADDED_IN_PAIRS:
        total = each(cells.reordered, total)
    if isinstance(table, TracedFrame):
        return TracedSeries(pd.Series(total.held, table.held.index, object))
    return total[:, None] if keepdims else total


def _unlisted(name: str) -> Callable[..., NoReturn]:
    def stop(*_: Any, **named: Any) -> NoReturn:
        if name in _OF_THE_BATCH and named.get("axis") not in (1, -1, "columns"):
            raise ReadsBatch(name)
        raise NotFollowed(f"it uses {name}")

    return stop


class _Indexer:
    """Indexing, by brackets or through ``loc`` and ``iloc``. A mask becomes a choice in each entry."""

    def __init__(self, target: Any) -> None:
        self._target = target

    def _unmasked(self, key: Any) -> tuple[Any, Any]:
        """The mask, and the key that takes every row."""
        mask, *rest = key if isinstance(key, tuple) else (key,)
        if not isinstance(mask, Traced) or is_traced(rest):
            raise NotFollowed("it indexes by a value of the table")
        if not all(cells.cell_of(entry).is_truth for entry in entries(mask).flat):
            raise NotFollowed("it indexes by a value of the table")
        whole = (slice(None), *rest) if rest else slice(None)
        if mask.ndim < np.ndim(self._target[whole]):
            mask = TracedArray(entries(mask)[:, None])
        return mask, whole

    def __getitem__(self, key: Any) -> Any:
        if not is_traced(key):
            return traced(self._target[held(key)])
        mask, whole = self._unmasked(key)
        return each(cells.chosen, mask, self._target[whole], _LEFT_OUT)

    def __setitem__(self, key: Any, value: Any) -> None:
        if is_traced(key):
            mask, key = self._unmasked(key)
            value = TracedArray(entries(each(cells.chosen, mask, value, self._target[key])))
        is_one_entry = isinstance(value, Traced) and not value.ndim
        self._target[key] = value.held.item() if is_one_entry else held(value)


class Traced(NDArrayOperatorsMixin):
    __pandas_priority__ = 5000  # So that a real series leaves arithmetic with this to this.

    held: Any

    def __init__(self, table: Any) -> None:
        object.__setattr__(self, "held", table)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *values: Any, **named: Any) -> Any:
        name = ufunc.__name__
        if method == "reduce" and len(values) == 1:
            return reduced(
                name, name, values[0], named.get("axis", 0), named.get("keepdims", False)
            )
        if name == "matmul":
            return ARRAY_FUNCTIONS["dot"](*values)
        if method != "__call__" or ufunc.nout != 1 or ufunc.signature:
            raise NotFollowed(f"it uses {name}.{method}")
        result = each(partial(cells.applied, name), *values)
        if named.get("dtype") is not None:
            result = result.astype(named["dtype"])
        (out,) = named.get("out", (None,))
        if "where" in named:
            result = each(cells.chosen, named["where"], result, _LEFT_OUT if out is None else out)
        return result if out is None else overwritten(out, result)

    def __array_function__(self, function: Any, _: Any, given: Any, named: Any) -> Any:
        name = function.__name__
        if name in _MOVING_FUNCTIONS:
            return moved(function, *map(_as_arrays, given), **named)
        return ARRAY_FUNCTIONS.get(name, _unlisted(name))(*given, **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ("loc", "iloc"):
            return _Indexer(getattr(self.held, name))
        if name in ("values", "A"):
            return TracedArray(entries(self))
        is_sparse_method = name in SPARSE_METHODS and isinstance(self, TracedArray)
        if not hasattr(type(self.held), name) and not is_sparse_method:
            is_column = isinstance(self, TracedFrame) and name in self.held.columns
            return self[name] if is_column else getattr(self.held, name)
        if name == "str":
            return _TextMethods(self)
        if name in METHODS:
            return partial(METHODS[name], self)
        if name in _MOVING_METHODS:
            found = getattr(self.held, name)
            return partial(moved, found) if callable(found) else traced(found)
        stop = _unlisted(name)
        return stop if callable(getattr(type(self.held), name)) else stop()

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.held, name, held(value))

    def __getitem__(self, key: Any) -> Any:
        return _Indexer(self.held)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        _Indexer(self.held)[key] = value

    def __delitem__(self, key: Any) -> None:
        del self.held[key]

    def __len__(self) -> int:
        return len(self.held)

    def __iter__(self) -> Iterator[Any]:
        return map(traced, self.held)

    def __contains__(self, label: object) -> bool:
        return label in self.held if isinstance(self, TracedFrame) else bool(self)

    def __bool__(self) -> NoReturn:
        raise NotFollowed("it branches on a value in Python, where np.where would be followed")

    def __float__(self) -> NoReturn:
        raise NotFollowed("it turns a value into a Python number")

    __int__ = __index__ = __hash__ = __float__

    def __round__(self, _: int | None = None) -> Any:
        return each(partial(cells.without_formula, "round"), self)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise NotFollowed("it hands the table to code that takes only real arrays")


class TracedArray(Traced):
    """It also stands for a sparse matrix, and with no dimensions for one number."""


class TracedSeries(Traced):
    pass


class TracedFrame(Traced):
    pass


SPARSE_METHODS = frozenset(
    {"toarray", "todense", "tocsr", "tocsc", "log1p", "expm1", "sqrt", "power", "multiply"}
)


class _TextMethods:
    """A series' ``str``. Nearly all of its methods work on each text alone."""

    def __init__(self, series: Traced) -> None:
        self._series = series

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def of_text(entry: Cell) -> Cell:
            return cells.as_text(cells.without_formula(f"str.{name}", entry))

        def method(*given: Any, **named: Any) -> Any:
            if name in ("cat", "get_dummies") or named.get("expand") or is_traced([given, named]):
                raise NotFollowed(f"it uses str.{name}")
            return each(of_text, self._series)

        return method


def _as_arrays(value: Any) -> Any:
    """NumPy's own functions drop the labels."""
    if isinstance(value, list | tuple):
        return type(value)(map(_as_arrays, value))
    return TracedArray(entries(value)) if isinstance(value, Traced) else value


def overwritten(table: Any, result: Traced) -> Any:
    """For an operation in place, which other views of the table must see."""
    if not isinstance(table, Traced):
        return result
    if isinstance(table, TracedArray):
        table.held[...] = entries(result)
    else:
        table.held.iloc[:] = entries(result)
    return table


def by_column(table: Traced, value: Any, default: Any) -> Any:
    """An argument that pandas takes for each column by its name."""
    if isinstance(table, TracedFrame) and isinstance(value, Mapping | pd.Series):
        return np.array([value.get(label, default) for label in table.held.columns], object)
    return value
