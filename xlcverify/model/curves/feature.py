"""A feature whose term is a sum of weighted formulas, on each of some closed intervals."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Self

from xlcverify.model.curves.curve import Curve
from xlcverify.model.curves.expressions import parse
from xlcverify.model.curves.turns import trend_between, turning_points
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Interval, Numeric
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import approximate
from xlcverify.support.text import quoted

MAX_SECTIONS = 20_000
MAX_FORMULAS = 200
_NUDGE = 2**40


def _size(curve: Curve, x: Fraction, towards: Fraction) -> Fraction:
    """Its value, and its slope times x, which is what a rounding of x is multiplied by."""
    step = min(abs(x) / _NUDGE, abs(towards - x))
    nudged = x + step if towards > x else x - step
    return 1 + abs(curve.at(x)) + _NUDGE * abs(curve.at(nudged) - curve.at(x))


@dataclass(frozen=True)
class Section:
    """``offset`` plus each formula of x times its weight, on a closed interval."""

    lower: Fraction
    upper: Fraction
    offset: Fraction
    weights: Mapping[str, Fraction] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.weights) > MAX_FORMULAS:
            raise InputError(f"a piece has over {MAX_FORMULAS} formulas; merge some")
        for formula in self.weights:
            parse(formula)

    @cached_property
    def curve(self) -> Curve:
        return Curve(self.weights, self.offset)

    @cached_property
    def _turns(self) -> dict[Grid, list[Fraction]]:
        """Kept here, so that a row which widens one section does not pay for the others again."""
        return {}

    def cuts(self, grid: Grid) -> list[Fraction]:
        """Its bounds, and the values between at which the term turns."""
        if grid not in self._turns:
            self._turns[grid] = turning_points(self.curve, self.lower, self.upper, grid)
        return [self.lower, *self._turns[grid], self.upper]

    def less(self, rival: Self) -> Self:
        weights = {text: weight - rival.weights[text] for text, weight in self.weights.items()}
        return replace(self, offset=self.offset - rival.offset, weights=weights)

    def growth(self, bound: Fraction, new_bound: Fraction) -> Fraction:
        """How many times as large a formula's rounding error can get when a bound moves outward."""
        curves = (Curve({formula: Fraction(1)}) for formula in self.weights)
        ratios = (
            _size(curve, new_bound, bound) / _size(curve, bound, new_bound) for curve in curves
        )
        return max(ratios, default=Fraction(1))


@dataclass(frozen=True, eq=False)
class Arc:
    """A closed interval on which a curve is monotone."""

    interval: Interval
    curve: Curve
    trend: int

    def at(self, value: Fraction) -> Fraction:
        return self.curve.at(value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Curved(Numeric):
    """Its pieces are arcs, found when first needed. The gaps between sections are outside the domain."""

    kind = "curved"

    sections: tuple[Section, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.grid.discrete:
            raise InputError(
                'a curved feature takes floats or whole numbers; add "inputs": "float64" or "integer": true'
            )
        if len(self.sections) > MAX_SECTIONS:
            raise InputError(f"there are over {MAX_SECTIONS:,} pieces; merge some")
        self._require_ascending_intervals([(s.lower, s.upper) for s in self.sections])

    @property
    def bounds(self) -> Interval:
        return Interval(self.sections[0].lower, self.sections[-1].upper)

    def _ordinary(self, value: Fraction, way: int, *, strictly: bool) -> Fraction:
        """The first value from here, up or down, that is no special code."""
        while strictly or (self.special and value in self.special):
            value, strictly = self.grid.beside(value, way, strictly=True), False
        return value

    def _arcs(self, section: Section) -> Iterator[Arc]:
        curve = section.curve
        for place, (start, end) in enumerate(pairwise(section.cuts(self.grid))):
            lower = self._ordinary(start, 1, strictly=place > 0)
            upper = self._ordinary(end, -1, strictly=False)
            if lower <= upper:
                trend = trend_between(curve.at(lower), curve.at(upper))
                yield Arc(Interval(lower, upper), curve, trend)

    @cached_property
    def pieces(self) -> tuple[Arc, ...]:
        with located(f"feature {quoted(self.name)}"):
            return tuple(arc for section in self.sections for arc in self._arcs(section))

    def piece_at(self, value: Fraction) -> Arc:
        place = bisect_right(self.pieces, value, key=lambda arc: arc.interval.lower or ZERO)
        return self.pieces[max(0, place - 1)]

    def section_at(self, value: Fraction) -> Section:
        place = max(0, bisect_right(self.sections, value, key=lambda s: s.lower) - 1)
        if place + 1 < len(self.sections) and value > self.sections[place].upper:
            raise InputError(
                f"{approximate(value, 17)} falls between two pieces; correct it, or extend a piece"
            )
        return self.sections[place]

    def _ordinary_term(self, value: Fraction) -> Fraction:
        return self.section_at(value).curve.at(value)

    def covering(self, value: Fraction) -> Self:
        first, last = self.sections[0], self.sections[-1]
        if first.lower <= value <= last.upper or value in self.special:
            return self
        return self.between(min(first.lower, value), max(last.upper, value))

    def between(self, lower: Fraction, upper: Fraction) -> Self:
        """With the outer sections ending at these bounds."""
        sections = list(self.sections)
        if lower != sections[0].lower:
            sections[0] = replace(sections[0], lower=lower)
        if upper != sections[-1].upper:
            sections[-1] = replace(sections[-1], upper=upper)
        return replace(self, sections=tuple(sections))

    def growth_to(self, wider: Self) -> Fraction:
        """How many times as large its formulas get at the other's bounds."""
        first, last = self.sections[0], self.sections[-1]
        lower, upper = wider.sections[0].lower, wider.sections[-1].upper
        growths = [Fraction(1)]
        if lower < first.lower:
            growths.append(first.growth(first.lower, lower))
        if upper > last.upper:
            growths.append(last.growth(last.upper, upper))
        return max(growths)
