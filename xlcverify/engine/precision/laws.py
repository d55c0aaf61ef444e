"""From a row and a distribution to a question about a sum of independent variables.

Each term is signed so that more favours the prediction, shifted so that its least value is 0,
and scaled to integers. The prediction stays when the free terms sum past a threshold.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain
from weakref import WeakKeyDictionary

from xlcverify.claims.distribution import Distribution
from xlcverify.engine.precision.chords import chords_of
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.curves.feature import Curved
from xlcverify.model.numeric import Binned, Piecewise, Real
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
    is_curved: bool = False

    def add(self, one: Fraction, other: Fraction, mass: Fraction | int) -> None:
        if one == other:
            self.atoms[one] = self.atoms.get(one, Fraction(0)) + mass
        else:
            self.segments.append((one, other, Fraction(mass)))


def _over_intervals(feature: Real | Piecewise, terms: _Terms) -> None:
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
        for first, last in feature.whole_runs(piece.interval):
            if piece.weight and upper - lower <= _LISTED_INTEGERS:
                for x in range(int(first), int(last) + 1):
                    terms.add(term := piece.at(Fraction(x)), term, 1)
            else:
                # Matched by quantile, a run of integers is within one step of its interval.
                terms.add(piece.at(first), piece.at(last), last - first + 1)
                terms.blur = max(terms.blur, abs(piece.weight))


def _over_curve(feature: Curved, terms: _Terms) -> None:
    length = sum(section.upper - section.lower for section in feature.sections)
    if length and not (feature.grid.integer and length <= _LISTED_INTEGERS):
        terms.is_curved = True
        for chord in chords_of(feature):
            terms.add(chord.one, chord.other, chord.mass)
            terms.blur = max(terms.blur, chord.distance)
        return
    for section in feature.sections:
        for step in range(int(section.upper - section.lower) + 1):
            if (value := section.lower + step) not in feature.special:
                terms.add(term := section.curve.at(value), term, 1)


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
    elif isinstance(feature, Curved):
        _over_curve(feature, terms)
    else:
        assert isinstance(feature, Real | Piecewise)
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

    If ``blur`` is not 0 the parts stand for values within that distance. Those are the points of a
    curve if it ``is_curved``. Otherwise they are many integers, and an interval's mass is how many.
    """

    atoms: list[tuple[int, int]]
    segments: list[tuple[int, int, int]]
    own: int
    blur: int
    is_curved: bool = False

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
                terms.is_curved,
            )
        )
    return Problem(laws, threshold, model.is_positive(0) == positive)
