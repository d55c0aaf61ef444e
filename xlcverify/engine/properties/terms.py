"""The terms of one variable. On a cell each is monotone, so its extremes are at the cell's ends."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.case_splits import Division, Variable
from xlcverify.engine.properties.boxes import Box, Point, halving
from xlcverify.engine.properties.cases import Case
from xlcverify.engine.properties.cells import Cell, Column
from xlcverify.engine.properties.groups import Choice, Group, Signs, Vector, added, dot, times
from xlcverify.engine.properties.sides import Lead
from xlcverify.model.curves.feature import Curved
from xlcverify.model.numeric import ZERO, Numeric, Piece

_LINE = "line"
_MOST_REMEMBERED = 50_000
_EXACT_WHOLE_NUMBERS = 2**24
_RELATIVE_ROUNDING = {"float64": Fraction(1, 2**52), "float32": Fraction(1, 2**23)}
_LEAST_ROUNDING = Fraction(1, 2**149)


class _Shaped(NamedTuple):
    """A term at the two ends of a cell. Those of one ``shape`` are multiples of one function."""

    shape: Hashable
    low: Fraction
    high: Fraction


class Ends(NamedTuple):
    low: Vector
    high: Vector


def _shaped(
    lead: Lead, column: Column, cell: Cell, *, reaches_open_ends: bool
) -> Iterator[_Shaped]:
    feature = lead.terms[column.name]
    low = lead.side.seen(column.name, cell.low)
    if not cell.is_wide or low == (high := lead.side.seen(column.name, cell.high)):
        term = feature.term(low)
        yield _Shaped(_LINE, term, term)
        return
    assert isinstance(feature, Numeric) and isinstance(low, Fraction) and column.grid is not None
    inputs = feature.grid.inputs
    if isinstance(feature, Curved):
        section = feature.section_at(low)
        shape = inputs, section.offset, frozenset(section.weights.items())
        yield _Shaped(shape, feature.term(low), feature.term(high))
        return
    piece = feature.piece_at(low)
    assert isinstance(piece, Piece)
    ends = cell.ends
    if reaches_open_ends and not column.grid.discrete and cell.start and cell.stop:
        ends = cell.start.number, cell.stop.number
    yield _Shaped(_LINE, *map(piece.at, ends))
    reach = max(map(abs, ends))
    is_exact = column.grid.integer and reach <= _EXACT_WHOLE_NUMBERS
    if piece.weight and inputs != column.grid.inputs and not is_exact:
        rounding = abs(piece.weight) * (reach * _RELATIVE_ROUNDING[inputs] + _LEAST_ROUNDING)
        yield _Shaped(lead, -rounding, rounding)


class Terms(Group):
    """``leads`` are those whose term for this variable is in the inequalities."""

    def __init__(
        self, variable: Variable, column: Column, leads: Sequence[tuple[Lead, Signs]], case: Case
    ) -> None:
        self._is_a_swing = case.is_a_swing
        self.variable, self.column = variable, column
        self.variables = (variable,)
        self._leads = leads
        self._ends: dict[Cell, list[Ends]] = {}

    def ends(self, cell: Cell) -> list[Ends]:
        """For each shape."""
        if cell not in self._ends:
            if len(self._ends) > _MOST_REMEMBERED:
                self._ends.clear()
            by_shape: dict[Hashable, Ends] = {}
            for lead, signs in self._leads:
                for shape, low, high in _shaped(
                    lead, self.column, cell, reaches_open_ends=self._is_a_swing
                ):
                    own = Ends(times(signs, low), times(signs, high))
                    if shape in by_shape:
                        own = Ends(*map(added, zip(own, by_shape[shape], strict=True)))
                    by_shape[shape] = own
            self._ends[cell] = list(by_shape.values())
        return self._ends[cell]

    def best_in(self, weights: Vector, cell: Cell) -> tuple[Fraction, Choice]:
        total, vectors, value = ZERO, [], cell.low
        widest = ZERO
        for low, high in self.ends(cell):
            at_low = dot(weights, low)
            at_high = dot(weights, high) if cell.is_wide else at_low
            total += max(at_low, at_high)
            vectors.append(high if at_high > at_low else low)
            if at_high is not at_low and abs(at_high - at_low) > widest:
                widest = abs(at_high - at_low)
                value = cell.high if at_high > at_low else cell.low
        vector = vectors[0] if len(vectors) == 1 else added(vectors)
        return total, Choice(vector, {self.variable: (cell, value)})

    def best(self, weights: Vector, box: Box) -> Choice:
        found = (self.best_in(weights, cell) for cell in box[self.variable])
        return max(found, key=lambda option: option[0])[1]

    def at(self, point: Point) -> Vector:
        return self.ends(point[self.variable])[0].low

    def span(self, cell: Cell, inequality: int) -> tuple[Fraction, Fraction]:
        """The least and the most that it adds to one inequality."""
        pairs = [sorted((low[inequality], high[inequality])) for low, high in self.ends(cell)]
        least, most = added(map(tuple, pairs))
        return least, most

    def _is_settled_by_mixing(self, cell: Cell, inequalities: int) -> bool:
        """Any value between the ends of a line is taken, so the search's weighted means are exact."""
        if len(self.ends(cell)) > 1:
            return False
        is_curved = any(isinstance(lead.terms[self.column.name], Curved) for lead, _ in self._leads)
        is_whole = self.column.grid is not None and self.column.grid.integer
        return inequalities == 1 or not (is_curved or is_whole)

    def doubt(self, box: Box) -> Fraction:
        cells, inequalities = box[self.variable], len(self._leads[0][1])
        if len(cells) == 1 or inequalities == 1:
            cells = tuple(c for c in cells if not self._is_settled_by_mixing(c, inequalities))
        if not cells:
            return ZERO
        spans = ([self.span(cell, place) for cell in cells] for place in range(inequalities))
        return max(max(own[1] for own in each) - min(own[0] for own in each) for each in spans)

    def division(self, box: Box) -> Division | None:
        cells = box[self.variable]
        if self.column.grid is None:
            cells = tuple(sorted(cells, key=self.ends))
        return halving(self.variable, cells, self.column)


