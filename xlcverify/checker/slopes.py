"""How much a term can differ between two points of a region, by the mean value theorem.

It differs by the sum of each column's difference times some number between that column's *slopes*. The
name ROUNDING counts as a column that differs by at most 1, and each operation's two roundings add to its slopes.
A term that jumps in the region, or is undefined in part of it, has no slopes.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import ulp
from typing import Optional

from xlcverify.checker.curves import USUAL, Curve
from xlcverify.checker.enclosures import hull
from xlcverify.checker.features import Line, NumericFeature
from xlcverify.checker.findings import Json
from xlcverify.checker.joint_formulas import GREATEST_FLOAT, JointTerm, Operand, formula_span

Between = tuple[Fraction, Fraction]
Slopes = Mapping[Optional[str], Between]

ROUNDING = None
CURVE_ROUNDINGS = Fraction(2, 10**20)


def between(*numbers: Fraction | float) -> Between:
    return Fraction(min(numbers)), Fraction(max(numbers))


def product_between(left: Between, right: Between) -> Between:
    return between(*(x * y for x in set(left) for y in set(right)))


def inverse_between(numbers: Between) -> Between:
    if numbers[0] <= 0 <= numbers[1]:
        raise ZeroDivisionError
    return 1 / numbers[1], 1 / numbers[0]


def sum_of_slopes(parts: Iterable[Slopes]) -> dict[str | None, Between]:
    total: dict[str | None, Between] = {}
    for part in parts:
        for name, (least, most) in part.items():
            before = total.get(name)
            total[name] = (least + before[0], most + before[1]) if before else (least, most)
    return total


def scaled_slopes(slopes: Slopes, factor: Between) -> Slopes:
    return {name: product_between(own, factor) for name, own in slopes.items()}


def derivative_of_one(operator: str, operand: Between, result: Between) -> Between:
    """`result` holds the unrounded results too."""
    if operator == "float32":
        return between(1)
    if operator == "abs":
        return between(1 if operand[0] >= 0 else -1, -1 if operand[1] <= 0 else 1)
    if operator == "exp":
        return result
    divisors = {
        "log": operand,
        "log1p": (operand[0] + 1, operand[1] + 1),
        "sqrt": (2 * result[0], 2 * result[1]),
    }
    return inverse_between(divisors[operator])


def derivatives_of_two(
    operator: str, left: Between, right: Between, result: Between
) -> list[Between]:
    """By each operand that can vary."""
    if operator in ("+", "-"):
        return [between(1), between(-1 if operator == "-" else 1)]
    if operator == "*":
        return [right, left]
    if operator == "/":
        inverse = inverse_between(right)
        return [inverse, product_between((-left[1], -left[0]), product_between(inverse, inverse))]
    if operator == "**":
        lower_power = left if right[0] == 2 else product_between(result, inverse_between(left))
        return [product_between(right, lower_power)]
    if left[1] > right[0] and right[1] > left[0]:  # Either may be the min, or the max.
        return [between(0, 1), between(0, 1)]
    is_left = (left[1] <= right[0]) == (operator == "min")
    return [between(is_left), between(not is_left)]


def formula_slopes(formula: Json, columns: Mapping[str, Operand]) -> Slopes:
    """Empty if the value is the same throughout. Raises ArithmeticError if it has none."""
    span = formula_span(formula, columns)
    if span is None or isinstance(formula, Fraction):
        return {}
    size = max(-span[0], span[1])
    error = 2 * Fraction(ulp(size))
    if isinstance(formula, dict):  # A whole number may be rounded as it is read.
        is_fixed = span[0] == span[1]
        return {} if is_fixed else {formula["column"]: between(1), ROUNDING: (-error, error)}

    operator, *operands = formula
    spans = [formula_span(operand, columns) for operand in operands]
    if operator == "fill":
        return formula_slopes(operands[0 if spans[0] else 1], columns)
    inner = [formula_slopes(operand, columns) for operand in operands]
    if not any(inner):
        return {}
    if size >= (1e38 if operator == "float32" else GREATEST_FLOAT):
        raise OverflowError
    if operator == "float32":
        error = error * 2**29 + Fraction(1, 2**148)
    ranges = [between(*own) for own in spans if own]
    result = Fraction(span[0]) - error, Fraction(span[1]) + error
    if len(ranges) == 1:
        partials = [derivative_of_one(operator, ranges[0], result)]
    else:
        partials = derivatives_of_two(operator, ranges[0], ranges[1], result)
    return sum_of_slopes([{ROUNDING: (-error, error)}, *map(scaled_slopes, inner, partials)])


def joint_slopes(joint: JointTerm, columns: Mapping[str, Operand]) -> Slopes | None:
    span = formula_span(joint.formula, columns)
    if span is None:
        return {}
    first, last = (sum(edge <= end for edge in joint.edges) for end in span)
    try:
        slopes = formula_slopes(joint.formula, columns)
    except ArithmeticError:
        return None
    return scaled_slopes(slopes, between(joint.weights[first])) if first == last else None


def own_slopes(feature: NumericFeature, ends: Between, sign: int) -> Slopes | None:
    """Of the feature's term times the sign. None unless both ends are on one line or one curve."""
    terms = {piece.term_at for piece in feature.pieces if any(map(piece.holds, ends))}
    term = terms.pop()
    if terms:
        return None
    if isinstance(term, Line):
        return {feature.name: between(sign * term.weight)}
    assert isinstance(term, Curve)
    try:
        slope = term.series(hull(*map(USUAL.constant, ends)), 2)[1]
    except ArithmeticError:
        return None
    if any(end and abs(end.adjusted()) > 1000 for end in slope):  # Too long to write out.
        return None
    return {
        feature.name: between(*(sign * Fraction(end) for end in slope)),
        ROUNDING: (-CURVE_ROUNDINGS, CURVE_ROUNDINGS),
    }
