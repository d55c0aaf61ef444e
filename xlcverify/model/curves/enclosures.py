"""Interval arithmetic: two decimals that are certain to hold a formula's real value between them.

Sums, products and quotients round outward. ``decimal`` gives log, exp and sqrt correctly rounded, on
every platform, so the neighbouring decimals enclose those.
"""

import decimal
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from xlcverify.model.curves import normal
from xlcverify.model.curves.expressions import Expression, Number, Operation, Variable

_ZERO, _ONE = Decimal(0), Decimal(1)
_EXACT = {("ln", _ONE): _ZERO, ("exp", _ZERO): _ONE, ("sqrt", _ZERO): _ZERO, ("sqrt", _ONE): _ONE}


class UndefinedError(ArithmeticError):
    """An operand may be outside its operation's domain. A narrower interval can show that it is not."""


class Enclosure(NamedTuple):
    low: Decimal
    high: Decimal

    @property
    def magnitude(self) -> Decimal:
        return max(self.low.copy_abs(), self.high.copy_abs())

    def within(self, other: "Enclosure") -> "Enclosure":
        """What both say of the same number."""
        return Enclosure(max(self.low, other.low), min(self.high, other.high))


def _context(digits: int, rounding: str) -> Context:
    traps = [decimal.Overflow, decimal.InvalidOperation, decimal.DivisionByZero]
    return Context(digits, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[*traps])


@lru_cache(maxsize=1 << 13)
def _around(function: str, argument: Decimal, digits: int) -> Enclosure:
    if (exact := _EXACT.get((function, argument))) is not None:
        return Enclosure(exact, exact)
    context = _context(digits, decimal.ROUND_HALF_EVEN)
    nearest = getattr(context, function)(argument)
    return Enclosure(context.next_minus(nearest), context.next_plus(nearest))


def _whole_power(base: Decimal, exponent: int, context: Context) -> Decimal:
    """Of a base that is not negative, so that every rounding errs the same way."""
    result = _ONE
    for bit in f"{exponent:b}":
        result = context.multiply(result, result)
        if bit == "1":
            result = context.multiply(result, base)
    return result


class Arithmetic:
    """The operations on enclosures, to so many significant digits."""

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self._down = _context(digits, decimal.ROUND_FLOOR)
        self._up = _context(digits, decimal.ROUND_CEILING)
        self._operations: dict[str, Callable[..., Enclosure]] = {
            "+": self.add,
            "-": self.subtract,
            "*": self.multiply,
            "/": self.divide,
            "log": self.log,
            "exp": self.exp,
            "sqrt": self.sqrt,
            "probit": self.probit,
            "density": self.density,
        }

    def number(self, value: Fraction) -> Enclosure:
        numerator, denominator = map(Decimal, value.as_integer_ratio())
        return Enclosure(
            self._down.divide(numerator, denominator), self._up.divide(numerator, denominator)
        )

    def between(self, lower: Fraction, upper: Fraction) -> Enclosure:
        return Enclosure(self.number(lower).low, self.number(upper).high)

    def add(self, left: Enclosure, right: Enclosure) -> Enclosure:
        return Enclosure(self._down.add(left.low, right.low), self._up.add(left.high, right.high))

    def subtract(self, left: Enclosure, right: Enclosure) -> Enclosure:
        return Enclosure(
            self._down.subtract(left.low, right.high), self._up.subtract(left.high, right.low)
        )

    def multiply(self, left: Enclosure, right: Enclosure) -> Enclosure:
        corners = [(one, other) for one in left for other in right]
        return Enclosure(
            min(self._down.multiply(*corner) for corner in corners),
            max(self._up.multiply(*corner) for corner in corners),
        )

    def divide(self, left: Enclosure, right: Enclosure) -> Enclosure:
        if right.low <= 0 <= right.high:
            raise UndefinedError("it divides by zero")
        corners = [(one, other) for one in left for other in right]
        return Enclosure(
            min(self._down.divide(*corner) for corner in corners),
            max(self._up.divide(*corner) for corner in corners),
        )

    def _rising(self, function: str, operand: Enclosure) -> Enclosure:
        return Enclosure(
            _around(function, operand.low, self.digits).low,
            _around(function, operand.high, self.digits).high,
        )

    def log(self, operand: Enclosure) -> Enclosure:
        if operand.low <= 0:
            raise UndefinedError("it takes the log of a number that is not above 0")
        return self._rising("ln", operand)

    def exp(self, operand: Enclosure) -> Enclosure:
        low, high = self._rising("exp", operand)
        return Enclosure(max(low, _ZERO), high)

    def sqrt(self, operand: Enclosure) -> Enclosure:
        if operand.low < 0:
            raise UndefinedError("it takes the root of a negative number")
        return self._rising("sqrt", operand)

    def probit(self, operand: Enclosure) -> Enclosure:
        if operand.low < normal.LEAST_PROBABILITY or operand.high > normal.GREATEST_PROBABILITY:
            raise UndefinedError("it takes the probit of a number outside [1e-12, 1 - 1e-12]")
        error = _ONE.scaleb(-self.digits, self._up)
        return Enclosure(
            self._down.subtract(normal.probit(operand.low, self.digits), error),
            self._up.add(normal.probit(operand.high, self.digits), error),
        )

    def density(self, operand: Enclosure) -> Enclosure:
        exponent = self.multiply(self.power(operand, Fraction(2)), self.number(Fraction(-1, 2)))
        root = normal.root_two_pi(self.digits)
        around_root = Enclosure(self._down.next_minus(root), self._up.next_plus(root))
        return self.divide(self.exp(exponent), around_root)

    def _natural_power(self, base: Enclosure, exponent: int) -> Enclosure:
        def at(end: Decimal) -> Enclosure:
            low = _whole_power(end.copy_abs(), exponent, self._down)
            high = _whole_power(end.copy_abs(), exponent, self._up)
            if end < 0 and exponent % 2:
                return Enclosure(high.copy_negate(), low.copy_negate())
            return Enclosure(low, high)

        extremes = [*at(base.low), *at(base.high)]
        if base.low < 0 < base.high:
            extremes += at(_ZERO)
        return Enclosure(min(extremes), max(extremes))

    def power(self, base: Enclosure, exponent: Fraction) -> Enclosure:
        if exponent < 0:
            return self.divide(Enclosure(_ONE, _ONE), self.power(base, -exponent))
        if exponent.denominator == 1:
            return self._natural_power(base, exponent.numerator)
        if base.low < 0:
            raise UndefinedError("it takes a fractional power of a negative number")

        def at(end: Decimal) -> Enclosure:
            if not end:
                return Enclosure(_ZERO, _ZERO)
            return self.exp(self.multiply(self.number(exponent), self.log(Enclosure(end, end))))

        return Enclosure(at(base.low).low, at(base.high).high)

    def enclose(self, expression: Expression, x: Enclosure) -> Enclosure:
        """All the values that the expression has while its variable is within ``x``."""
        known: dict[int, Enclosure] = {}

        def of(node: Expression) -> Enclosure:
            if id(node) not in known:
                known[id(node)] = by_rule(node)
            return known[id(node)]

        def by_rule(node: Expression) -> Enclosure:
            match node:
                case Variable():
                    return x
                case Number(value):
                    return self.number(value)
                case Operation("**", (base, Number(exponent))):
                    return self.power(of(base), exponent)
            return self._operations[node.operator](*map(of, node.operands))

        try:
            return of(expression)
        except decimal.DecimalException:
            raise UndefinedError("a number in it is too large") from None


@lru_cache
def arithmetic(digits: int) -> Arithmetic:
    return Arithmetic(digits)
