"""The space of points that a precision is counted over, built by scoring each value of each feature."""

from fractions import Fraction
from itertools import chain

from xlcverify.claims.distribution import Distribution
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.meaning.features import Stretch
from xlcverify.oracles.solvers import counting
from xlcverify.support.bit_sets import members, select
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.numbers import common_integers

_MOST_INTEGERS = 1 << 21


def _stretches(
    witnesses: Witnesses, distribution: Distribution, budget: Budget
) -> list[list[Stretch]]:
    """Each feature's."""
    if distribution.counts is None:
        return [feature.uniform(budget) for feature in witnesses.features]
    counted = zip(witnesses.features, distribution.counts, strict=True)
    return [feature.counted(counts.items(), budget) for feature, counts in counted]


def _to_be_whole(stretch: Stretch) -> list[Fraction]:
    """The numbers that scaling must make whole: its ends, and the step from one value to the next."""
    if stretch.whole and stretch.weight > 1:
        return [stretch.one, stretch.other, (stretch.other - stretch.one) / (stretch.weight - 1)]
    return [stretch.one, stretch.other]


class Space:
    """One row's axes, as integers that are signed so that more favours the prediction.

    ``own`` has the row's terms, and ``least`` each axis's least term.
    """

    def __init__(self, witnesses: Witnesses, distribution: Distribution, budget: Budget) -> None:
        self._budget = budget
        self._wins_ties = witnesses.wins_ties
        self._everything = witnesses.everything
        self._stretches = _stretches(witnesses, distribution, budget)
        self._axes: dict[int, counting.Axis] = {}

        bias = witnesses.row.model.scores[0].bias
        numbers = [bias, *witnesses.terms]
        for stretch in chain.from_iterable(self._stretches):
            numbers += _to_be_whole(stretch)
        _, scale = common_integers(numbers)
        self._scale = scale if witnesses.positive else -scale
        self._bias = self._scaled(bias)
        self.own = [self._scaled(term) for term in witnesses.terms]
        self.least = [min(min(self._scaled_ends(s)) for s in axis) for axis in self._stretches]

    def _scaled(self, term: Fraction) -> int:
        return term.numerator * (self._scale // term.denominator)

    def _scaled_ends(self, stretch: Stretch) -> tuple[int, int]:
        return self._scaled(stretch.one), self._scaled(stretch.other)

    def _new_axis(self, stretches: list[Stretch]) -> counting.Axis:
        self._budget.check()
        if not all(stretch.is_even for stretch in stretches):
            raise OutOfBudgetError("a free curved feature has too many values to count")
        if sum(s.weight for s in stretches if s.whole and s.one != s.other) > _MOST_INTEGERS:
            raise OutOfBudgetError("an integer feature has too many values to count")
        weights, _ = common_integers([stretch.weight for stretch in stretches])
        points, intervals = [], []
        for stretch, weight in zip(stretches, weights, strict=True):
            low, high = sorted(self._scaled_ends(stretch))
            if low == high:
                points.append((low, weight))
            elif stretch.whole:
                step = (high - low) // (weight - 1)
                points += [(term, 1) for term in range(low, high + 1, step)]
            else:
                intervals.append((low, high, weight))
        return counting.Axis(points, intervals)

    def _axis(self, index: int) -> counting.Axis:
        if index not in self._axes:
            self._axes[index] = self._new_axis(self._stretches[index])
        return self._axes[index]

    def _goal(self, fixed: int) -> int:
        return -self._bias - sum(select(self.own, fixed))

    def question(self, fixed: int) -> tuple[list[counting.Axis], int]:
        return list(map(self._axis, members(self._everything ^ fixed))), self._goal(fixed)

    def _least_sum(self, fixed: int) -> int:
        return sum(select(self.least, self._everything ^ fixed))

    def _always_keeps(self, fixed: int) -> bool:
        """If the least sum keeps the prediction, so does every point, however many there are."""
        lead = self._least_sum(fixed) - self._goal(fixed)
        return lead >= 0 if self._wins_ties else lead > 0

    def can_lose(self, fixed: int) -> bool:
        """Is the precision below 1? It is if the least sum is short, since its neighbourhood has weight."""
        return self._least_sum(fixed) < self._goal(fixed)

    def seconds(self, fixed: int) -> float:
        return 0 if self._always_keeps(fixed) else counting.seconds(*self.question(fixed))

    def precision(self, fixed: int) -> Fraction:
        if self._always_keeps(fixed):
            return Fraction(1)
        return counting.precision(*self.question(fixed), self._budget, wins_ties=self._wins_ties)
