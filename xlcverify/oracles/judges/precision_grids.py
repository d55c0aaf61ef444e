"""Ever finer grids for enclosing the precisions of one row's sets."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.judges.precision_space import Space
from xlcverify.oracles.meaning.features import Stretch
from xlcverify.oracles.solvers.enclosure.rounding import Outline, Rounded, Spread, rounded
from xlcverify.oracles.solvers.enclosure.sums import Bounds, Size, Sum, size_of
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget

MOST_CELLS = 1 << 24  # At 8 bytes each, in a few arrays at once.
_FIRST_CELLS = 1 << 10
_QUICK_SECONDS = 0.03  # Below this, every other grid is skipped.
_FINE = 1 << 40  # A step may have to be far smaller than the unit of the model's own numbers.


class Grid(NamedTuple):
    """What enclosing one set's precision with a step of 2**shift would take."""

    fixed: int
    shift: int
    size: Size


class Grids:
    """The sum of the features outside ``fixed`` is kept, since each subset of it only adds to that."""

    def __init__(self, space: Space, fixed: int, budget: Budget) -> None:
        self._space = space
        self._budget = budget
        self._shared = space.everything ^ fixed
        self._scale = space.scale * _FINE
        self._outlines: dict[int, Outline] = {}
        self._rounded: dict[tuple[int, int], Rounded] = {}
        self._shared_sums: dict[int, Sum] = {}

    def _scaled(self, term: Fraction) -> int:
        """Exact, except for the ends of a curve's chords."""
        return term.numerator * self._scale // term.denominator

    def _spread(self, stretch: Stretch) -> Spread:
        low, high = sorted([self._scaled(stretch.one), self._scaled(stretch.other)])
        weight = stretch.weight
        if weight.denominator > 1:
            return Spread(low, high, weight)
        return Spread(low, high, int(weight), int(weight) if stretch.whole else None)

    def _outline(self, index: int, step: int) -> Outline:
        if self._space.is_curved(index):
            chords = self._space.chords(index, Fraction(step, abs(self._scale)))
            stray = int(chords.stray * abs(self._scale)) + 2  # It and the ends were rounded down.
            return Outline(list(map(self._spread, chords.stretches)), chords.total, stray)
        if index not in self._outlines:
            spreads = list(map(self._spread, self._space.stretches[index]))
            self._outlines[index] = Outline(spreads, sum(spread.weight for spread in spreads))
        return self._outlines[index]

    def _terms(self, free: int, shift: int) -> list[Rounded]:
        """In the cheapest order: a term's work is its passes over the cells of those before it."""
        for index in members(free):
            if (index, shift) not in self._rounded:
                self._budget.check()
                step = 1 << shift
                self._rounded[index, shift] = rounded(self._outline(index, step), step)
        terms = (self._rounded[index, shift] for index in members(free))
        return sorted(terms, key=lambda term: Fraction(term.length, term.passes))

    def _has_shared(self, free: int) -> bool:
        return free & self._shared == self._shared

    def _size(self, free: int, shift: int) -> Size:
        if self._has_shared(free) and shift in self._shared_sums:
            return size_of(self._shared_sums[shift], self._terms(free ^ self._shared, shift))
        return size_of(Sum.of_nothing(), self._terms(free, shift))

    def least_seconds(self, fixed: int) -> float:
        """What even the coarsest grid takes."""
        free = self._space.everything ^ fixed
        added = free ^ self._shared if self._has_shared(free) else free
        stretches = sum(len(self._space.stretches[index]) for index in members(added))
        return 3e-4 + 5e-5 * added.bit_count() + 2e-6 * stretches

    def ever_finer(self, fixed: int) -> Iterator[Grid]:
        """As far as the limit on memory, or to a grid on which nothing is rounded."""
        space = self._space
        free = space.everything ^ fixed
        span = _FINE * sum(space.most[index] - space.least[index] for index in members(free))
        shift = (span // _FIRST_CELLS).bit_length()
        shift -= shift % 2  # So that sets of about the same span have the same grids.
        while shift >= 0:
            size = self._size(free, shift)
            if size.cells > MOST_CELLS:
                return
            yield Grid(fixed, shift, size)
            if not any(term.most_remainder or term.stray for term in self._terms(free, shift)):
                return
            shift -= 2 if size.seconds < _QUICK_SECONDS and shift % 2 == 0 else 1

    def _extended(self, start: Sum, added: int, shift: int) -> Sum:
        for term in self._terms(added, shift):
            start = start.plus(term, self._budget)
        return start

    def _sum(self, free: int, shift: int) -> Sum:
        if not self._has_shared(free):
            return self._extended(Sum.of_nothing(), free, shift)
        if shift not in self._shared_sums:
            self._shared_sums[shift] = self._extended(Sum.of_nothing(), self._shared, shift)
        return self._extended(self._shared_sums[shift], free ^ self._shared, shift)

    def bounds(self, grid: Grid) -> Bounds:
        space = self._space
        need = space.goal(grid.fixed) * _FINE + (0 if space.wins_ties else 1)
        return self._sum(space.everything ^ grid.fixed, grid.shift).bounds(1 << grid.shift, need)
