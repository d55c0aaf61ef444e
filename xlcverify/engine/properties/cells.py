"""A column's domain as cells: a category, the missing value, or the numbers between two cuts."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from xlcverify.claims.case_splits import Cut
from xlcverify.model.classifier import Value
from xlcverify.model.grid import Grid, Inputs

FINEST_FIRST: tuple[Inputs, ...] = ("decimal", "float64", "float32")
_MOST_REMEMBERED = 4096
_NUDGE = Fraction(1, 2**100)


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """``low`` and ``high`` are its first and last values, and it lies from ``start`` to ``stop``.

    A part of a cell keeps that cell's ``place`` in its column.
    """

    place: int
    low: Value
    high: Value
    start: Cut | None = None
    stop: Cut | None = None

    @property
    def is_wide(self) -> bool:
        return self.low is not self.high and self.low != self.high

    @property
    def ends(self) -> tuple[Fraction, Fraction]:
        assert isinstance(self.low, Fraction) and isinstance(self.high, Fraction)
        return self.low, self.high

    def just(self, value: Value) -> "Cell":
        if value is self.low and value is self.high:
            return self
        return replace(self, low=value, high=value)


def raw_cut(cut: Cut, own: Inputs, raw: Inputs) -> Cut:
    """Where the raw numbers part that a model with these inputs reads on the two sides of a cut."""
    if own == raw:
        return cut
    floats = Grid(own)
    above = floats.beside(cut.number, 1, strictly=cut.after)
    halfway = (above + floats.beside(above, -1, strictly=True)) / 2
    finer = FINEST_FIRST[FINEST_FIRST.index(own) - 1]
    return raw_cut(Cut(halfway, after=floats.rounded(halfway) < above), finer, raw)


def _value_beside(grid: Grid, cut: Cut, direction: int, width: Fraction) -> Fraction:
    """No rational is next to an open end, so one very near it stands in. The oracle is exact there."""
    is_open = cut.after == (direction > 0)
    if grid.discrete:
        return grid.beside(cut.number, direction, strictly=is_open)
    return cut.number + direction * width * _NUDGE if is_open else cut.number


def _whole_number_beyond(grid: Grid, number: Fraction, direction: int) -> Fraction:
    return replace(grid, integer=True).beside(number, direction, strictly=True)


def cell_between(grid: Grid, start: Cut | None, stop: Cut | None, place: int = 0) -> Cell | None:
    """None if it has no value. Nothing varies in an unbounded cell, so a short stretch stands for it."""
    if start is not None and stop is not None:
        if start >= stop:
            return None
        width = stop.number - start.number
        low, high = _value_beside(grid, start, 1, width), _value_beside(grid, stop, -1, width)
    elif start is not None:
        low = _value_beside(grid, start, 1, Fraction(1))
        high = _whole_number_beyond(grid, low, 1)
    elif stop is not None:
        high = _value_beside(grid, stop, -1, Fraction(1))
        low = _whole_number_beyond(grid, high, -1)
    else:
        low, high = Fraction(0), Fraction(1)
    if low > high:
        return None
    return Cell(place, low, low if low == high else high, start, stop)


def nearest_in(cell: Cell, grid: Grid, number: Fraction) -> Fraction:
    low, high = cell.ends
    return min(max(grid.rounded(Fraction(round(number)) if grid.integer else number), low), high)


@dataclass(frozen=True, eq=False)
class Column:
    """A column of categories has no ``grid``, and its ``unlisted`` label stands for all such.

    ``disputed`` are the cells that only one of two models takes. They are not in the domain.
    """

    name: str
    cells: tuple[Cell, ...]
    grid: Grid | None = None
    cuts: Sequence[Cut] = ()
    unlisted: str | None = None
    listed: frozenset[str] = frozenset()
    disputed: Sequence[Cell] = ()

    @cached_property
    def _by_start(self) -> dict[Cut | None, Cell]:
        return {cell.start: cell for cell in self.cells if isinstance(cell.low, Fraction)}

    @cached_property
    def _by_label(self) -> dict[Value, Cell]:
        return {cell.low: cell for cell in self.cells if not isinstance(cell.low, Fraction)}

    @cached_property
    def holding(self) -> Callable[[Value], Cell | None]:
        """Gives just this value, if it is in the domain. Equal values mostly get the very same cell."""
        return lru_cache(_MOST_REMEMBERED)(self._holding)

    def _holding(self, value: Value) -> Cell | None:
        cell = None
        if value is None or (isinstance(value, str) and value in self.listed):
            cell = self._by_label.get(value)
        elif isinstance(value, str):
            cell = self._by_label.get(self.unlisted) if self.unlisted else None
        elif self.grid is not None and self.grid.holds(value):
            passed = bisect_right(self.cuts, Cut(value))
            cell = self._by_start.get(self.cuts[passed - 1] if passed else None)
        return cell and cell.just(value)

    def write(self, value: Value) -> str | None:
        if isinstance(value, Fraction):
            assert self.grid is not None
            return self.grid.text(value)
        return value
