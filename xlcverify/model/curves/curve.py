"""One smooth function of a column: its term at a value, and its shape between two.

A term is the function's real value, rounded to 20 decimal places. Rounding keeps order, so the
term is monotone wherever the function is. It also makes the least and the greatest term short
decimals that some value attains, where the function's own extremes may be irrational. So a proved
floor and a witness meet exactly, and everything else in the engine stays exact.
"""

import decimal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property

from xlcverify.model.curves.enclosures import Enclosure, UndefinedError, arithmetic
from xlcverify.model.curves.expressions import Expression, Number, Operation, derivative, parse
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import approximate

QUANTUM = Fraction(1, 10**20)
RISING, LEVEL, FALLING = 1, 0, -1

_DIGITS = (38, 152, 1216)  # Each is tried if the one before leaves the term open.
_LARGEST_TERM = Decimal("1e100")
_NARROW = Fraction(1, 10**30)
_REMEMBERED_TERMS = 4096
_TO_NEAREST = Context(200, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX)


def _rounded(number: Decimal) -> Decimal:
    """By way of 40 places, so that an enclosure can settle a value that is exactly halfway."""
    if number.copy_abs() >= _LARGEST_TERM:
        raise UndefinedError("it is 1e100 or more")
    finer = _TO_NEAREST.quantize(number, Decimal("1e-40"))
    return _TO_NEAREST.quantize(finer, Decimal("1e-20"))


def _one_term(values: Enclosure) -> Fraction | None:
    """The term that all these values round to, if there is one."""
    low, high = map(_rounded, values)
    return Fraction(low) if low == high else None


def _is_one_term(values: Enclosure) -> bool:
    return values.magnitude < _LARGEST_TERM and _one_term(values) is not None


def _sum_of(parts: Sequence[Expression]) -> Expression:
    """As a balanced tree, so that many parts do not make it deep."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return Operation("+", (_sum_of(parts[:half]), _sum_of(parts[half:])))


def _sign_of(slopes: Enclosure) -> int | None:
    if slopes.low >= 0:
        return RISING if slopes.high > 0 else LEVEL
    return FALLING if slopes.high <= 0 else None


class Curve:
    """``offset`` plus each formula times its weight. It is undefined wherever one formula is."""

    def __init__(self, weights: Mapping[str, Fraction], offset: Fraction = Fraction(0)) -> None:
        parts = [Operation("*", (Number(weight), parse(text))) for text, weight in weights.items()]
        self.expression = _sum_of([Number(offset), *parts])
        self._terms: dict[Fraction, Fraction] = {}

    @cached_property
    def _slope(self) -> Expression:
        return derivative(self.expression)

    @cached_property
    def _bend(self) -> Expression:
        return derivative(self._slope)

    def at(self, x: Fraction) -> Fraction:
        if (term := self._terms.get(x)) is None:
            if len(self._terms) >= _REMEMBERED_TERMS:
                self._terms.clear()
            term = self._terms[x] = self._evaluated(x)
        return term

    def _evaluated(self, x: Fraction) -> Fraction:
        for digits in _DIGITS:
            why = "it cannot be computed to 20 places"
            operations = arithmetic(digits)
            try:
                term = _one_term(operations.enclose(self.expression, operations.number(x)))
            except UndefinedError as error:
                why = str(error)
                continue
            if term is not None:
                return term
        raise InputError(
            f"the term has no value at {approximate(x, 17)}, since {why}; correct the value, or the bounds"
        )

    def slopes(self, lower: Fraction, upper: Fraction) -> Enclosure:
        """Of the unrounded function. Raises UndefinedError if it may lack one somewhere between these."""
        operations = arithmetic(_DIGITS[0])
        return operations.enclose(self._slope, operations.between(lower, upper))

    def _tight(
        self, function: Expression, slopes: Enclosure, lower: Fraction, upper: Fraction
    ) -> Enclosure:
        """By the mean value theorem. Its excess shrinks with the square of the width."""
        operations, radius = arithmetic(_DIGITS[0]), (upper - lower) / 2
        at_middle = operations.enclose(function, operations.number(lower + radius))
        spread = operations.multiply(slopes, operations.between(-radius, radius))
        return operations.add(at_middle, spread)

    def trend(self, lower: Fraction, upper: Fraction) -> int | None:
        """That the term never falls, never rises or never changes between these; None if that is not shown."""
        operations = arithmetic(_DIGITS[0])
        x = operations.between(lower, upper)
        try:
            values = operations.enclose(self.expression, x)
        except UndefinedError:
            return None
        with suppress(UndefinedError):  # A root has no slope at 0.
            slopes = operations.enclose(self._slope, x)
            if _sign_of(slopes) is None:
                bends = operations.enclose(self._bend, x)
                slopes = slopes.within(self._tight(self._slope, bends, lower, upper))
            if (sign := _sign_of(slopes)) is not None:
                return sign
            values = values.within(self._tight(self.expression, slopes, lower, upper))
        if _is_one_term(values):
            return LEVEL
        if upper - lower < _NARROW:  # A root of a number near 0 halves the digits that are right.
            finer = arithmetic(_DIGITS[1])
            with suppress(UndefinedError):
                if _is_one_term(finer.enclose(self.expression, finer.between(lower, upper))):
                    return LEVEL
        return None

    def distance_from_chord(self, lower: Fraction, upper: Fraction) -> Fraction:
        """A bound on how far the term strays from the line through its ends, where it is monotone."""
        distance = abs(self.at(upper) - self.at(lower))
        with suppress(UndefinedError):
            operations = arithmetic(_DIGITS[0])
            bends = operations.enclose(self._bend, operations.between(lower, upper))
            most = Fraction(_rounded(bends.magnitude)) + QUANTUM
            distance = min(distance, most * (upper - lower) ** 2 / 8)
        return (distance // QUANTUM + 3) * QUANTUM
