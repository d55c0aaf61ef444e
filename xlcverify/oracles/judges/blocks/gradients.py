"""Bounds on how a term changes between any two points of a region, in exact fractions.

The change is the sum of each column's change times some number within that column's *rates*, give or take
the ``error``. That holds of a column, and the mean value theorem carries it through each operation, whose two
roundings add to the error. A term that jumps in the region, or is undefined in part of it, has no gradient.
"""

import math
import sys
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.meaning.curves.feature import Curved
from xlcverify.oracles.meaning.curves.function import TERM_UNIT
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.joints import Joint, Known, Node, Span, span_of
from xlcverify.oracles.meaning.linear import Linear

_FLOAT32_LIMIT = 1e38


class NoGradientError(ArithmeticError):
    pass


class Rates(NamedTuple):
    least: Fraction
    most: Fraction

    @classmethod
    def of(cls, *numbers: Fraction | float) -> "Rates":
        return cls(Fraction(min(numbers)), Fraction(max(numbers)))

    @property
    def size(self) -> Fraction:
        return max(-self.least, self.most)

    def plus(self, other: "Rates") -> "Rates":
        return Rates(self.least + other.least, self.most + other.most)

    def times(self, other: "Rates") -> "Rates":
        products = [one * two for one in set(self) for two in set(other)]
        return Rates(min(products), max(products))

    def over(self, other: "Rates") -> "Rates":
        if other.least <= 0 <= other.most:
            raise NoGradientError
        return self.times(Rates(1 / other.most, 1 / other.least))


_ONE, _MINUS_ONE = Rates.of(1), Rates.of(-1)


class Gradient(NamedTuple):
    rates: Mapping[str, Rates]
    error: Fraction

    def times(self, factor: Rates) -> "Gradient":
        rates = {name: factor.times(own) for name, own in self.rates.items()}
        return Gradient(rates, self.error * factor.size)


_CONSTANT = Gradient({}, Fraction(0))


def total_of(gradients: Sequence[Gradient]) -> Gradient:
    rates: dict[str, Rates] = {}
    for gradient in gradients:
        for name, own in gradient.rates.items():
            rates[name] = rates[name].plus(own) if name in rates else own
    return Gradient(rates, sum((gradient.error for gradient in gradients), Fraction(0)))


def _two_roundings(kind: str, span: Span) -> Fraction:
    """Each is given a whole unit in the last place, though it is little more than half of one."""
    size = max(-span[0], span[1])
    if size >= (_FLOAT32_LIMIT if kind == "float32" else sys.float_info.max):
        raise NoGradientError  # A span stops short of the points that overflow.
    if kind == "float32":
        return 2 * (Fraction(size) / 2**23 + Fraction(1, 2**149))
    return 2 * Fraction(math.ulp(size))


def _can_be_chosen(kind: str, own: Rates, other: Rates) -> bool:
    return own.least < other.most if kind == "min" else own.most > other.least


def _derivative(kind: str, operands: Sequence[Rates], at: int, value: Rates) -> Rates:
    """By one operand. ``value`` holds every result before it is rounded."""
    own, other = operands[at], operands[-1 - at]
    match kind:
        case "+" | "float32":
            return _ONE
        case "-":
            return _MINUS_ONE if at else _ONE
        case "*":
            return other
        case "/":
            return _MINUS_ONE.times(other).over(own).over(own) if at else _ONE.over(other)
        case "**":
            return other.times(own if other.least == 2 else value.over(own))
        case "min" | "max":
            is_sure = not _can_be_chosen(kind, other, own)
            return _ONE if is_sure else Rates.of(0, _can_be_chosen(kind, own, other))
        case "abs":
            return Rates.of(-1 if own.least < 0 else 1, 1 if own.most > 0 else -1)
        case "log":
            return _ONE.over(own)
        case "log1p":
            return _ONE.over(own.plus(_ONE))
        case "sqrt":
            return _ONE.over(value.plus(value))
        case "exp":
            return value
    raise NoGradientError


def _gradient(node: Node, known: Mapping[str, Known]) -> Gradient:
    span = span_of(node, known)
    if span is None or node.kind in ("number", "is"):
        return _CONSTANT
    if node.kind == "column":  # A whole number may be rounded as it is read.
        is_fixed = span[0] == span[1]
        return _CONSTANT if is_fixed else Gradient({node.column: _ONE}, _two_roundings("", span))
    spans = [span_of(operand, known) for operand in node.operands]
    if node.kind == "fill":
        return _gradient(node.operands[0 if spans[0] else 1], known)
    inner = [_gradient(operand, known) for operand in node.operands]
    if not any(gradient.rates for gradient in inner):
        return _CONSTANT
    error = _two_roundings(node.kind, span)
    value = Rates.of(*span).plus(Rates(-error, error))
    operands = [Rates.of(*own) for own in spans if own is not None]
    parts = [
        gradient.times(_derivative(node.kind, operands, at, value))
        for at, gradient in enumerate(inner)
        if gradient.rates
    ]
    return total_of([Gradient({}, error), *parts])


def joint_gradient(joint: Joint, known: Mapping[str, Known], sign: int) -> Gradient | None:
    if (span := span_of(joint.formula, known)) is None:
        return _CONSTANT
    if any(span[0] < edge <= span[1] for edge in joint.edges):
        return None
    weight, _ = joint.lines[sum(edge <= span[0] for edge in joint.edges)]
    try:
        return _gradient(joint.formula, known).times(Rates.of(sign * weight))
    except NoGradientError:
        return None


def own_gradient(feature: Feature, lower: Fraction, upper: Fraction, sign: int) -> Gradient | None:
    """None unless both ends are in one piece."""
    for piece in feature.pieces if isinstance(feature, Linear) else ():
        if piece.lower <= lower and upper <= piece.upper:
            return Gradient({feature.name: Rates.of(sign * piece.line.weight)}, Fraction(0))
    for section in feature.sections if isinstance(feature, Curved) else ():
        if section.lower <= lower and upper <= section.upper:
            if (slopes := section.function.slopes(lower, upper)) is None:
                return None
            rates = Rates.of(*(sign * slope for slope in slopes))
            return Gradient({feature.name: rates}, 2 * TERM_UNIT)
    return None
