"""Formulas of several columns, as data, with the value that NumPy would give them.

Every operation is done in float64 and rounded to the nearest. That is what a pipeline computes, so a
ratio that it finds on a bin's edge is on that edge here too. Each operation is also monotone in each
operand on either side of 0, so the values at the ends of its operands' ranges give its own range.
"""

import math
import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from xlcverify.support.numbers import nearest_float32

_LARGEST = sys.float_info.max
_TINY = math.ulp(0)
_DIGITS = Context(40, Emin=MIN_EMIN, Emax=MAX_EMAX)
_EXACT = Context(1500)  # Enough for the sum of any two floats.


@dataclass(frozen=True)
class Column:
    """A numeric feature's number, which may be a special code, or missing."""

    name: str


@dataclass(frozen=True)
class Is:
    """1 if a categorical feature has this label, and otherwise 0."""

    name: str
    label: str


@dataclass(frozen=True)
class Call:
    """The exponent of ``**`` is a float. ``fill`` gives its second operand where the first is missing."""

    operator: str
    operands: tuple["Formula", ...]


Formula = float | Column | Is | Call

ARITIES = {
    **dict.fromkeys(("+", "-", "*", "/", "**", "min", "max", "fill"), 2),
    **dict.fromkeys(("log", "log1p", "exp", "sqrt", "abs", "float32"), 1),
}


class Range(NamedTuple):
    low: float
    high: float


Operand = Range | str | None
"""What is known of a column: a range of numbers, its label, or that it is missing."""


class NoValueError(ArithmeticError):
    """The formula has no finite value anywhere in the ranges."""


def leaves_of(formula: Formula) -> Iterator[Column | Is]:
    if isinstance(formula, Call):
        for operand in formula.operands:
            yield from leaves_of(operand)
    elif isinstance(formula, Column | Is):
        yield formula


def names_in(formula: Formula) -> list[str]:
    return list(dict.fromkeys(leaf.name for leaf in leaves_of(formula)))


@lru_cache(maxsize=4096)
def _log(number: float, shift: int) -> float:
    return float(_DIGITS.ln(_EXACT.add(Decimal(number), shift)))


@lru_cache(maxsize=4096)
def _exp(number: float) -> float:
    return float(_DIGITS.exp(Decimal(min(max(number, -800), 800))))


@lru_cache(maxsize=4096)
def _power(base: float, exponent: float) -> float:
    if exponent == 2:
        return base * base
    if not base:
        return 0.0
    return float(_DIGITS.power(Decimal(base), Decimal(exponent)))


def _finite(values: list[float]) -> Range:
    """A point at which a number overflows is outside the domain."""
    low, high = min(values), max(values)
    if low > _LARGEST or high < -_LARGEST:
        raise NoValueError
    return Range(max(low, -_LARGEST), min(high, _LARGEST))


def _from(least: float, operand: Range) -> Range:
    """The part of it on which a function is defined."""
    if operand.high < least:
        raise NoValueError
    return Range(max(least, operand.low), operand.high)


def _beside_zero(operand: Range) -> list[float]:
    """The ends of its parts below and above 0."""
    below = [operand.low, min(operand.high, -_TINY)] if operand.low < 0 else []
    above = [max(operand.low, _TINY), operand.high] if operand.high > 0 else []
    if not below and not above:
        raise NoValueError
    return below + above


def _with_zero(operand: Range) -> list[float]:
    return [*operand, 0.0] if operand.low < 0 < operand.high else [*operand]


def _powers(base: Range, exponent: float) -> list[float]:
    if not exponent.is_integer():
        base = _from(0.0, base)
    ends = _beside_zero(base) if exponent < 0 else _with_zero(base)
    return [_power(end, exponent) for end in ends]


_AT_CORNERS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "min": min,
    "max": max,
}
_OF_ONE: dict[str, Callable[[Range], list[float]]] = {
    "log": lambda operand: [_log(end, 0) for end in _from(_TINY, operand)],
    "log1p": lambda operand: [_log(end, 1) for end in _from(math.nextafter(-1, 0), operand)],
    "exp": lambda operand: [*map(_exp, operand)],
    "sqrt": lambda operand: [*map(math.sqrt, _from(0.0, operand))],
    "abs": lambda operand: [*map(abs, _with_zero(operand))],
    "float32": lambda operand: [*map(nearest_float32, operand)],
}


def _extremes(name: str, left: Range, right: Range) -> list[float]:
    """Values among which are the operation's least and greatest."""
    if name in _OF_ONE:
        return _OF_ONE[name](left)
    if name == "**":
        return _powers(left, right.low)
    if name == "/":
        return [top / bottom for bottom in _beside_zero(right) for top in left]
    return [_AT_CORNERS[name](one, other) for one in left for other in right]


def range_of(formula: Formula, columns: Mapping[str, Operand]) -> Range | None:
    """It holds every value that the formula has in the columns' ranges. None if that is missing."""
    match formula:
        case Column(name):
            found = columns[name]
            assert not isinstance(found, str)
            return found
        case Is(name, label):
            return Range(1.0, 1.0) if columns[name] == label else Range(0.0, 0.0)
        case Call(name, operands):
            ranges = [range_of(operand, columns) for operand in operands]
            left, right = ranges[0], ranges[-1]
            if name == "fill":
                return right if left is None else left
            if left is None or right is None:
                return None
            return _finite(_extremes(name, left, right))
    return Range(formula, formula)
