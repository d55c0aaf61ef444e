"""The space of points that a precision is counted over, built by scoring each value of each feature."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain

from xlcverify.claims.distribution import Distribution
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.meaning.curves.chords import Chords
from xlcverify.oracles.meaning.curves.feature import Curved
from xlcverify.oracles.meaning.features import Feature, Stretch
from xlcverify.oracles.solvers import counting
from xlcverify.support.bit_sets import members, select
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers

_MOST_INTEGERS = 1 << 21
_SECONDS_TO_LIST_ONE = 5e-7


def _stretches(
    features: Sequence[Feature], distribution: Distribution, budget: Budget
) -> list[list[Stretch]]:
    """Each feature's."""
    if distribution.counts is None:
        return [feature.uniform(budget) for feature in features]
    counted = zip(features, distribution.counts, strict=True)
    return [feature.counted(counts.items(), budget) for feature, counts in counted]


def _to_be_whole(stretch: Stretch) -> list[Fraction]:
    """The numbers that scaling must make whole: its ends, and the step from one value to the next."""
    if stretch.whole and stretch.weight > 1:
        return [stretch.one, stretch.other, (stretch.other - stretch.one) / (stretch.weight - 1)]
    return [stretch.one, stretch.other]


def _seconds_to_list(stretches: list[Stretch]) -> float:
    """Infinite for a curve, or for too many whole numbers."""
    if not all(stretch.is_even for stretch in stretches):
        return math.inf
    integers = sum(int(s.weight) for s in stretches if s.whole and s.one != s.other)
    return math.inf if integers > _MOST_INTEGERS else integers * _SECONDS_TO_LIST_ONE


class Space:
    """One row's axes, as integers that are signed so that more favours the prediction.

    ``own`` has the row's terms, and ``least`` and ``most`` each axis's extreme terms.
    Any ``narrowed`` features take the place of the row's own.
    """

    def __init__(
        self,
        witnesses: Witnesses,
        distribution: Distribution,
        budget: Budget,
        narrowed: Sequence[Feature] | None = None,
    ) -> None:
        self._budget = budget
        self.wins_ties = witnesses.wins_ties
        self.everything = witnesses.everything
        self._features = narrowed or witnesses.features
        self.stretches = _stretches(self._features, distribution, budget)
        self._listing_seconds = list(map(_seconds_to_list, self.stretches))
        self._axes: dict[int, counting.Axis] = {}
        self._seconds: dict[int, float] = {}

        bias = witnesses.row.model.scores[0].bias
        numbers = [bias, *witnesses.terms]
        for stretch in chain.from_iterable(self.stretches):
            numbers += _to_be_whole(stretch)
        _, scale = common_integers(numbers)
        self.scale = scale if witnesses.positive else -scale
        self._bias = self._scaled(bias)
        self.own = [self._scaled(term) for term in witnesses.terms]
        ends = [[end for s in axis for end in self._scaled_ends(s)] for axis in self.stretches]
        self.least = list(map(min, ends))
        self.most = list(map(max, ends))

    def _scaled(self, term: Fraction) -> int:
        return term.numerator * (self.scale // term.denominator)

    def _scaled_ends(self, stretch: Stretch) -> tuple[int, int]:
        return self._scaled(stretch.one), self._scaled(stretch.other)

    def _new_axis(self, stretches: list[Stretch]) -> counting.Axis:
        self._budget.check()
        assert not math.isinf(_seconds_to_list(stretches))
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
            self._axes[index] = self._new_axis(self.stretches[index])
        return self._axes[index]

    def goal(self, fixed: int) -> int:
        return -self._bias - sum(select(self.own, fixed))

    def question(self, fixed: int) -> tuple[list[counting.Axis], int]:
        return list(map(self._axis, members(self.everything ^ fixed))), self.goal(fixed)

    def _least_sum(self, fixed: int) -> int:
        return sum(select(self.least, self.everything ^ fixed))

    def _always_keeps(self, fixed: int) -> bool:
        """If the least sum keeps the prediction, so does every point, however many there are."""
        lead = self._least_sum(fixed) - self.goal(fixed)
        return lead >= 0 if self.wins_ties else lead > 0

    def can_lose(self, fixed: int) -> bool:
        """Is the precision below 1? It is if the least sum is short, since its neighbourhood has weight."""
        return self._least_sum(fixed) < self.goal(fixed)

    def _always_loses(self, fixed: int) -> bool:
        lead = sum(select(self.most, self.everything ^ fixed)) - self.goal(fixed)
        return lead < 0 if self.wins_ties else lead <= 0

    def _is_foregone(self, fixed: int) -> bool:
        return self._always_keeps(fixed) or self._always_loses(fixed)

    def is_curved(self, index: int) -> bool:
        """Then its stretch gives only the extreme terms, and its chords give the rest."""
        return not all(stretch.is_even for stretch in self.stretches[index])

    def chords(self, index: int, allowed: Fraction) -> Chords:
        feature = self._features[index]
        assert isinstance(feature, Curved)
        return feature.chords(allowed, self._budget)

    def listing_seconds(self, fixed: int) -> float:
        """What it takes to list the axes, which comes before even ``seconds`` is known."""
        if self._is_foregone(fixed):
            return 0
        return sum(select(self._listing_seconds, self.everything ^ fixed))

    def seconds(self, fixed: int) -> float:
        """What counting should take. It is infinite if the space is beyond counting."""
        if self._is_foregone(fixed):
            return 0
        if math.isinf(self.listing_seconds(fixed)):
            return math.inf
        if fixed not in self._seconds:
            self._seconds[fixed] = counting.seconds(*self.question(fixed))
        return self._seconds[fixed]

    def precision(self, fixed: int) -> Fraction:
        if self._always_keeps(fixed):
            return Fraction(1)
        if self._always_loses(fixed):
            return Fraction(0)
        return counting.precision(*self.question(fixed), self._budget, wins_ties=self.wins_ties)
