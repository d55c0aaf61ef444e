"""Which way a joint term goes from point 0 to point 1, when one column rises and the others stay.

A *trend* is a set that has 1 if a value never falls, and -1 if it never rises. It is found one
operation at a time, from the operands' trends and their signs at the two points. Each operation is
the exact one followed by a rounding, which keeps order, so the trend is that of the floats too.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import inf, nextafter

from xlcverify.checker.findings import Json
from xlcverify.checker.joint_formulas import JointTerm, Operand, Span, formula_span

Trend = frozenset[int]
OperandsAtPoints = Sequence[Mapping[str, Operand]]

LEVEL: Trend = frozenset({1, -1})
UPWARD: Trend = frozenset({1})
DOWNWARD: Trend = frozenset({-1})
NO_TREND: Trend = frozenset()


def span_at_both(formula: Json, points: OperandsAtPoints) -> Span | None:
    """None if it is missing, which it is at both points or at neither: the rising column never is."""
    first, second = (formula_span(formula, operands) for operands in points)
    if first is None or second is None:
        return None
    return min(first[0], second[0]), max(first[1], second[1])


def signs_of(formula: Json, points: OperandsAtPoints) -> Trend:
    """It has 1 if the value is never below 0, and -1 if it is never above."""
    span = span_at_both(formula, points)
    assert span is not None
    return frozenset(sign for sign, holds in ((1, span[0] >= 0), (-1, span[1] <= 0)) if holds)


def turned(trend: Trend, signs: Trend) -> Trend:
    """That of a change with this trend, times a factor with these signs."""
    if LEVEL in (trend, signs):
        return LEVEL
    return frozenset(way * sign for way in trend for sign in signs)


def trend_of_power(base: Trend, signs: Trend, exponent: Fraction) -> Trend:
    """A power that is not whole has no value below 0, and a negative one has none at 0."""
    if exponent.denominator > 1:
        slope = UPWARD
    elif exponent % 2 == 0:
        slope = signs
    else:
        slope = UPWARD if exponent > 0 or signs else NO_TREND
    return turned(turned(base, slope), UPWARD if exponent > 0 else DOWNWARD)


def trend_of_column(leaf: Mapping[str, str], rising: str, points: OperandsAtPoints) -> Trend:
    if leaf["column"] != rising:
        return LEVEL
    if "is" not in leaf:
        return UPWARD
    before, after = (operands[rising] == leaf["is"] for operands in points)
    return frozenset(way for way in LEVEL if way * (after - before) >= 0)


def trend_of(formula: Json, rising: str, points: OperandsAtPoints) -> Trend:
    """Of a formula that is not missing."""
    if isinstance(formula, Fraction):
        return LEVEL
    if isinstance(formula, dict):
        return trend_of_column(formula, rising, points)
    operator, left, right = formula[0], formula[1], formula[-1]
    if operator == "fill":
        return trend_of(right if span_at_both(left, points) is None else left, rising, points)
    first = trend_of(left, rising, points)
    if operator in ("log", "log1p", "exp", "sqrt", "float32"):
        return first
    if operator in ("abs", "**"):  # An absolute value goes as a square does.
        exponent = Fraction(2) if operator == "abs" else right
        return trend_of_power(first, signs_of(left, points), exponent)
    return trend_of_two(formula, first, trend_of(right, rising, points), points)


def trend_of_two(formula: Json, first: Trend, second: Trend, points: OperandsAtPoints) -> Trend:
    """From the trends of its two operands."""
    operator, left, right = formula
    if operator in ("+", "min", "max"):
        return first & second
    if operator == "-":
        return first & turned(second, DOWNWARD)
    if operator == "/":
        second = trend_of_power(second, signs_of(right, points), Fraction(-1))
    # u'v' - uv = (u' - u) v' + u (v' - v), where for a quotient v is 1 over the divisor.
    return turned(first, signs_of(right, points)) & turned(second, signs_of(left, points))


def term_never_falls(term: JointTerm, rising: str, points: OperandsAtPoints) -> bool:
    """False says nothing. The formula has a value somewhere, at each point."""
    span = span_at_both(term.formula, points)
    if span is None:
        return True
    heights = []
    starts, stops = [-inf, *term.edges], [*term.edges, inf]
    for weight, offset, start, stop in zip(term.weights, term.offsets, starts, stops):
        low, high = max(span[0], start), min(span[1], nextafter(stop, -inf))
        if low <= high:
            heights += [weight * Fraction(low) + offset, weight * Fraction(high) + offset]
    steps = list(zip(heights, heights[1:]))
    ways = frozenset(way for way in LEVEL if all(way * (b - a) >= 0 for a, b in steps))
    return 1 in turned(trend_of(term.formula, rising, points), ways)
