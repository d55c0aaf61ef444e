"""A curved term as chords, each within a known distance of it, so that its precision can be enclosed."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from xlcverify.model.curves.curve import QUANTUM, Curve
from xlcverify.model.curves.feature import Curved

_CLOSENESS = Fraction(1, 1 << 14)  # Of the term's whole range.
_MOST_HALVINGS = 40


class Chord(NamedTuple):
    """The terms at the ends of a stretch, its length or count, and how far the curve can stray."""

    one: Fraction
    other: Fraction
    mass: Fraction
    distance: Fraction


def _over_reals(
    curve: Curve, lower: Fraction, upper: Fraction, allowed: Fraction, halvings: int = 0
) -> Iterator[Chord]:
    distance = curve.distance_from_chord(lower, upper)
    if distance <= allowed or halvings == _MOST_HALVINGS:
        yield Chord(curve.at(lower), curve.at(upper), upper - lower, distance)
        return
    middle = (lower + upper) / 2
    yield from _over_reals(curve, lower, middle, allowed, halvings + 1)
    yield from _over_reals(curve, middle, upper, allowed, halvings + 1)


def _over_integers(
    curve: Curve, first: Fraction, last: Fraction, allowed: Fraction
) -> Iterator[Chord]:
    """Matched by quantile, a run of integers is within one step of its interval."""
    one, other = curve.at(first), curve.at(last)
    distance = Fraction(0)
    if first < last:
        step = math.ceil(abs(other - one) / (last - first) / QUANTUM) * QUANTUM
        distance = curve.distance_from_chord(first, last) + step
    if distance <= allowed:
        yield Chord(one, other, last - first + 1, distance)
        return
    middle = Fraction((first + last) // 2)
    yield from _over_integers(curve, first, middle, allowed)
    yield from _over_integers(curve, middle + 1, last, allowed)


def chords_of(feature: Curved) -> Iterator[Chord]:
    """Under the uniform distribution: by length, or over the whole numbers that are no codes."""
    ends = [
        section.curve.at(cut) for section in feature.sections for cut in section.cuts(feature.grid)
    ]
    allowed = max((max(ends) - min(ends)) * _CLOSENESS, 100 * QUANTUM)
    if not feature.grid.integer:
        for section in feature.sections:
            for lower, upper in pairwise(section.cuts(feature.grid)):
                if lower < upper:
                    yield from _over_reals(section.curve, lower, upper, allowed)
        return
    for arc in feature.pieces:
        for first, last in feature.whole_runs(arc.interval):
            yield from _over_integers(arc.curve, first, last, allowed)
