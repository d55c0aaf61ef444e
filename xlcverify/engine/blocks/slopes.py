"""How much a term can differ between two points of a box, by the mean value theorem.

Each operation's result differs by its partial derivatives times its operands' differences, plus its two
roundings. So a term differs by the sum of a *slope* times each column's difference, plus some *noise*.
Slopes are ranges of floats that only round outward. A term with a jump or a pole in the box has none.
"""

import math
import sys
from bisect import bisect_right
from collections.abc import Mapping
from typing import NamedTuple

from xlcverify.model.blocks.formulas import Call, Column, Formula, Operand, Range, range_of
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.curves.curve import QUANTUM
from xlcverify.model.curves.feature import Arc
from xlcverify.model.numeric import Interval, Numeric, Piece

_ZERO, _ONE, _MINUS_ONE = Range(0.0, 0.0), Range(1.0, 1.0), Range(-1.0, -1.0)
_SHARE = Range(0.0, 1.0)
_FLOAT32_ULPS = 2.0**29
_LEAST_FLOAT32 = 2.0**-149

NOISE = None
Slopes = Mapping[str | None, Range]
"""By column. ``NOISE`` counts as a column that differs by at most 1."""


class RoughError(ArithmeticError):
    """The term has no slopes in this box."""


def outward(*numbers: float) -> Range:
    low, high = math.nextafter(min(numbers), -math.inf), math.nextafter(max(numbers), math.inf)
    if max(-low, high) >= sys.float_info.max:
        raise RoughError
    return Range(low, high)


def plus(one: Range, other: Range) -> Range:
    return outward(one.low + other.low, one.high + other.high)


def times(one: Range, other: Range) -> Range:
    (a, b), (c, d) = one, other
    return outward(a * c, a * d, b * c, b * d)


def _inverse(numbers: Range) -> Range:
    if numbers.low <= 0 <= numbers.high:
        raise RoughError
    return outward(1 / numbers.low, 1 / numbers.high)


def _partials_of_least(left: Range, right: Range) -> list[Range]:
    if left.high <= right.low:
        return [_ONE, _ZERO]
    return [_ZERO, _ONE] if right.high <= left.low else [_SHARE, _SHARE]


def _partials(operator: str, left: Range, right: Range, result: Range) -> list[Range]:
    """One for each operand. ``result`` holds the unrounded values too."""
    match operator:
        case "+":
            return [_ONE, _ONE]
        case "-":
            return [_ONE, _MINUS_ONE]
        case "*":
            return [right, left]
        case "/":
            inverse = _inverse(right)
            return [inverse, times(times(left, _MINUS_ONE), times(inverse, inverse))]
        case "**":
            return [times(right, left if right.low == 2 else times(result, _inverse(left))), _ZERO]
        case "min":
            return _partials_of_least(left, right)
        case "max":
            return _partials_of_least(left, right)[::-1]
        case "abs":
            return [Range(1.0 if left.low >= 0 else -1.0, 1.0 if left.high > 0 else -1.0)]
        case "log":
            return [_inverse(left)]
        case "log1p":
            return [_inverse(plus(left, _ONE))]
        case "sqrt":
            return [_inverse(plus(result, result))]
        case "exp":
            return [result]
    assert operator == "float32"
    return [_ONE]


def _noise(result: Range, operator: str = "") -> Range:
    size = 2 * math.ulp(max(-result.low, result.high))
    if operator == "float32":
        if max(-result.low, result.high) > 1e38:
            raise RoughError
        size = size * _FLOAT32_ULPS + _LEAST_FLOAT32
    return Range(-size, size)


def _slopes(formula: Formula, columns: Mapping[str, Operand]) -> Slopes:
    values = range_of(formula, columns)
    if values is None:
        return {}
    if isinstance(formula, Column):
        return {} if values.low == values.high else {formula.name: _ONE, NOISE: _noise(values)}
    if not isinstance(formula, Call):
        return {}
    ranges = [range_of(operand, columns) for operand in formula.operands]
    if formula.operator == "fill":
        return _slopes(formula.operands[ranges[0] is None], columns)
    inner = [_slopes(operand, columns) for operand in formula.operands]
    if not any(inner):
        return {}
    left, right, result = ranges[0], ranges[-1], outward(*values)
    assert left is not None and right is not None
    slopes: dict[str | None, Range] = {NOISE: _noise(result, formula.operator)}
    for partial, own in zip(_partials(formula.operator, left, right, result), inner, strict=True):
        for name, slope in own.items():
            slopes[name] = plus(slopes.get(name, _ZERO), times(partial, slope))
    return slopes


def joint_slopes(joint: Joint, columns: Mapping[str, Operand], sign: int) -> Slopes | None:
    """Of its lead, where the formula has a value somewhere in the box."""
    if (values := range_of(joint.formula, columns)) is None:
        return {}
    first, last = (bisect_right(joint.edges, end) for end in values)
    try:
        weight, slopes = (
            outward(float(sign * joint.weights[first])),
            _slopes(joint.formula, columns),
        )
        return (
            {name: times(weight, slope) for name, slope in slopes.items()}
            if first == last
            else None
        )
    except ArithmeticError:
        return None


class OwnSlope(NamedTuple):
    slope: Range
    noise: float


def own_slope(feature: Numeric, interval: Interval, sign: int) -> OwnSlope | None:
    """Of a feature's own lead. None unless the interval lies within one line or one curve."""
    lower, upper = interval.lower, interval.upper
    assert lower is not None and upper is not None
    if not (feature.has_place_for(lower) and feature.has_place_for(upper)):
        return None
    first, last = feature.piece_at(lower), feature.piece_at(upper)
    try:
        if isinstance(first, Piece) and first is last:
            return OwnSlope(outward(float(sign * first.weight)), 0.0)
        if isinstance(first, Arc) and isinstance(last, Arc) and first.curve is last.curve:
            ends = (sign * float(end) for end in first.curve.slopes(lower, upper))
            return OwnSlope(outward(*ends), float(2 * QUANTUM))
    except ArithmeticError:
        return None
    return None


def loss_at_the_better_end(slope: Range, width: float) -> float:
    """How much lower the lead can be anywhere than at the end that ``slope`` points away from."""
    doubt = max(0.0, min(-slope.low, slope.high))
    return doubt and times(outward(doubt), outward(width)).high