class RisingTerms(Group):
    """One column's term at a lower value, less its term at a higher one. There is one inequality."""

    def __init__(self, before: Terms, after: Terms) -> None:
        self._before, self._after = before, after
        self.variables = (before.variable, after.variable)

    def _within_one_cell(self, weights: Vector, one: Cell, other: Cell) -> tuple[Fraction, Choice]:
        most = self._before.best_in(weights, one)[0] + self._after.best_in(weights, other)[0]
        ((low, high),) = self._before.ends(self._before.column.cells[one.place])
        if low <= high:
            most = min(most, ZERO)
        values = zip(self.variables, ((one, one.low), (other, other.high)), strict=True)
        return most, Choice((most,), dict(values))

    def best(self, _: Vector, box: Box) -> Choice:
        weights = (Fraction(1),)
        waiting = list(reversed(box[self._before.variable]))
        earlier: tuple[Fraction, Choice] | None = None
        options = []
        for cell in box[self._after.variable]:
            while waiting and waiting[-1].place < cell.place:
                found = self._before.best_in(weights, waiting.pop())
                if earlier is None or found[0] >= earlier[0]:
                    earlier = found
            if earlier is not None:
                own, choice = self._after.best_in(weights, cell)
                most = earlier[0] + own
                options.append((most, Choice((most,), {**earlier[1].values, **choice.values})))
            shares_cell = waiting and waiting[-1].place == cell.place
            if (
                shares_cell
                and isinstance(cell.low, Fraction)
                and waiting[-1].ends[0] < cell.ends[1]
            ):
                options.append(self._within_one_cell(weights, waiting[-1], cell))
        return max(options, key=lambda option: option[0])[1]

    def at(self, point: Point) -> Vector:
        return added([self._before.at(point), self._after.at(point)])

    def doubt(self, box: Box) -> Fraction:
        return ZERO

    def division(self, box: Box) -> Division | None:
        return None
