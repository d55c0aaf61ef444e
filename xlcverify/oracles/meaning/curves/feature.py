"""A feature whose term is a function of formulas on each of some closed intervals, its *sections*."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Self

from xlcverify.oracles.meaning.curves.chords import Chords, Section, chords_of
from xlcverify.oracles.meaning.curves.function import Function
from xlcverify.oracles.meaning.features import Feature, Stretch
from xlcverify.oracles.meaning.grids import DOWN, UP
from xlcverify.oracles.meaning.intervals import Interval, places_meeting
from xlcverify.oracles.meaning.numeric import Numeric, NumericKeys
from xlcverify.oracles.meaning.values import Rule, Value
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import format_number
from xlcverify.support.polling import polled

_MOST_COUNTED = 1 << 15
_MOST_KEPT_CHORDS = 16


def _sensitivity(formula: Function, bound: Fraction, other: Fraction) -> Fraction:
    """As ``docs/bundle-format.md`` defines it for a growth."""
    reach = abs(bound) / 2**40
    nearby = min(max(other, bound - reach), bound + reach)
    here = formula.term(bound)
    return 1 + abs(here) + 2**40 * abs(formula.term(nearby) - here)


class Curved(Numeric):
    """Its ``intervals`` begin and end at ordinary values, and the term is proved monotone on each."""

    def __init__(self, keys: NumericKeys, sections: Sequence[Section]) -> None:
        super().__init__(keys)
        self.sections = sections
        self._intervals: list[Interval] | None = None
        self._chords: dict[Fraction, Chords] = {}

    def _trimmed(
        self, lower: Fraction, upper: Fraction, barred: Collection[Fraction] = ()
    ) -> Interval | None:
        """From the first to the last value between these two that is neither a code nor barred."""
        while lower <= upper and (self.is_code(lower) or lower in barred):
            lower = self.grid.first_from(lower, UP, strictly=True)
        while lower <= upper and (self.is_code(upper) or upper in barred):
            upper = self.grid.first_from(upper, DOWN, strictly=True)
        return Interval(lower, upper) if lower <= upper else None

    def prove_shape(self, budget: Budget) -> list[Interval]:
        if self._intervals is None:
            found = []
            for lower, upper, function in polled(self.sections, budget, 16):
                cuts = function.cuts(lower, upper, self.grid, budget)
                for place, (start, end) in enumerate(pairwise(cuts)):
                    first = self.grid.first_from(start, UP, strictly=place > 0)
                    found.append(self._trimmed(first, end))
            self._intervals = [interval for interval in found if interval is not None]
        return self._intervals

    @property
    def intervals(self) -> Sequence[Interval]:
        return self.prove_shape(Budget())

    @cached_property
    def stretches(self) -> Sequence[Interval]:
        """One for each section."""
        return [Interval(section.lower, section.upper) for section in self.sections]

    def parts_under(self, rule: Rule) -> Iterator[Interval]:
        """What the rule allows of each interval, from the first such value to the last."""
        if rule.interval is None:
            return
        asked = self.grid.closed(rule.interval)
        for place in places_meeting(self.intervals, asked):
            lower, upper = self.intervals[place].ends()
            lower = lower if asked.lower is None else max(lower, asked.lower)
            upper = upper if asked.upper is None else min(upper, asked.upper)
            if (part := self._trimmed(lower, upper, rule.excluded)) is not None:
                yield part

    def _ordinary_term(self, number: Fraction) -> Fraction:
        last = len(self.sections) - 1
        place = bisect_left(self.sections, number, hi=last, key=lambda section: section.upper)
        if place > 0 and number < self.sections[place].lower:
            raise self._outside(format_number(number))
        return self.sections[place].function.term(number)

    def _landmarks(self, place: int) -> Sequence[Fraction]:
        return self.intervals[place].ends()

    def candidates_under(self, rule: Rule, budget: Budget) -> list[Value]:
        ends = [end for part in polled(self.parts_under(rule), budget) for end in part.ends()]
        codes = [] if rule.interval is None else self.codes_in(rule.interval)
        return [*ends, *codes, *([] if self.missing is None else [None])]

    def bounds(self) -> tuple[Fraction, Fraction]:
        return self.sections[0].lower, self.sections[-1].upper

    def covering(self, value: Value) -> Feature:
        super().covering(value)
        if not isinstance(value, Fraction) or self.is_code(value):
            return self
        first, last = self.sections[0], self.sections[-1]
        if value < first.lower:
            return Curved(self.keys, [first._replace(lower=value), *self.sections[1:]])
        if value > last.upper:
            return Curved(self.keys, [*self.sections[:-1], last._replace(upper=value)])
        return self

    def growth_of_formulas(self, widened: Feature) -> Fraction:
        growths = [Fraction(1)]
        outer = self.sections[0], self.sections[-1]
        for section, old, new in zip(outer, self.bounds(), widened.bounds() or (), strict=True):
            for text in section.function.weights if old != new else ():
                alone = Function(Fraction(0), {text: Fraction(1)})
                growths.append(_sensitivity(alone, new, old) / _sensitivity(alone, old, new))
        return max(growths)

    def less(self, rival: Self) -> "Curved":
        sections = [
            own._replace(function=own.function.less(other.function))
            for own, other in zip(self.sections, rival.sections, strict=True)
        ]
        return Curved(self.keys.less(rival.keys), sections)

    def uniform(self, budget: Budget) -> list[Stretch]:
        """Value by value if they are few. Otherwise only the least and the greatest term are known."""
        length = sum(upper - lower for lower, upper, _ in self.sections)
        if length and not (self.grid.integer and length < _MOST_COUNTED):
            ends = (end for interval in self.intervals for end in interval.ends())
            if not self.grid.integer:  # A section of one value has no length, and so no weight.
                points = {lower for lower, upper, _ in self.sections if lower == upper}
                ends = (end for end in ends if end not in points)
            terms = [self.term(end) for end in ends]
            return [Stretch(min(terms), max(terms), Fraction(1), is_even=min(terms) == max(terms))]
        numbers = (
            lower + step
            for lower, upper, _ in self.sections
            for step in range(int(upper - lower) + 1)
        )
        return self.counted(((x, 1) for x in numbers if not self.is_code(x)), budget)

    def _between_codes(self) -> Iterator[Section]:
        """For whole numbers: each section, from one special code to the next."""
        for lower, upper, function in self.sections:
            codes = sorted(self.codes_in(Interval(lower, upper)))
            for before, after in pairwise([lower - 1, *codes, upper + 1]):
                yield Section(before + 1, after - 1, function)

    def chords(self, allowed: Fraction, budget: Budget) -> Chords:
        """Under the uniform distribution. A power of two is aimed at, so that rows share the work."""
        bits = allowed.numerator.bit_length() - allowed.denominator.bit_length()
        aim = Fraction(2) ** bits
        if aim not in self._chords:
            if len(self._chords) >= _MOST_KEPT_CHORDS:
                self._chords.clear()
            whole = self.grid.integer
            sections = self._between_codes() if whole else self.sections
            self._chords[aim] = chords_of(sections, aim, budget, whole=whole)
        return self._chords[aim]
