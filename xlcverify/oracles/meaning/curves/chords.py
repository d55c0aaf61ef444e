"""A curved term under the uniform distribution, as straight stretches that stay close to it.

Where the slope is between m and M over a length h, the function is within (M - m) h / 4 of its chord,
by the mean value theorem from each end. Where it has no such slope, a range of its values may still be
narrow enough. Any other interval is halved. One that gets too short to matter is left out.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.meaning.curves.function import TERM_UNIT, Function
from xlcverify.oracles.meaning.features import Stretch
from xlcverify.support.budget import Budget, OutOfBudgetError

_MOST_INTERVALS = 1 << 16
_NEGLIGIBLE = Fraction(1, 1 << 44)  # Of the whole length.


class Section(NamedTuple):
    lower: Fraction
    upper: Fraction
    function: Function


class Chords(NamedTuple):
    """The term is within ``stray`` of the stretches. What was left out still counts in the ``total``."""

    stretches: list[Stretch]
    total: Fraction
    stray: Fraction


class _Chord(NamedTuple):
    one: Fraction
    other: Fraction
    stray: Fraction


def _chord(section: Section, allowed: Fraction) -> _Chord | None:
    lower, upper, function = section
    if lower == upper:
        return _Chord(function.term(lower), function.term(lower), Fraction(0))
    if (slopes := function.slopes(lower, upper)) is not None:
        least, most = slopes
        roundings = 2 * TERM_UNIT if least or most else 0
        stray = (most - least) * (upper - lower) / 4 + roundings
        if stray <= allowed:
            return _Chord(function.term(lower), function.term(upper), stray)
    if (terms := function.terms_between(lower, upper)) is not None:
        least, most = terms
        if most - least <= allowed:
            return _Chord(least, least, most - least)
    return None


def _halves(section: Section, *, whole: bool) -> list[Section]:
    middle = (section.lower + section.upper) / 2
    if not whole:
        return [section._replace(upper=middle), section._replace(lower=middle)]
    last = Fraction(middle // 1)
    return [section._replace(upper=last), section._replace(lower=last + 1)]


def chords_of(
    sections: Iterable[Section], allowed: Fraction, budget: Budget, *, whole: bool
) -> Chords:
    """Over the sections' ``whole`` numbers, or else by length. The stray is at most what is allowed."""

    def weight(section: Section) -> Fraction:
        return section.upper - section.lower + whole

    waiting = [section for section in sections if weight(section) > 0]
    total = sum(map(weight, waiting), Fraction(0))
    stretches: list[Stretch] = []
    stray = Fraction(0)
    for _ in range(_MOST_INTERVALS):
        if not waiting:
            return Chords(stretches, total, stray)
        budget.check()
        section = waiting.pop()
        if (chord := _chord(section, allowed)) is not None:
            stretches.append(Stretch(chord.one, chord.other, weight(section), whole))
            stray = max(stray, chord.stray)
        elif weight(section) > total * _NEGLIGIBLE:
            waiting += _halves(section, whole=whole)
    raise OutOfBudgetError(f"a curve was not followed closely enough in {_MOST_INTERVALS:,} steps")
