"""A feature with a weight for each bin. The outer bins are unbounded."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Self

from xlcverify.oracles.meaning.grids import DOWN, UP, Grid, grid_of
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.numeric import Line, NumericKeys, Straight
from xlcverify.oracles.meaning.values import OutsideDomainError
from xlcverify.support.text import quoted

_ZERO = Fraction(0)
_UNLIMITED = Interval()


class Binned(Straight):
    """If it is ``closed_left``, a number on an edge is in the bin above, and otherwise below.

    The estimator may fail on a number outside ``limits``, so a witness keeps within them where it can.
    """

    is_flat = True

    def __init__(
        self,
        keys: NumericKeys,
        edges: Sequence[Fraction],
        weights: Sequence[Fraction],
        *,
        closed_left: bool,
        limits: Interval = _UNLIMITED,
    ) -> None:
        super().__init__(keys)
        self.edges, self.weights, self.closed_left = edges, weights, closed_left
        self._limits = limits
        self._samples: dict[int, Fraction] = {}

    def bin_of(self, number: Fraction) -> int:
        """The number of edges that it has passed."""
        if self.closed_left:
            return bisect_right(self.edges, number)
        return bisect_left(self.edges, number)

    def _ordinary_term(self, number: Fraction) -> Fraction:
        return self.weights[self.bin_of(number)]

    @property
    def domain_key(self) -> Hashable:
        return Binned, self.grid, self.closed_left, *map(Fraction.as_integer_ratio, self.edges)

    def line(self, place: int) -> Line:
        return Line(_ZERO, self.weights[place])

    @cached_property
    def intervals(self) -> Sequence[Interval]:
        """The bins, with their ends moved onto the grid, since Z3 reasons over the reals.

        Under float64, as in a printed condition, an open end stays open at the next bin's closed one.
        """
        edges: Sequence[Fraction] = self.edges
        stay_open = self.grid.inputs == "float64" and not self.grid.integer
        if stay_open:
            direction = UP if self.closed_left else DOWN
            edges = [self.grid.first_from(edge, direction, strictly=False) for edge in edges]
        bins = [
            Interval(lower, upper, lower_open=not self.closed_left, upper_open=self.closed_left)
            for lower, upper in pairwise([None, *edges, None])
        ]
        return bins if stay_open else [self.grid.closed(interval) for interval in bins]

    def _landmarks(self, place: int) -> Sequence[Fraction]:
        if place not in self._samples:
            self._samples[place] = self._sample(self.intervals[place])
        return (self._samples[place],)

    def _sample(self, interval: Interval) -> Fraction:
        """An ordinary value of the bin, and a whole one if it has any."""
        whole_numbers = grid_of(self.grid.inputs, True)
        number = self._first_ordinary(whole_numbers, interval)
        if number is not None and (self._limits.holds(number) or not self.grid.discrete):
            return number
        if not self.grid.discrete:
            assert interval.lower is not None and interval.upper is not None
            number = (interval.lower + interval.upper) / 2
            while self.is_code(number):
                number = (number + interval.upper) / 2
            return number
        if (number := self._first_ordinary(self.grid, interval)) is not None:
            return number
        raise OutsideDomainError(f"a bin of {quoted(self.name)} holds no value; drop an edge")

    def _first_ordinary(self, grid: Grid, interval: Interval) -> Fraction | None:
        """Going up from the bin's lower end, or failing that down from its upper end, or up from 0."""
        if interval.lower is not None:
            start, direction, is_open = interval.lower, UP, interval.lower_open
        elif interval.upper is not None:
            start, direction, is_open = interval.upper, DOWN, interval.upper_open
        else:
            start, direction, is_open = _ZERO, UP, False
        number = grid.first_from(start, direction, strictly=is_open)
        while interval.holds(number):
            if not self.is_code(number):
                return number
            number = grid.first_from(number, direction, strictly=True)
        return None

    def less(self, rival: Self) -> "Binned":
        weights = [own - other for own, other in zip(self.weights, rival.weights, strict=True)]
        keys = self.keys.less(rival.keys)
        return Binned(keys, self.edges, weights, closed_left=self.closed_left, limits=self._limits)
