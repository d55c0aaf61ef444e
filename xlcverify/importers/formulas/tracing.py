"""Running a function on traced tables, to learn each output's graph and the one column that it reads."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from xlcverify.importers.formulas.cells import Cell, Halt, NotFollowed, ReadsBatch, cell_of
from xlcverify.importers.formulas.graph import Node, X
from xlcverify.importers.formulas.tables import (
    Traced,
    TracedArray,
    TracedFrame,
    TracedSeries,
    entries,
)

_BATCHES = (2, 3)  # Two sizes, so that a function of the batch's length gives itself away.

Form = Callable[[np.ndarray[Any, Any]], Any]
"""Makes what a function is given from an array of cells, with a row for each row."""


def as_frame(labels: Sequence[Hashable] | None) -> Form:
    return lambda cells: TracedFrame(pd.DataFrame(cells, columns=labels, dtype=object))


def like_frame(real: Any) -> Form:
    """With the labels of a real frame, and the types of its columns."""

    def typed(cells: np.ndarray[Any, Any]) -> Any:
        with_type = np.frompyfunc(lambda cell, dtype: replace(cell, dtype=dtype), 2, 1)
        return as_frame(list(real.columns))(with_type(cells, np.array(list(real.dtypes), object)))

    return typed


def as_array(cells: np.ndarray[Any, Any]) -> Traced:
    return TracedArray(cells)


def as_series(cells: np.ndarray[Any, Any]) -> Traced:
    return TracedSeries(pd.Series(cells[:, 0], dtype=object))


def _meaning(cell: Cell) -> Hashable:
    return cell.node, cell.source, cell.inputs, cell.is_truth, cell.texts


def _on_batch(
    function: Callable[[Any], Any], form: Form, inputs: Sequence[tuple[int, Node]], rows: int
) -> list[list[Cell]]:
    cells = np.empty((rows, len(inputs)), object)
    for place, (source, node) in enumerate(inputs):
        own = node.detail.output.graph if node.operator == "leaf" else node
        cell = Cell(node, source, inputs=frozenset([place]), keeps_type=own is X)
        cells[:, place] = [replace(cell, row=row) for row in range(rows)]
    try:
        with warnings.catch_warnings(action="ignore"):
            result = entries(function(form(cells)))
    except (Halt, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001 - the user's code may raise anything
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise NotFollowed(f"it cannot be followed ({reason})") from None
    if result.ndim not in (1, 2) or len(result) != rows:
        raise NotFollowed("it does not give a row for each row")
    found = [[cell_of(entry) for entry in line] for line in result.reshape(rows, -1)]
    if any(cell.row not in (None, row) for row, line in enumerate(found) for cell in line):
        raise ReadsBatch
    return found


def outputs_of(
    function: Callable[[Any], Any], form: Form, inputs: Sequence[tuple[int, Node]]
) -> list[Cell]:
    """Each input is the index of its column, and its graph. Raises a ``Halt`` if there is no answer."""
    first, *others = (line for rows in _BATCHES for line in _on_batch(function, form, inputs, rows))
    if any(list(map(_meaning, line)) != list(map(_meaning, first)) for line in others):
        raise ReadsBatch
    return first
