"""Choosing between the two oracles for a precision: counting, and enclosure.

Counting is exact, so it comes first wherever it is cheap. Otherwise grids are refined for as long as
the next takes under a quarter of the time of counting, so that all of them together take under half.
Every cost is predicted from sizes, so no timing changes the choice.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

from xlcverify.oracles.judges.precision_grids import Grids
from xlcverify.oracles.judges.precision_space import Space
from xlcverify.oracles.solvers.enclosure.sums import Bounds
from xlcverify.support.budget import Budget

CHEAP_SECONDS = 0.25  # For all the counting of one obligation.
_GRID_SHARE = 1 / 2  # Of the budget, for one grid. Those before it take as long again.


class Methods:
    """For one row. ``fixed`` is the set that is claimed, with which smaller ones share work."""

    def __init__(self, space: Space, fixed: int, budget: Budget) -> None:
        self._space, self._budget = space, budget
        self._grids = Grids(space, fixed, budget)

    def can_count(self, fixed: int, seconds: float = math.inf) -> bool:
        """Within the budget, and within so many seconds."""
        seconds = min(seconds, self._budget.seconds)
        if self._space.listing_seconds(fixed) > seconds:
            return False
        predicted = self._space.seconds(fixed)
        return predicted <= seconds and not math.isinf(predicted)

    def least_seconds(self, fixed: int) -> float:
        """What the cheaper oracle takes at best."""
        enclosing = self._grids.least_seconds(fixed)
        return self._space.seconds(fixed) if self.can_count(fixed, enclosing) else enclosing

    def counted(self, fixed: int) -> Bounds:
        value = self._space.precision(fixed)
        return Bounds(value, value, is_counted=True)

    def _enclosures(self, fixed: int, most_seconds: float) -> Iterator[Bounds]:
        lower, upper = Fraction(0), Fraction(1)
        for grid in self._grids.ever_finer(fixed):
            seconds = grid.size.seconds
            if seconds > most_seconds or self.can_count(fixed, 4 * seconds):
                return
            found = self._grids.bounds(grid)
            lower, upper = max(lower, found.lower), min(upper, found.upper)
            yield Bounds(lower, upper)

    def narrowing(
        self, fixed: int, cheap_seconds: float, grid_seconds: float = math.inf
    ) -> Iterator[Bounds]:
        """Ever narrower bounds, which end with the exact value if it can be counted."""
        if not self.can_count(fixed, cheap_seconds):
            yield from self._enclosures(
                fixed, min(grid_seconds, self._budget.seconds * _GRID_SHARE)
            )
        if self.can_count(fixed):
            yield self.counted(fixed)
