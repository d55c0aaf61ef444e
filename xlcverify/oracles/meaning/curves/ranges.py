"""Ranges of real numbers between two decimals, and arithmetic on them that only ever rounds outward."""

from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache

_ZERO, _ONE = Decimal(0), Decimal(1)


class NotDefinedError(ArithmeticError):
    """The range holds a number for which the operation has no value."""


@cache
def _upward(digits: int) -> Context:
    return Context(digits, ROUND_CEILING, MIN_EMIN, MAX_EMAX)


def _minus(number: Decimal) -> Decimal:
    """The operator would round."""
    return number.copy_negate()


@dataclass(frozen=True, slots=True)
class Range:
    """Only the upper end is ever rounded. A lower end is the upper end of the negated result, negated."""

    least: Decimal
    most: Decimal
    digits: int

    def of(self, number: Fraction | int) -> "Range":
        """A constant, with as many digits as this range."""
        return exactly(number, self.digits)

    def __neg__(self) -> "Range":
        return Range(_minus(self.most), _minus(self.least), self.digits)

    def __add__(self, other: "Range") -> "Range":
        add = _upward(self.digits).add
        least = _minus(add(_minus(self.least), _minus(other.least)))
        return Range(least, add(self.most, other.most), self.digits)

    def __sub__(self, other: "Range") -> "Range":
        return self + -other

    def _greatest_product(self, other: "Range") -> Decimal:
        times = _upward(self.digits).multiply
        return max(
            times(self.least, other.least),
            times(self.least, other.most),
            times(self.most, other.least),
            times(self.most, other.most),
        )

    def __mul__(self, other: "Range") -> "Range":
        least = _minus(self._greatest_product(-other))
        return Range(least, self._greatest_product(other), self.digits)

    def _greatest_quotient(self, divisor: "Range") -> Decimal:
        over = _upward(self.digits).divide
        return max(
            over(a, b) for a in (self.least, self.most) for b in (divisor.least, divisor.most)
        )

    def __truediv__(self, divisor: "Range") -> "Range":
        if divisor.least <= 0 <= divisor.most:
            raise NotDefinedError
        least = _minus(self._greatest_quotient(-divisor))
        return Range(least, self._greatest_quotient(divisor), self.digits)

    def __and__(self, other: "Range") -> "Range":
        return Range(max(self.least, other.least), min(self.most, other.most), self.digits)

    def __or__(self, other: "Range") -> "Range":
        return Range(min(self.least, other.least), max(self.most, other.most), self.digits)

    def ends(self) -> tuple["Range", "Range"]:
        return Range(self.least, self.least, self.digits), Range(self.most, self.most, self.digits)

    def _repeated_product(self, times: int) -> "Range":
        if times < 2:
            return self if times else self.of(1)
        half = self._repeated_product(times // 2)
        return half * half * self if times % 2 else half * half

    def __pow__(self, exponent: Fraction) -> "Range":
        """A power is monotone on each side of 0."""
        if exponent < 0:
            return self.of(1) / self**-exponent
        if exponent.denominator == 1:
            first, last = (end._repeated_product(int(exponent)) for end in self.ends())
            has_zero = self.least < 0 < self.most and exponent > 0
            return first | last | self.of(0) if has_zero else first | last
        first, last = (
            (end.log() * self.of(exponent)).exp() if end.least else end for end in self.ends()
        )
        return first | last

    def log(self) -> "Range":
        if self.least <= 0:
            raise NotDefinedError
        return _log(self.least, self.digits) | _log(self.most, self.digits)

    def exp(self) -> "Range":
        return _exp(self.least, self.digits) | _exp(self.most, self.digits)

    def sqrt(self) -> "Range":
        if self.least < 0:
            raise NotDefinedError
        return _sqrt(self.least, self.digits) | _sqrt(self.most, self.digits)


@lru_cache(maxsize=1 << 12)
def exactly(number: Fraction | int, digits: int) -> Range:
    over, denominator = _upward(digits).divide, Decimal(number.denominator)
    least = _minus(over(Decimal(-number.numerator), denominator))
    return Range(least, over(Decimal(number.numerator), denominator), digits)


def _beside(nearest: Decimal, digits: int) -> Range:
    """``decimal`` rounds ln, exp and sqrt to the nearest, whatever the context says."""
    context = _upward(digits)
    return Range(context.next_minus(nearest), context.next_plus(nearest), digits)


@lru_cache(maxsize=1 << 12)
def _log(number: Decimal, digits: int) -> Range:
    return exactly(0, digits) if number == _ONE else _beside(_upward(digits).ln(number), digits)


@lru_cache(maxsize=1 << 12)
def _exp(number: Decimal, digits: int) -> Range:
    if number == _ZERO:
        return exactly(1, digits)
    around = _beside(_upward(digits).exp(number), digits)
    return Range(max(around.least, _ZERO), around.most, digits)


def _sqrt(number: Decimal, digits: int) -> Range:
    if number in (_ZERO, _ONE):
        return Range(number, number, digits)
    return _beside(_upward(digits).sqrt(number), digits)
