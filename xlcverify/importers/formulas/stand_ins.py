"""A copy of a user's function, in which the names of NumPy and pandas lead to stand-ins.

NumPy lets a traced table answer most of its functions, but not ``np.asarray``, ``np.c_`` or
``np.zeros``, and pandas has no such way at all. The libraries and the user's own function are left
as they are: only the copy, and the copies of the helpers that it calls, see the stand-ins.
"""

import builtins
import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import validation

from xlcverify.importers.formulas import methods
from xlcverify.importers.formulas.cells import NotFollowed, ReadsBatch
from xlcverify.importers.formulas.tables import (
    METHODS,
    TracedArray,
    TracedFrame,
    TracedSeries,
    is_traced,
    moved,
)

_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn", "statsmodels", "patsy", "formulaic")


def _when_traced(real: Callable[..., Any], own: Callable[..., Any]) -> Callable[..., Any]:
    def either(*given: Any, **named: Any) -> Any:
        return (own if is_traced([given, named]) else real)(*given, **named)

    return either


def _kind(real: type, own: type) -> type:
    """A class that makes traced tables of traced ones, and takes them for its instances."""

    class StandIn(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, real | own)

        def __call__(cls, *given: Any, **named: Any) -> Any:
            return (
                moved(real, *given, **named) if is_traced([given, named]) else _empty(given, named)
            )

        def __getattr__(cls, name: str) -> Any:
            method = getattr(real, name)
            return _when_traced(method, lambda table, *a, **k: getattr(table, name)(*a, **k))

    def _empty(given: Any, named: Any) -> Any:
        """A frame without columns is there to be filled."""
        table = real(*given, **named)
        return TracedFrame(table) if real is pd.DataFrame and table.empty else table

    return StandIn(real.__name__, (), {})


class _ColumnJoiner:
    def __getitem__(self, parts: Any) -> Any:
        if not is_traced(parts):
            return np.c_[parts]
        return np.column_stack(parts if isinstance(parts, tuple) else [parts])


def _blank(real: Callable[..., Any], value: float) -> Callable[..., Any]:
    """An array of floats may be there to be filled."""

    def make(shape: Any, *given: Any, **named: Any) -> Any:
        array = real(shape, *given, **named)
        return methods.full_like(array, value) if array.dtype == np.float64 else array

    return make


def _vectorized(function: Callable[..., Any], **_: Any) -> Callable[..., Any]:
    return lambda table: METHODS["map"](methods.as_array(table), function)


def _to_numeric(table: Any, errors: str = "raise") -> Any:
    if errors != "raise":
        raise NotFollowed("it uses to_numeric to drop what is no number")
    return table


def _dummies(*_: Any, **__: Any) -> None:
    """They depend on the batch, unless what follows puts them into fixed columns."""
    raise NotFollowed("it uses get_dummies")


def _checked_array(table: Any, *_: Any, **__: Any) -> Any:
    return methods.as_array(table).astype(float)


def _of_the_batch(name: str, *_: Any, **__: Any) -> None:
    raise ReadsBatch(name)


_FOR_TRACED: dict[Any, Callable[..., Any]] = {
    np.array: partial(methods.as_array, copy=True),
    np.asarray: methods.as_array,
    np.asanyarray: methods.as_array,
    np.ascontiguousarray: methods.as_array,
    pd.concat: partial(moved, pd.concat),
    pd.cut: methods.cut,
    pd.get_dummies: _dummies,
    pd.isna: np.isnan,
    pd.notna: lambda table: ~np.isnan(table),
    pd.qcut: partial(_of_the_batch, "qcut"),
    pd.to_numeric: _to_numeric,
    validation.check_array: _checked_array,
    validation.validate_data: lambda _, X, *given, **named: _checked_array(X),
    math.exp: np.exp,
    math.log: lambda x, *base: np.log(x) / math.log(*base) if base else np.log(x),
    math.log10: np.log10,
    math.log1p: np.log1p,
    math.sqrt: np.sqrt,
}
_STAND_INS: dict[int, Any] = {
    **{id(real): _when_traced(real, own) for real, own in _FOR_TRACED.items()},
    id(np.c_): _ColumnJoiner(),
    id(np.empty): _blank(np.empty, math.nan),
    id(np.ndarray): _kind(np.ndarray, TracedArray),
    id(np.ones): _blank(np.ones, 1.0),
    id(np.vectorize): _vectorized,
    id(np.zeros): _blank(np.zeros, 0.0),
    id(pd.DataFrame): _kind(pd.DataFrame, TracedFrame),
    id(pd.Series): _kind(pd.Series, TracedSeries),
}


class _Module:
    def __init__(self, module: ModuleType, copier: "Copier") -> None:
        self._module, self._copier = module, copier

    def __getattr__(self, name: str) -> Any:
        return self._copier.stand_in(getattr(self._module, name))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


class Copier:
    """Remembers its copies, since functions may call each other in a ring."""

    def __init__(self) -> None:
        self._copies: dict[FunctionType, FunctionType] = {}

    def stand_in(self, value: Any) -> Any:
        if id(value) in _STAND_INS:
            return _STAND_INS[id(value)]
        if isinstance(value, ModuleType):
            return _Module(value, self)
        if isinstance(value, partial):
            return partial(self.stand_in(value.func), *value.args, **value.keywords)
        if (
            isinstance(value, FunctionType)
            and str(value.__module__).split(".")[0] not in _LIBRARIES
        ):
            return self._copies.get(value) or self._copy(value)
        return value

    def _import(self, *given: Any, **named: Any) -> Any:
        return self.stand_in(__import__(*given, **named))

    def scope(self, code: CodeType, names: Mapping[str, Any]) -> dict[str, Any]:
        """Global names for this code."""
        scope = {name: self.stand_in(names[name]) for name in _names_in(code) if name in names}
        return scope | {"__builtins__": vars(builtins) | {"__import__": self._import}}

    def _copy(self, function: FunctionType) -> FunctionType:
        code, closure = function.__code__, function.__closure__ or ()
        scope = {"__builtins__": vars(builtins) | {"__import__": self._import}}
        cells = tuple(CellType() for _ in closure)
        copy = FunctionType(code, scope, function.__name__, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        self._copies[function] = copy
        scope |= self.scope(code, function.__globals__)
        for own, original in zip(cells, closure, strict=True):
            own.cell_contents = self.stand_in(original.cell_contents)
        return copy
