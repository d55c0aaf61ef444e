"""A curved term, cut into pieces on each of which it is proved to be monotone.

The term is the real value of a weighted sum of formulas, rounded to 40 decimal places and then to 20.
Rounding keeps order. So the term is monotone on an interval if the sum's slope keeps one sign there,
or if all the sum's values there round alike, or if the interval has only two values of the grid.
An interval for which none of these is shown is halved. Neighbours that go the same way are joined.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

from xlcverify.checker.arithmetic import End, Grid
from xlcverify.checker.effort import need_within_limit
from xlcverify.checker.enclosures import Enclosure, Outward, defined_if, hull, overlap
from xlcverify.checker.features import Feature, NumericFeature, Piece, Value
from xlcverify.checker.findings import MALFORMED, Finding, need
from xlcverify.checker.formulas import Expansion, Series, read_formula

USUAL = Outward(40)
EVER_FINER = (USUAL, Outward(180), Outward(1400))
NARROW = Fraction(1, 10**30)  # Across less, a root near 0 needs more digits to be shown level.
MOST_HALVINGS = 20_000
TERM_PLACES = Context(150, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX)


def rounded_term(number: Decimal) -> Decimal:
    defined_if(number.copy_abs() < 10**100)
    for unit in ("1e-40", "1e-20"):
        number = TERM_PLACES.quantize(number, Decimal(unit))
    return number


def ways_of(slope: Enclosure) -> set[int]:
    """1 if the function never falls, and -1 if it never rises."""
    return {way for way, holds in ((1, slope.below >= 0), (-1, slope.above <= 0)) if holds}


class Curve:
    def __init__(self, offset: Fraction, weights: Mapping[str, Fraction]) -> None:
        self.offset = offset
        self.weights = weights
        self.parts = [(weight, read_formula(text)) for text, weight in weights.items()]
        self.known_terms: dict[Fraction, Fraction] = {}

    def series(self, x: Enclosure, length: int, outward: Outward = USUAL) -> Series:
        about = Expansion(outward, x, length)
        total = about.constant(self.offset)
        for weight, formula in self.parts:
            total = about.add(total, about.scale(weight, formula(about)))
        return total

    def __call__(self, x: Fraction) -> Fraction:
        if x not in self.known_terms:
            if len(self.known_terms) > MOST_HALVINGS:
                self.known_terms.clear()
            self.known_terms[x] = self.settled_term(x)
        return self.known_terms[x]

    def settled_term(self, x: Fraction) -> Fraction:
        for outward in EVER_FINER:
            with suppress(ArithmeticError):
                below, above = map(rounded_term, self.series(outward.constant(x), 1, outward)[0])
                if below == above:
                    return Fraction(below)
        raise Finding(MALFORMED, f"a curved term has no value at {float(x)}")

    def size_at(self, x: Fraction, other: Fraction) -> Fraction:
        """What the float model's rounding error is in proportion to: the value, and the slope times x."""
        nearby = sorted([x - x / 2**40, other, x + x / 2**40])[1]
        return 1 + abs(self(x)) + 2**40 * abs(self(nearby) - self(x))

    def ways_shown(self, lower: Fraction, upper: Fraction) -> set[int]:
        """The mean value theorem about the middle narrows first the slope, and then the value."""
        x = hull(USUAL.constant(lower), USUAL.constant(upper))
        try:
            (value,) = self.series(x, 1)
        except ArithmeticError:
            return set()
        with suppress(ArithmeticError):
            slope = self.series(x, 2)[1]
            if not ways_of(slope):
                middle = self.series(USUAL.constant((lower + upper) / 2), 2)
                width = hull(USUAL.constant(lower - upper), USUAL.constant(upper - lower))
                half_bend = self.series(x, 3)[2]
                slope = overlap(slope, USUAL.plus(middle[1], USUAL.times(half_bend, width)))
                value = overlap(value, USUAL.plus(middle[0], USUAL.times(slope, width)))
            if ways_of(slope):
                return ways_of(slope)
        with suppress(ArithmeticError):
            if upper - lower < NARROW:
                finer = EVER_FINER[1]
                (value,) = self.series(hull(finer.constant(lower), finer.constant(upper)), 1, finer)
            if rounded_term(value.below) == rounded_term(value.above):
                return {1, -1}
        return set()

    def monotone_pieces(self, lower: Fraction, upper: Fraction, grid: Grid) -> list[Piece]:
        """Neighbours share an end."""
        starts, ways = [lower], {1, -1}
        start, stops = lower, [upper]
        halvings = 0
        while stops:
            stop = stops[-1]
            following = Fraction(grid.first_value(End(start, 1), 1, ()).at)
            if following >= stop:
                shown = {way for way in (1, -1) if way * (self(stop) - self(start)) >= 0}
            else:
                shown = self.ways_shown(start, stop)
            if shown:
                if not ways & shown:
                    starts.append(start)
                ways = ways & shown or shown
                start = stops.pop()
            else:
                halvings += 1
                need_within_limit(halvings, MOST_HALVINGS, "a curve's shape is too intricate")
                middle = Fraction(grid.first_value(End((start + stop) / 2), -1, ()).at)
                stops.append(max(following, middle))
        return [Piece(End(a), End(b), self) for a, b in zip(starts, [*starts[1:], upper])]


class CurvedFeature(NumericFeature):
    """Every piece has a Curve. A piece that holds only special codes has no extreme terms."""

    def outer_curves(self) -> list[Curve]:
        curves = [piece.term_at for piece in (self.pieces[0], self.pieces[-1])]
        return [curve for curve in curves if isinstance(curve, Curve)]

    def widened_to(self, value: Value) -> Feature:
        number = self.ordinary(value)
        lower, upper = (Fraction(bound) for bound in self.bounds())
        if number is None or lower <= number <= upper:
            return self
        first, last = self.outer_curves()
        if number < lower:
            pieces = [*first.monotone_pieces(number, lower, self.grid), *self.pieces]
        else:
            pieces = [*self.pieces, *last.monotone_pieces(upper, number, self.grid)]
        return CurvedFeature(self.name, self.missing, self.grid, pieces, self.codes)

    def growth_of_formulas(self, widened: NumericFeature) -> Fraction:
        growth = Fraction(1)
        for curve, old, new in zip(self.outer_curves(), self.bounds(), widened.bounds()):
            for text in curve.weights:
                formula = Curve(Fraction(0), {text: Fraction(1)})
                ends = Fraction(old), Fraction(new)
                growth = max(growth, formula.size_at(*ends[::-1]) / formula.size_at(*ends))
        return growth


def cut_into_monotone_pieces(stated: NumericFeature) -> CurvedFeature:
    """`stated` has the pieces of the model file."""
    grid = stated.grid
    need(grid.formats or grid.integer, "a curved feature takes any rational", MALFORMED)
    pieces: list[Piece] = []
    for lower, upper, curve in stated.pieces:
        assert isinstance(curve, Curve)
        pieces += curve.monotone_pieces(Fraction(lower.at), Fraction(upper.at), grid)
    return CurvedFeature(stated.name, stated.missing, grid, pieces, stated.codes)
