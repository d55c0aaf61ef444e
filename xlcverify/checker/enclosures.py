"""Two decimals that hold a real number between them, and arithmetic that keeps that true.

Each operation is done twice, rounding down and rounding up. Python's `decimal` gives ln, exp and sqrt
to the nearest, so their neighbours hold the true value. An operation that may be undefined somewhere
in its operand raises ArithmeticError, as `decimal` itself does for a number that is too large.
"""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from itertools import count, product
from statistics import NormalDist
from typing import NamedTuple

LEAST_CHANCE = Fraction(1, 10**12)


class Enclosure(NamedTuple):
    below: Decimal
    above: Decimal


def defined_if(holds: bool) -> None:
    if not holds:
        raise ArithmeticError("a formula is undefined")


def hull(*parts: Enclosure) -> Enclosure:
    return Enclosure(min(part.below for part in parts), max(part.above for part in parts))


def overlap(one: Enclosure, other: Enclosure) -> Enclosure:
    return Enclosure(max(one.below, other.below), min(one.above, other.above))


class Outward:
    """The arithmetic, to a number of significant digits."""

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.floor = Context(digits, ROUND_FLOOR, MIN_EMIN, MAX_EMAX)
        self.ceiling = Context(digits, ROUND_CEILING, MIN_EMIN, MAX_EMAX)

    def constant(self, value: Fraction | int) -> Enclosure:
        ratio = value.numerator, value.denominator
        return Enclosure(self.floor.divide(*ratio), self.ceiling.divide(*ratio))

    def at_corners(self, operation: str, left: Enclosure, right: Enclosure) -> Enclosure:
        """For add, subtract, multiply and divide, which are monotone in each operand."""
        defined_if(operation != "divide" or right.below > 0 or right.above < 0)
        corners = list(product(left, right))
        down, up = getattr(self.floor, operation), getattr(self.ceiling, operation)
        return Enclosure(min(down(*at) for at in corners), max(up(*at) for at in corners))

    def plus(self, left: Enclosure, right: Enclosure) -> Enclosure:
        below = self.floor.add(left.below, right.below)
        return Enclosure(below, self.ceiling.add(left.above, right.above))

    def times(self, left: Enclosure, right: Enclosure) -> Enclosure:
        return self.at_corners("multiply", left, right)

    def rising(self, function: str, operand: Enclosure) -> Enclosure:
        """For log, exp, sqrt and probit."""
        return hull(*(function_at(function, end, self.digits) for end in operand))

    def power(self, base: Enclosure, exponent: Fraction) -> Enclosure:
        if exponent < 0:
            return self.at_corners("divide", self.constant(1), self.power(base, -exponent))
        places = [*base, Decimal(0)] if base.below < 0 < base.above else [*base]
        return hull(*(self.power_at(Enclosure(place, place), exponent) for place in places))

    def power_at(self, point: Enclosure, exponent: Fraction) -> Enclosure:
        if exponent.denominator > 1:
            if point.above == 0:
                return point
            logarithm = self.rising("log", point)
            return self.rising("exp", self.times(self.constant(exponent), logarithm))
        found = self.constant(1)
        for bit in bin(exponent.numerator)[2:]:
            found = self.times(found, found)
            found = self.times(found, point) if bit == "1" else found
        return found

    def root_of_two_pi(self) -> Enclosure:
        root = near_root_of_two_pi(self.digits + 10)
        return Enclosure(self.floor.next_minus(root), self.ceiling.next_plus(root))


@lru_cache(maxsize=2**13)
def function_at(function: str, number: Decimal, digits: int) -> Enclosure:
    if function == "probit":
        return probit_at(number, digits)
    defined_if(function == "exp" or number > 0 or (function == "sqrt" and number == 0))
    context = Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    nearest = getattr(context, "ln" if function == "log" else function)(number)
    if not any(context.flags.values()):  # It is exact.
        return Enclosure(nearest, nearest)
    return Enclosure(context.next_minus(nearest), context.next_plus(nearest))


@lru_cache(maxsize=8)
def near_root_of_two_pi(digits: int) -> Decimal:
    """By 2 pi = 4 (1 + 1/3 + (1 * 2)/(3 * 5) + ...), whose terms fall by half or more."""
    with localcontext(Context(digits + 10)):
        total, term = Decimal(0), Decimal(4)
        for place in range(1, 4 * digits):
            total += term
            term = term * place / (2 * place + 1)
        return total.sqrt()


def probit_at(chance: Decimal, digits: int) -> Enclosure:
    """Solves z + z**3/3 + z**5/(3 * 5) + ... = (chance - 1/2) sqrt(2 pi) exp(z**2 / 2) by Newton's method.

    The two sides' difference is how far the distribution function is from the chance, over its slope.
    So once that is tiny, z is off by about as much. Forty more digits cover every rounding here.
    """
    defined_if(LEAST_CHANCE <= chance <= 1 - LEAST_CHANCE)
    with localcontext(Context(digits + 40)):
        z = Decimal(NormalDist().inv_cdf(float(chance)))
        scaled = (chance - Decimal("0.5")) * near_root_of_two_pi(digits + 40)
        margin = Decimal(10) ** -digits
        while True:
            series, term = Decimal(0), z
            for odd in count(3, 2):
                if series + term == series:
                    break
                series += term
                term = term * z * z / odd
            difference = scaled * (z * z / 2).exp() - series
            if abs(difference) < margin / 1000:
                return Enclosure(z - margin, z + margin)
            z += difference
