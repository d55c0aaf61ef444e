"""A cell of a traced table: its graph, and the one row and column that it was computed from.

Every computation on traced tables comes down to ``combined``. So a function that reads two columns or
two rows is found out by what it does, whatever values would have shown it.
"""

import numbers
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from xlcverify.importers.formulas import functions
from xlcverify.importers.formulas.graph import (
    ONE,
    ZERO,
    Node,
    is_text,
    level,
    nodes_of,
    number,
    operation,
)


class Halt(BaseException):
    """Ends a trace. It is no ``Exception``, so that the traced code's own handlers let it pass."""


class NotFollowed(Halt):
    """The function did something that a traced table cannot do. The argument says what."""


class ReadsBatch(Halt):
    """The function reads other rows. The argument names the operation, if there is one."""


class MixesColumns(Halt):
    """The arguments are the two columns' indexes."""


@dataclass(frozen=True, eq=False)
class Cell:
    """A constant has no ``source`` column and no ``row``. ``inputs`` are the places that it read.

    ``texts`` is None unless it takes its column for text. Then it has the texts that it looks for.

    It ``keeps_type`` if it is an integer wherever its column is. ``wrapping`` are the sums and products
    of that kind that went into it, which wrap around when they pass the type's range.
    ``dtype`` is known only for a cell of a real frame that nothing was done to.
    ``skipped`` are the parts that pandas leaves out where they are missing, which the node does not.
    """

    node: Node
    source: int | None = None
    row: int | None = None
    inputs: frozenset[int] = frozenset()
    is_truth: bool = False
    texts: tuple[str, ...] | None = None
    keeps_type: bool = False
    wrapping: frozenset[Node] = frozenset()
    dtype: object = None
    skipped: frozenset[Node] = frozenset()


def cell_of(value: object) -> Cell:
    if isinstance(value, Cell):
        return value
    if isinstance(value, bool | np.bool_):
        return Cell(number(bool(value)), is_truth=True)
    if isinstance(value, numbers.Real):
        return Cell(number(float(value)), keeps_type=isinstance(value, numbers.Integral))
    if isinstance(value, str):
        return Cell(level(value))
    if value is None or type(value).__name__ == "NAType":
        return Cell(number(np.nan))
    raise NotFollowed(f"it computes with a {type(value).__name__}")


def combined(function: Callable[..., Node], *values: object, is_truth: bool = False) -> Cell:
    cells = [cell_of(value) for value in values]
    sources = sorted({cell.source for cell in cells if cell.source is not None})
    rows = {cell.row for cell in cells if cell.row is not None}
    if len(rows) > 1:
        raise ReadsBatch
    if len(sources) > 1:
        raise MixesColumns(*sources[:2])
    texts = [cell.texts for cell in cells if cell.texts is not None]
    return Cell(
        function(*(cell.node for cell in cells)),
        sources[0] if sources else None,
        rows.pop() if rows else None,
        frozenset().union(*(cell.inputs for cell in cells)),
        is_truth,
        tuple(dict.fromkeys(text for own in texts for text in own)) if texts else None,
        wrapping=frozenset().union(*(cell.wrapping for cell in cells)),
        skipped=frozenset().union(*(cell.skipped for cell in cells)),
    )


def as_text(value: object, *looked_for: str) -> Cell:
    cell = cell_of(value)
    return replace(cell, texts=(*(cell.texts or ()), *looked_for))


def chosen(condition: object, yes: object, no: object) -> Cell:
    is_truth = cell_of(yes).is_truth and cell_of(no).is_truth
    cell = combined(functions.where, condition, yes, no, is_truth=is_truth)
    return replace(cell, keeps_type=cell_of(yes).keeps_type and cell_of(no).keeps_type)


def filled(value: object, filler: object) -> Cell:
    cell = combined(functions.filled, value, filler)
    return as_text(cell) if isinstance(filler, str) else cell


_ON_TRUTH_VALUES = {
    "add": "logical_or",
    "multiply": "logical_and",
    "maximum": "logical_or",
    "minimum": "logical_and",
    "bitwise_and": "logical_and",
    "bitwise_or": "logical_or",
    "bitwise_xor": "logical_xor",
    "invert": "logical_not",
}


_KEEPING_TYPE = frozenset(
    {"absolute", "add", "maximum", "minimum", "multiply", "negative", "power", "square", "subtract"}
)


def _compared_with_text(value: object, text: str, *, is_equal: bool) -> Cell:
    def compare(node: Node) -> Node:
        return is_text(node, text) if is_equal else functions.where(is_text(node, text), ZERO, ONE)

    return combined(compare, value, is_truth=True)


def _is_over_leaves(value: object) -> bool:
    return any(node.operator == "leaf" for node in nodes_of(cell_of(value).node))


def reordered(total: object) -> Cell:
    """Marks a sum of several columns that the library may add in any order."""
    if not _is_over_leaves(total):
        return cell_of(total)
    return combined(lambda node: operation("reordered", node), total)


def skipping_gaps(value: object, neutral: float) -> Cell:
    """As pandas takes a missing value in a sum or a product of several columns."""
    if not _is_over_leaves(value):
        return cell_of(value)
    return replace(filled(value, neutral), keeps_type=cell_of(value).keeps_type)


def skipped_if_missing(value: object) -> Cell:
    """Marks an operand of pandas' mean, maximum or minimum of several columns."""
    cell = cell_of(value)
    return replace(cell, skipped=cell.skipped | {cell.node}) if _is_over_leaves(cell) else cell


def applied(name: str, *values: object) -> Cell:
    """The ufunc of this name. One without a formula still works on each number alone."""
    if name in _ON_TRUTH_VALUES and all(cell_of(value).is_truth for value in values):
        name = _ON_TRUTH_VALUES[name]
    if name in functions.TESTS:
        texts = [value for value in values if isinstance(value, str)]
        if name in ("equal", "not_equal") and texts and cell_of(values[0]).node.operator == "leaf":
            return _compared_with_text(values[0], texts[0], is_equal=name == "equal")
        cell = combined(functions.TESTS[name], *values, is_truth=True)
        return as_text(cell, *texts) if texts else cell
    if name not in functions.FUNCTIONS:
        return without_formula(name, *values)
    cell = combined(functions.FUNCTIONS[name], *values)
    if name not in _KEEPING_TYPE or not all(cell_of(value).keeps_type for value in values):
        return cell
    return replace(cell, keeps_type=True, wrapping=cell.wrapping | {cell.node})


def without_formula(name: str, *values: object) -> Cell:
    return combined(lambda *nodes: functions.opaque(name, *nodes), *values)


def converted(value: object, dtype: object) -> Cell:
    """As ``astype``, for NumPy's types and for those of pandas."""
    from pandas.api.types import pandas_dtype

    cell, kind = cell_of(value), pandas_dtype(dtype)
    if kind == np.dtype(object) or kind.name == "category":
        return replace(cell, dtype=None)
    if kind.kind == "b":
        return combined(functions.truth, cell, is_truth=True)
    if kind.kind == "f" and kind.itemsize == 4:
        return combined(functions.to_float32, cell)
    if kind.kind in "fiu" and cell.is_truth:
        return replace(cell, is_truth=False)
    if kind.kind == "f" and kind.itemsize >= 8:
        return replace(cell, keeps_type=False, dtype=None)
    other = without_formula(f"astype({kind.name})", cell)
    return other if kind.kind in "fiu" else as_text(other)
