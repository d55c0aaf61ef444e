"""The space of points that a precision is counted over, built by scoring each value of each feature."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from xlcverify.claims.distribution import Distribution
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numeric import Binned
from xlcverify.oracles.judges.witnesses import Witnesses, candidates
from xlcverify.oracles.solvers import counting
from xlcverify.support.bit_sets import members, select
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.numbers import common_integers

_MOST_INTEGERS = 1 << 21


@dataclass(frozen=True)
class _Stretch:
    """The term at each end of a stretch of values, and its weight. A single value has equal ends.

    A ``whole`` stretch is as many evenly spaced values as its weight.
    """

    one: Fraction
    other: Fraction
    weight: Fraction
    whole: bool = False


def _points(
    feature: Feature, values: Iterable[tuple[Value, int]], budget: Budget
) -> list[_Stretch]:
    weights: Counter[Fraction] = Counter()
    for value, times in values:
        budget.check()
        weights[feature.term(value)] += times
    return [_Stretch(term, term, Fraction(weight)) for term, weight in weights.items()]


def _uniform(feature: Feature, budget: Budget) -> list[_Stretch]:
    if isinstance(feature, Categorical | Binned):
        return _points(feature, ((value, 1) for value in candidates(feature)), budget)
    ends = [
        (p.interval.lower or Fraction(0), p.interval.upper or Fraction(0)) for p in feature.pieces
    ]
    if feature.grid.integer:
        for code in feature.special:
            ends = [
                e
                for a, b in ends
                for e in ([(a, code - 1), (code + 1, b)] if a <= code <= b else [(a, b)])
            ]
        return [
            _Stretch(feature.term(a), feature.term(b), b - a + 1, True) for a, b in ends if a <= b
        ]
    if all(a == b for a, b in ends):
        return _points(feature, ((a, 1) for a, _ in ends), budget)
    return [_Stretch(feature.term(a), feature.term(b), b - a) for a, b in ends if a < b]


class Space:
    """One row's axes, signed so that more favours the prediction."""

    def __init__(self, witnesses: Witnesses, distribution: Distribution, budget: Budget) -> None:
        self._budget = budget
        self._wins_ties = witnesses.wins_ties
        self._everything = witnesses.everything
        if distribution.counts is None:
            self._stretches = [_uniform(feature, budget) for feature in witnesses.features]
        else:
            pairs = zip(witnesses.features, distribution.counts, strict=True)
            self._stretches = [_points(feature, seen.items(), budget) for feature, seen in pairs]
        fixed = [witnesses.row.model.score.bias, *witnesses.terms]
        everywhere = [stretch for axis in self._stretches for stretch in axis]
        steps = ((s.other - s.one) / (s.weight - 1) for s in everywhere if s.whole and s.weight > 1)
        scale = common_integers(
            [*fixed, *steps, *(end for s in everywhere for end in (s.one, s.other))]
        )[1]
        self._scale = scale if witnesses.positive else -scale
        self._bias, *self.own = map(self._scaled, fixed)
        self.least = [
            min(self._scaled(e) for s in axis for e in (s.one, s.other)) for axis in self._stretches
        ]
        self._axes: dict[int, counting.Axis] = {}

    def _scaled(self, term: Fraction) -> int:
        return term.numerator * (self._scale // term.denominator)

    def _axis(self, index: int) -> counting.Axis:
        if index not in self._axes:
            self._budget.check()
            stretches, points, intervals = self._stretches[index], [], []
            if sum(s.weight for s in stretches if s.whole and s.one != s.other) > _MOST_INTEGERS:
                raise OutOfBudgetError("an integer feature has too many values to count")
            for stretch, weight in zip(
                stretches, common_integers([s.weight for s in stretches])[0], strict=True
            ):
                low, high = sorted(map(self._scaled, (stretch.one, stretch.other)))
                if low == high:
                    points.append((low, weight))
                elif stretch.whole:
                    points += [
                        (term, 1) for term in range(low, high + 1, (high - low) // (weight - 1))
                    ]
                else:
                    intervals.append((low, high, weight))
            self._axes[index] = counting.Axis(points, intervals)
        return self._axes[index]

    def _goal(self, fixed: int) -> int:
        return -self._bias - sum(select(self.own, fixed))

    def question(self, fixed: int) -> tuple[list[counting.Axis], int]:
        return list(map(self._axis, members(self._everything ^ fixed))), self._goal(fixed)

    def _always_keeps(self, fixed: int) -> bool:
        """If the least sum keeps the prediction, so does every point, however many there are."""
        return sum(select(self.least, self._everything ^ fixed)) >= self._goal(fixed) + (
            not self._wins_ties
        )

    def can_lose(self, fixed: int) -> bool:
        """Is the precision below 1? It is if the least sum is short, since its neighbourhood has weight."""
        return sum(select(self.least, self._everything ^ fixed)) < self._goal(fixed)

    def seconds(self, fixed: int) -> float:
        return 0 if self._always_keeps(fixed) else counting.seconds(*self.question(fixed))

    def precision(self, fixed: int) -> Fraction:
        if self._always_keeps(fixed):
            return Fraction(1)
        return counting.precision(*self.question(fixed), self._budget, wins_ties=self._wins_ties)
