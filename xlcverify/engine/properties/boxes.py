"""Boxes, which give each variable some cells, and the ways of dividing one."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from xlcverify.claims.case_splits import Cut, Division, Variable
from xlcverify.engine.properties.cells import Cell, Column, cell_between, nearest_in

Cells = tuple[Cell, ...]
Box = Mapping[Variable, Cells]
Point = Mapping[Variable, Cell]
"""Each of its cells is one value."""


def box_at(point: Point) -> dict[Variable, Cells]:
    return {variable: (cell,) for variable, cell in point.items()}


def mask_of_cells(cells: Cells) -> int:
    return sum(1 << cell.place for cell in cells)


def divided(box: Box, division: Division, column: Column) -> tuple[Box, Box]:
    first: list[Cell | None] = []
    second: list[Cell | None] = []
    cut = division.below
    for cell in box[division.variable]:
        if not isinstance(cell.low, Fraction):
            (first if cell.low in division.among else second).append(cell)
        elif cut is None or Cut(cell.low) >= cut:
            second.append(cell)
        elif Cut(cell.ends[1]) < cut:
            first.append(cell)
        else:
            assert column.grid is not None
            first.append(cell_between(column.grid, cell.start, cut, cell.place))
            second.append(cell_between(column.grid, cut, cell.stop, cell.place))
    return (
        {**box, division.variable: tuple(filter(None, first))},
        {**box, division.variable: tuple(filter(None, second))},
    )


def separating(
    variable: Variable, cells: Sequence[Cell], column: Column, is_first: Callable[[Cell], bool]
) -> Division:
    """Some of the cells pass the test, and some do not. Numbers part where that first changes."""
    numbers = [cell for cell in cells if isinstance(cell.low, Fraction)]
    if not numbers:
        # No list can name the unlisted labels, so they go to the second part.
        unlisted = [
            cell for cell in cells if cell.low is not None and cell.low not in column.listed
        ]
        kept = not (unlisted and is_first(unlisted[0]))
        labels = (column.write(cell.low) for cell in cells if is_first(cell) == kept)
        return Division(variable, among=tuple(labels))
    side = is_first(numbers[0])
    parting = next((cell for cell in numbers if is_first(cell) != side), None)
    if parting is None:
        return Division(variable, among=(None,))
    takes_missing = any(cell.low is None and is_first(cell) == side for cell in cells)
    return Division(variable, parting.start, (None,) if takes_missing else ())


def halving(variable: Variable, cells: Sequence[Cell], column: Column) -> Division | None:
    """Between the two halves of the cells, or through the middle of the only one. None for one value."""
    if len(cells) > 1:
        first_half = set(cells[: len(cells) // 2])
        return separating(variable, cells, column, first_half.__contains__)
    (cell,) = cells
    if not cell.is_wide or cell.start is None or cell.stop is None:
        return None
    assert column.grid is not None
    low, high = cell.ends
    middle = nearest_in(cell, column.grid, (cell.start.number + cell.stop.number) / 2)
    if column.grid.discrete:
        middle = nearest_in(cell, column.grid, (low + high) / 2)
    return Division(variable, Cut(middle, after=middle < high))
