"""The space of points that a precision is counted over, built by scoring each value of each feature."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

from xlcverify.model.budget import Budget, OutOfBudgetError
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.distribution import Distribution
from xlcverify.model.numbers import common_integers
from xlcverify.model.numeric import Binned
from xlcverify.model.sets import select
from xlcverify.oracles import counting
from xlcverify.oracles.witnesses import Witnesses, candidates

_MOST_INTEGERS = 1 << 20

_Stretch = tuple[Fraction, Fraction, Fraction]
"""The term at each end of a stretch of values, and its weight. A single value has equal ends."""


def _points(
    feature: Feature, values: Iterable[tuple[Value, int]], budget: Budget
) -> list[_Stretch]:
    weights: Counter[Fraction] = Counter()
    for value, times in values:
        budget.check()
        weights[feature.term(value)] += times
    return [(term, term, Fraction(weight)) for term, weight in weights.items()]


def _uniform(feature: Feature, budget: Budget) -> list[_Stretch]:
    if isinstance(feature, Categorical | Binned):
        return _points(feature, ((value, 1) for value in candidates(feature)), budget)
    ends = [
        (p.interval.lower or Fraction(0), p.interval.upper or Fraction(0)) for p in feature.pieces
    ]
    length = sum(upper - lower for lower, upper in ends)
    if length and not feature.grid.integer:
        return [
            (feature.term(lower), feature.term(upper), upper - lower)
            for lower, upper in ends
            if lower < upper
        ]
    if length > _MOST_INTEGERS:
        raise OutOfBudgetError("an integer feature has too many values to count")
    values = (lower + step for lower, upper in ends for step in range(int(upper - lower) + 1))
    return _points(
        feature, ((value, 1) for value in values if value not in feature.special), budget
    )


class Space:
    """One row's axes, signed so that more favours the prediction."""

    def __init__(self, witnesses: Witnesses, distribution: Distribution, budget: Budget) -> None:
        self._budget = budget
        self._wins_ties = witnesses.wins_ties
        self._everything = witnesses.everything
        if distribution.counts is None:
            stretches = [_uniform(feature, budget) for feature in witnesses.features]
        else:
            pairs = zip(witnesses.features, distribution.counts, strict=True)
            stretches = [_points(feature, seen.items(), budget) for feature, seen in pairs]
        fixed = [witnesses.row.model.score.bias, *witnesses.terms]
        scale = common_integers(
            [*fixed, *(end for axis in stretches for s in axis for end in s[:2])]
        )[1]
        scale *= 1 if witnesses.positive else -1

        def scaled(term: Fraction) -> int:
            return term.numerator * (scale // term.denominator)

        self._bias, *self.own = map(scaled, fixed)
        self.axes = []
        for axis in stretches:
            weights = common_integers([weight for *_, weight in axis])[0]
            spans = [
                (scaled(one), scaled(other), w)
                for (one, other, _), w in zip(axis, weights, strict=True)
            ]
            points = [(one, weight) for one, other, weight in spans if one == other]
            intervals = [
                (min(one, other), max(one, other), w) for one, other, w in spans if one != other
            ]
            self.axes.append(counting.Axis(points, intervals))
        self.least = [min(axis.ends) for axis in self.axes]

    def question(self, fixed: int) -> tuple[list[counting.Axis], int]:
        return list(select(self.axes, self._everything ^ fixed)), -self._bias - sum(
            select(self.own, fixed)
        )

    def _always_keeps(self, fixed: int) -> bool:
        """If the least sum keeps the prediction, so does every point, however many there are."""
        return sum(select(self.least, self._everything ^ fixed)) >= self.question(fixed)[1] + (
            not self._wins_ties
        )

    def can_lose(self, fixed: int) -> bool:
        """Is the precision below 1? It is if the least sum is short, since its neighbourhood has weight."""
        return sum(select(self.least, self._everything ^ fixed)) < self.question(fixed)[1]

    def seconds(self, fixed: int) -> float:
        return 0 if self._always_keeps(fixed) else counting.seconds(*self.question(fixed))

    def precision(self, fixed: int) -> Fraction:
        if self._always_keeps(fixed):
            return Fraction(1)
        return counting.precision(*self.question(fixed), self._budget, wins_ties=self._wins_ties)
