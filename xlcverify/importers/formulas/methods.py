"""The methods of arrays and frames, and the functions of NumPy, that compute with traced tables."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from xlcverify.importers.formulas import cells, functions, graph
from xlcverify.importers.formulas.cells import Cell, NotFollowed, ReadsBatch
from xlcverify.importers.formulas.tables import (
    ARRAY_FUNCTIONS,
    METHODS,
    Traced,
    TracedArray,
    TracedFrame,
    TracedSeries,
    by_column,
    each,
    entries,
    held,
    is_traced,
    overwritten,
    reduced,
    traced,
)

_NOTHING: Any = object()


def _ufunc(name: str, *values: Any) -> Any:
    return each(partial(cells.applied, name), *values)


def _finished(table: Traced, result: Traced, inplace: bool) -> Traced | None:
    if not inplace:
        return result
    overwritten(table, result)
    return None


def _fixed(name: str, values: Any) -> list[Any]:
    """Edges or keys, which must not come from the table."""
    if is_traced(values):
        raise ReadsBatch(name)
    return list(values)


def as_array(value: Any, dtype: Any = None, copy: Any = None, **_: Any) -> Any:
    array = entries(value)
    result = TracedArray(array.copy() if copy else array)
    return result if dtype is None else _astype(result, dtype)


def _astype(table: Traced, dtype: Any, **_: Any) -> Any:
    return each(cells.converted, table, by_column(table, dtype, object))


def _clip(table: Any, *ends: Any, inplace: bool = False, **named: Any) -> Any:
    """pandas takes a bound of NaN for none."""
    lower, upper = (*ends, None, None)[:2]
    out, _ = named.pop("out", None), named.pop("axis", None)
    for key, value in named.items():
        if key in ("lower", "min", "a_min"):
            lower = value
        elif key in ("upper", "max", "a_max"):
            upper = value
        else:
            raise NotFollowed(f"it gives clip the argument {key}")

    def bounded(name: str, value: object, end: object) -> Cell:
        is_none = cells.cell_of(end).node is graph.NAN
        return cells.cell_of(value) if is_none else cells.applied(name, value, end)

    result = each(partial(bounded, "maximum"), table, by_column(table, lower, None))
    result = each(partial(bounded, "minimum"), result, by_column(table, upper, None))
    return _finished(table, result, inplace) if out is None else overwritten(out, result)


def _where(table: Traced, cond: Any, other: Any = math.nan, *, inplace: bool = False) -> Any:
    condition, other = (part(table) if callable(part) else part for part in (cond, other))
    result = each(lambda own, test, other: cells.chosen(test, own, other), table, condition, other)
    return _finished(table, result, inplace)


def _mask(table: Traced, cond: Any, other: Any = math.nan, *, inplace: bool = False) -> Any:
    condition = cond(table) if callable(cond) else cond
    return _where(table, _ufunc("logical_not", condition), other, inplace=inplace)


def _fillna(table: Traced, value: Any, *, inplace: bool = False) -> Any:
    def filled(entry: object, filler: object) -> Cell:
        return cells.cell_of(entry) if filler is _NOTHING else cells.filled(entry, filler)

    return _finished(table, each(filled, table, by_column(table, value, _NOTHING)), inplace)


def _matches(entry: object, key: object) -> Cell:
    if cells.cell_of(key).node is graph.NAN:
        return cells.applied("isnan", entry)
    return cells.applied("equal", entry, key)


def _looked_up(pairs: Sequence[tuple[Any, Any]], entry: object, default: object) -> Cell:
    result = cells.cell_of(default)
    for key, value in pairs:
        result = cells.chosen(_matches(entry, key), value, result)
    return result


def _replace(
    table: Traced, to_replace: Any, value: Any = _NOTHING, *, inplace: bool = False
) -> Any:
    if isinstance(to_replace, Mapping):
        if isinstance(table, TracedFrame) and set(to_replace) & set(table.held.columns):
            raise NotFollowed("it uses replace with a mapping by column")
        pairs = list(to_replace.items())
    else:
        keys = _fixed("replace", to_replace) if np.ndim(to_replace) else [to_replace]
        values = _fixed("replace", value) if np.ndim(value) else [value] * len(keys)
        pairs = list(zip(keys, values, strict=True))
    return _finished(table, each(lambda entry: _looked_up(pairs, entry, entry), table), inplace)


def _isin(table: Any, values: Any) -> Any:
    if isinstance(values, Mapping | pd.Series) and isinstance(table, TracedFrame):
        raise NotFollowed("it uses isin with a mapping by column")
    pairs = [(key, True) for key in _fixed("isin", values)]
    return each(lambda entry: _looked_up(pairs, entry, False), table)


def _between(table: Traced, left: Any, right: Any, inclusive: str = "both") -> Any:
    above = table >= left if inclusive in ("both", "left") else table > left
    below = table <= right if inclusive in ("both", "right") else table < right
    return above & below


def _map(table: Traced, function: Any, **named: Any) -> Any:
    if callable(function):
        return each(lambda entry: entries(function(traced(entry), **named)).item(), table)
    if type(function) not in (dict, pd.Series):
        raise NotFollowed(f"it maps through a {type(function).__name__}")
    return each(lambda entry: _looked_up(list(function.items()), entry, math.nan), table)


def _apply(table: Traced, func: Any, axis: Any = 0, args: Any = (), **named: Any) -> Any:
    function = getattr(np, func) if isinstance(func, str) else func

    def of_part(part: Any) -> Any:
        result = held(function(part, *args, **named))
        return result.item() if isinstance(result, np.ndarray) and not result.ndim else result

    if isinstance(table, TracedSeries):
        return _map(table, of_part)
    return traced(table.held.apply(lambda part: of_part(traced(part)), axis=axis))


def _operator(name: str, table: Traced, other: Any, axis: Any = None, *, swap: bool = False) -> Any:
    if isinstance(table, TracedFrame) and axis in (0, "index") and np.ndim(other) == 1:
        other = TracedArray(entries(other)[:, None])
    return _ufunc(name, other, table) if swap else _ufunc(name, table, other)


def _reduction(name: str, ufunc: str, table: Any, axis: Any = None, keepdims: bool = False) -> Any:
    total = reduced(name, ufunc, table, axis, keepdims)
    return total / table.shape[1] if name == "mean" else total


def _select_dtypes(table: Traced, include: Any = None, exclude: Any = None) -> Any:
    types = [cells.cell_of(entry).dtype for entry in entries(table)[0]]
    if any(dtype is None for dtype in types):
        raise NotFollowed("it uses select_dtypes on columns whose types are not known")
    empty = pd.DataFrame({place: pd.Series(dtype=dtype) for place, dtype in enumerate(types)})
    return table.iloc[:, list(empty.select_dtypes(include, exclude).columns)]


def _rounded(table: Any, *_: Any, **__: Any) -> Any:
    return each(partial(cells.without_formula, "round"), table)


def _dot(table: Any, weights: Any) -> Any:
    if is_traced(weights) or np.ndim(table) != 2:
        raise NotFollowed("it multiplies by the table as a matrix")
    weights = np.asarray(weights, float)
    if weights.ndim == 2:
        return np.column_stack([_dot(table, column) for column in weights.T])
    columns = zip(entries(table).T, weights, strict=True)
    terms = [TracedArray(column) * weight for column, weight in columns if weight]
    return each(cells.reordered, reduce(np.add, terms))


def _nan_to_num(
    table: Any, copy: bool = True, nan: float = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    largest = sys.float_info.max
    pairs = [
        (math.inf, largest if posinf is None else posinf),
        (-math.inf, -largest if neginf is None else neginf),
    ]
    result = each(lambda entry: cells.filled(_looked_up(pairs, entry, entry), nan), as_array(table))
    return result if copy else overwritten(table, result)


def _choose(conditions: Sequence[Any], choices: Sequence[Any], default: Any = 0) -> Any:
    result = default
    for condition, choice in reversed(list(zip(conditions, choices, strict=True))):
        result = _array_where(condition, choice, result)
    return result


def _array_where(condition: Any, yes: Any, no: Any) -> Any:
    return each(cells.chosen, *map(as_array, (condition, yes, no)))


def _by_edges(
    table: Any, edges: Sequence[float], values: Sequence[Any], right: bool, if_nan: Any
) -> Any:
    """``values`` has one more than there are edges. With ``right`` a bin includes its upper edge."""
    if any(np.diff(edges) <= 0):
        raise NotFollowed("it bins by edges that do not ascend")
    nodes = [cells.cell_of(value).node for value in values]
    branches = [nodes[0]]
    for before, after in zip(nodes, nodes[1:], strict=False):  # noqa: RUF007
        branches += [before if right else after, after]
    nan = cells.cell_of(if_nan).node
    return each(
        partial(cells.combined, lambda x: graph.select(x, edges, branches, if_nan=nan)), table
    )


def _digitize(table: Any, bins: Any, right: bool = False) -> Any:
    edges = _fixed("digitize", bins)
    return _by_edges(as_array(table), edges, range(len(edges) + 1), right, len(edges))


def cut(
    table: Any, bins: Any, right: bool = True, labels: Any = None, include_lowest: bool = False
) -> Any:
    """As ``pd.cut``. With a count for its bins, it takes the edges from the batch."""
    if not np.ndim(bins):
        raise ReadsBatch("cut")
    edges = [float(edge) for edge in _fixed("cut", bins)]
    if labels is None:
        labels = [f"bin {place}" for place in range(len(edges) - 1)]
    inner = list(range(len(edges) - 1) if labels is False else labels)
    result = _by_edges(table, edges, [math.nan, *inner, math.nan], right, math.nan)
    if include_lowest:
        return each(cells.chosen, table == edges[0], inner[0], result)
    return result


def _interp(table: Any, xp: Any, fp: Any) -> Any:
    knots, heights = ([float(v) for v in _fixed("interp", values)] for values in (xp, fp))
    if any(np.diff(knots) <= 0):
        raise NotFollowed("it interpolates between points that do not ascend")
    line = partial(functions.interpolated, knots=knots, heights=heights)
    return each(partial(cells.combined, line), as_array(table))


def _polyval(coefficients: Any, table: Any) -> Any:
    total = 0
    for coefficient in _fixed("polyval", coefficients):
        total = total * as_array(table) + coefficient
    return total


def full_like(table: Any, fill_value: Any, dtype: Any = None) -> Any:
    if dtype is not None and np.dtype(dtype) != np.float64:
        raise NotFollowed(f"it fills an array of {np.dtype(dtype)}")
    return TracedArray(np.full(np.shape(table), fill_value, object))


def _filled_with(value: float) -> Callable[..., Any]:
    return lambda table, dtype=None: full_like(table, value, dtype)


_OPERATORS = {
    "add": "add", "sub": "subtract", "subtract": "subtract", "mul": "multiply", "multiply": "multiply",
    "div": "divide", "divide": "divide", "truediv": "divide", "pow": "power", "power": "power",
    "mod": "remainder", "floordiv": "floor_divide", "lt": "less", "le": "less_equal", "eq": "equal",
    "ne": "not_equal", "ge": "greater_equal", "gt": "greater",
}  # fmt: skip
_REDUCTIONS = {
    "sum": "add", "mean": "add", "prod": "multiply", "max": "maximum", "amax": "maximum",
    "min": "minimum", "amin": "minimum", "any": "logical_or", "all": "logical_and",
}  # fmt: skip
_SHARED: dict[str, Callable[..., Any]] = {
    **{name: partial(_reduction, name, ufunc) for name, ufunc in _REDUCTIONS.items()},
    "astype": _astype,
    "clip": _clip,
    "dot": _dot,
    "round": _rounded,
}

METHODS.update(
    _SHARED,
    **{name: partial(_operator, ufunc) for name, ufunc in _OPERATORS.items()},
    **{f"r{name}": partial(_operator, ufunc, swap=True) for name, ufunc in _OPERATORS.items()},
    **dict.fromkeys(("to_numpy", "toarray", "todense", "tocsr", "tocsc"), as_array),
    **{name: partial(_ufunc, name) for name in ("log1p", "expm1", "sqrt")},
    **dict.fromkeys(("isna", "isnull"), partial(_ufunc, "isnan")),
    **dict.fromkeys(("notna", "notnull"), lambda table: ~_ufunc("isnan", table)),
    abs=partial(_ufunc, "absolute"),
    apply=_apply,
    between=_between,
    fillna=_fillna,
    isin=_isin,
    map=_map,
    applymap=_map,
    mask=_mask,
    replace=_replace,
    select_dtypes=_select_dtypes,
    transform=_apply,
    where=_where,
)
ARRAY_FUNCTIONS.update(
    _SHARED,
    around=_rounded,
    digitize=_digitize,
    empty_like=_filled_with(math.nan),
    full_like=full_like,
    interp=_interp,
    isin=lambda table, values: _isin(as_array(table), values),
    nan_to_num=_nan_to_num,
    ones_like=_filled_with(1.0),
    polyval=_polyval,
    select=_choose,
    where=_array_where,
    zeros_like=_filled_with(0.0),
)
