"""From a row and a distribution to a question about a sum of independent variables.

Each term is signed so that more favours the prediction, shifted so that its least value is 0,
and scaled to integers. The prediction stays when the free terms sum past a threshold.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, pairwise
from weakref import WeakKeyDictionary

from xlcverify.claims.distribution import Distribution
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.numeric import Binned, Numeric
from xlcverify.model.rows import Row
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.numbers import common_integers

_LISTED_INTEGERS = 1 << 12
_FINE = 1 << 32  # Lets a grid be finer than the weights' own unit, which intervals need.


@dataclass
class _Terms:
    """A term's distribution in the model's own numbers, with equal values collapsed."""

    atoms: dict[Fraction, Fraction] = field(default_factory=dict)
    segments: list[tuple[Fraction, Fraction, Fraction]] = field(default_factory=list)
    blur: Fraction = Fraction(0)

    def add(self, one: Fraction, other: Fraction, mass: Fraction | int) -> None:
        if one == other:
            self.atoms[one] = self.atoms.get(one, Fraction(0)) + mass
        else:
            self.segments.append((one, other, Fraction(mass)))


def _over_intervals(feature: Numeric, terms: _Terms) -> None:
    spans = [
        (p, p.interval.lower or Fraction(0), p.interval.upper or Fraction(0))
        for p in feature.pieces
    ]
    if not feature.grid.integer:
        only_points = all(lower == upper for _, lower, upper in spans)
        for piece, lower, upper in spans:
            if only_points or lower < upper:
                terms.add(piece.at(lower), piece.at(upper), upper - lower or 1)
        return
    for piece, lower, upper in spans:
        cuts = [lower - 1, *sorted(c for c in feature.special if lower < c < upper), upper + 1]
        for before, after in pairwise(cuts):
            if piece.weight and upper - lower <= _LISTED_INTEGERS:
                for x in range(int(before) + 1, int(after)):
                    terms.add(term := piece.at(Fraction(x)), term, 1)
            elif after - before > 1:
                # Matched by quantile, a run of integers is within one step of its interval.
                terms.add(piece.at(before + 1), piece.at(after - 1), after - before - 1)
                terms.blur = max(terms.blur, abs(piece.weight))


def _terms(feature: Feature, seen: Mapping[Value, int] | None) -> _Terms:
    terms = _Terms()
    if seen is not None:
        for value, times in seen.items():
            terms.add(term := feature.term(value), term, times)
    elif isinstance(feature, Categorical | Binned):
        listed = (
            [*feature.weights.values(), feature.other]
            if isinstance(feature, Categorical)
            else [*feature.weights, *feature.special.values()]
        )
        for weight, times in Counter([*listed, feature.missing]).items():
            if weight is not None:
                terms.add(weight, weight, times)
    else:
        _over_intervals(feature, terms)
    return terms


_known: WeakKeyDictionary[Distribution, WeakKeyDictionary[Feature, _Terms]] = WeakKeyDictionary()


def terms_of(model: Model, index: int, distribution: Distribution) -> _Terms:
    if (known := _known.get(distribution)) is None:
        known = _known[distribution] = WeakKeyDictionary()
    if (terms := known.get(feature := model.features[index])) is None:
        seen = distribution.counts[index] if distribution.counts else None
        terms = known[feature] = _terms(feature, seen)
    return terms


@dataclass(frozen=True)
class Law:
    """Points with a mass, and intervals with a mass spread evenly; ``own`` is the row's value.

    If ``blur`` is not 0 the intervals stand for many integers, each within that distance,
    and an interval's mass is how many.
    """

    atoms: list[tuple[int, int]]
    segments: list[tuple[int, int, int]]
    own: int
    blur: int

    @cached_property
    def mass(self) -> int:
        return sum(mass for *_, mass in chain(self.atoms, self.segments))

    @cached_property
    def span(self) -> int:
        return max(part[-2] for part in chain(self.atoms, self.segments))

    @cached_property
    def can_be_zero(self) -> bool:
        """Does the least value have a probability above 0?"""
        return bool(self.blur) or any(value == 0 for value, _ in self.atoms)


@dataclass(frozen=True)
class Problem:
    """The prediction stays when all the terms sum to more than ``threshold``, or to it exactly if ``wins_ties``."""

    laws: list[Law]
    threshold: int
    wins_ties: bool

    @cached_property
    def varying(self) -> int:
        """The features whose term is not constant."""
        return mask_of(i for i, law in enumerate(self.laws) if law.span)

    def threshold_with(self, fixed: int) -> int:
        return self.threshold - sum(law.own for law in select(self.laws, fixed))


def problem_of(row: Row, positive: bool, distribution: Distribution) -> Problem:
    model, sign = row.model, 1 if positive else -1
    every = [terms_of(model, index, distribution) for index in range(len(model.features))]
    numbers = [model.score.bias]
    for feature, value, terms in zip(model.features, row.values, every, strict=True):
        numbers += [
            feature.term(value),
            terms.blur,
            *terms.atoms,
            *(e for s in terms.segments for e in s[:2]),
        ]
    scaled = (sign * _FINE * number for number in common_integers(numbers)[0])

    threshold, laws = -next(scaled), []
    for terms in every:
        own, blur = next(scaled), abs(next(scaled))
        masses = iter(common_integers([*terms.atoms.values(), *(s[2] for s in terms.segments)])[0])
        atoms = [(next(scaled), next(masses)) for _ in terms.atoms]
        segments = [(*sorted((next(scaled), next(scaled))), next(masses)) for _ in terms.segments]
        least = min(part[0] for part in chain(atoms, segments))
        threshold -= least
        laws.append(
            Law(
                [(value - least, mass) for value, mass in atoms],
                [(low - least, high - least, mass) for low, high, mass in segments],
                own - least,
                blur,
            )
        )
    return Problem(laws, threshold, model.is_positive(0) == positive)
