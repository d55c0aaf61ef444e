"""A graph's own answers for a table, in floats. An import is checked against these."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from xlcverify.importers.graphs.columns import ColumnProgram
from xlcverify.importers.graphs.nodes import Input, Node, in_order
from xlcverify.importers.graphs.operations import ARITHMETIC, Value
from xlcverify.importers.sample import Column, is_absent
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

Cells = Sequence[Any]
"""Each column as a list of the values that the graph takes, or None if it is not used."""

_CELLS_AT_ONCE = 1 << 25
_LEAST_ROWS_AT_ONCE = 64


def numbers_of(column: Input, cells: Column) -> Column:
    """As float64, once they are rounded to the column's width. A missing one is NaN."""
    try:
        numbers = np.where(is_absent(cells), math.nan, cells).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"column {quoted(column.name)} takes numbers ({error}); correct the data"
        ) from None
    return numbers.astype(np.float32).astype(float) if column.narrow else numbers


def cells_of(column: Input, cells: Column) -> list[Value]:
    values = cells if column.kind == "text" else numbers_of(column, cells)
    pairs = zip(values.tolist(), is_absent(cells).tolist(), strict=True)
    return [column.blank if absent else value for value, absent in pairs]


def by_column(nodes: Iterable[Node]) -> dict[int, list[Node]]:
    """Those that depend on just one column."""
    found: defaultdict[int, list[Node]] = defaultdict(list)
    for node in dict.fromkeys(nodes):
        if len(node.columns) == 1:
            found[node.columns[0]].append(node)
    return found


def _is_for_arrays(node: Node) -> bool:
    """Whatever joins columns must be arithmetic. Of the rest, these have a number whenever their operands do."""
    if len(node.columns) > 1 or node.operation in ("+", "-", "*", "round"):
        return True
    return node.operation == "/" and node.operands[1].is_constant


class Evaluation:
    """Sums are computed for all rows at once, and their terms for each distinct value of a column."""

    def __init__(self, results: Sequence[Node], inputs: Sequence[Input]) -> None:
        self._results = results
        self._steps: list[Node] = []
        needed = dict.fromkeys(results)
        for node in reversed(in_order(results)):
            if node in needed and _is_for_arrays(node):
                self._steps.append(node)
                del needed[node]
                needed.update(dict.fromkeys(node.operands))
        self._steps.reverse()
        self._constants = {node: node.value for node in needed if node.is_constant}
        self._programs = {
            index: ColumnProgram(inputs[index], nodes) for index, nodes in by_column(needed).items()
        }
        self._of_categories: defaultdict[int, dict[Value, Column]] = defaultdict(dict)

    def _terms(self, index: int, cells: Sequence[Value]) -> Column:
        """A line for each result of the column's program."""
        program, distinct = self._programs[index], dict.fromkeys(cells)
        is_worth_keeping = program.column.kind == "text" or program.column.whole
        known = self._of_categories[index] if is_worth_keeping else {}
        for cell in (cell for cell in distinct if cell not in known):
            values = program.values_at(cell)
            if not all(isinstance(value, float) and math.isfinite(value) for value in values):
                shown = "missing" if cell is None or cell != cell else quoted(cell)
                raise InputError(
                    f"it gives no result for a row in which {quoted(program.column.name)} is {shown}; "
                    "leave such rows out of the data"
                )
            known[cell] = np.array(values)
        return np.array([known[cell] for cell in cells]).T

    def _of_some_rows(self, cells: Cells, rows: slice, table: Column) -> None:
        values: dict[Node, Any] = dict(self._constants)
        for index, program in self._programs.items():
            values.update(zip(program.results, self._terms(index, cells[index][rows]), strict=True))
        for node in self._steps:
            width = np.float32 if node.narrow else np.float64
            operands = (np.asarray(values[operand], width) for operand in node.operands)
            values[node] = ARITHMETIC[node.operation](*operands)
        for place, node in enumerate(self._results):
            table[rows, place] = values[node]

    def of(self, cells: Cells) -> Column:
        """A column for each result."""
        count = max(len(column) for column in cells if column is not None)
        table = np.empty((count, len(self._results)))
        step = max(_LEAST_ROWS_AT_ONCE, _CELLS_AT_ONCE // (1 + len(self._steps)))
        for start in range(0, count, step):
            self._of_some_rows(cells, slice(start, start + step), table)
        return table
