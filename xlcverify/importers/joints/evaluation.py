"""The values of a graph over leaves, in float64, from what the fitted steps give those leaves."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from xlcverify.importers.formulas.graph import Node
from xlcverify.importers.sample import Column, is_absent
from xlcverify.importers.scikit_learn.outputs import Leaf

InputsOf = Callable[[Any, Any], Any]
"""From a leaf's owner and a table of the estimator's columns: the table that the owner is given."""

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "log": np.log,
    "exp": np.exp,
    "float32": lambda value: np.asarray(value, np.float32).astype(float),
    "reordered": np.positive,
}
EVALUATED = frozenset(
    {*_OPERATIONS, "**", "select", "leaf", "is", "number", "knot", "nan", "infinity"}
)


class LeafValues:
    """The leaves' columns for one table. Each step is asked once."""

    def __init__(self, inputs_of: InputsOf, table: Any) -> None:
        self._inputs_of, self._table = inputs_of, table
        self._given: dict[int, Any] = {}

    def cells(self, leaf: Leaf) -> Column:
        if id(leaf.owner) not in self._given:
            self._given[id(leaf.owner)] = self._inputs_of(leaf.owner, self._table)
        given = self._given[id(leaf.owner)]
        if hasattr(given, "toarray"):
            return np.asarray(given.tocsc()[:, [leaf.place]].toarray()).ravel()
        if hasattr(given, "iloc") and given.ndim == 2:
            return np.asarray(given.iloc[:, leaf.place].to_numpy())
        return np.asarray(given).reshape(len(given), -1)[:, leaf.place]

    def numbers(self, leaf: Leaf) -> Column:
        cells = self.cells(leaf)
        return np.where(is_absent(cells), np.nan, cells).astype(float)


def _selected(node: Node, subject: Any, if_nan: Any, *branches: Any) -> Any:
    knots = np.array(node.detail.knots, float)
    positions = np.searchsorted(knots, subject, "left") + np.searchsorted(knots, subject, "right")
    chosen = np.select([positions == place for place in range(len(branches))], branches)
    return np.where(np.isnan(subject), if_nan, chosen)


def _computed(node: Node, leaves: LeafValues | None, known: Mapping[Node, Any]) -> Any:
    if node.operator == "is":
        assert leaves is not None
        cells = leaves.cells(node.operands[0].detail)
        return np.array([isinstance(cell, str) and cell == node.detail for cell in cells], float)
    if node.operator == "leaf":
        assert leaves is not None
        return leaves.numbers(node.detail)
    if not node.operands:
        return np.float64(node.detail if node.is_number or node.operator == "infinity" else np.nan)
    operands = [known[operand] for operand in node.operands]
    if node.operator == "select":
        return _selected(node, *operands)
    if node.operator == "**":
        return operands[0] ** node.detail
    return _OPERATIONS[node.operator](*operands)


def evaluated(graph: Node, leaves: LeafValues | None = None) -> Any:
    """NaN where it has no value. A constant needs no leaves."""
    known: dict[Node, Any] = {}

    def visit(node: Node) -> None:
        if node not in known:
            for operand in () if node.operator == "is" else node.operands:
                visit(operand)
            known[node] = _computed(node, leaves, known)

    with np.errstate(all="ignore"):
        visit(graph)
    return known[graph]
