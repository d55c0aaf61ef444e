"""Formulas of several columns, computed in float64 one operation at a time, and the terms made of them.

A column may stand for a whole span of numbers. Rounding keeps order, and every operation is monotone in
each operand on either side of 0. So its extremes are at the spans' ends and next to 0. Where it is
undefined, or a result overflows, the point is outside the domain. Only log, exp and powers are not
Python's own float operations: they are `decimal`'s, to 40 digits, which are the same on every platform.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from math import inf, nextafter, sqrt
from typing import NamedTuple, Optional, Union

from xlcverify.checker.arithmetic import FLOAT32, FLOAT64, Grid, exact
from xlcverify.checker.features import Value
from xlcverify.checker.findings import MALFORMED, Json, need, only_keys, typed

Span = tuple[float, float]
Operand = Union[Span, str, None]  # A column's numbers, its label, or that it is missing.

GREATEST_FLOAT = sys.float_info.max
LEAST_FLOAT = nextafter(0, 1)
FORTY_DIGITS = Context(40, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])


def as_float32(number: float) -> float:
    rounded = Grid((FLOAT32,), False).rounded(Fraction(number), may_overflow=True)
    return float(rounded) if abs(rounded) <= FLOAT32.largest() else number * inf


def raised(base: float, exponent: float) -> float:
    return (
        base * base
        if exponent == 2
        else float(FORTY_DIGITS.power(Decimal(base), Decimal(exponent)))
    )


OF_ONE: Mapping[str, Callable[[float], float]] = {
    "log": lambda x: float(FORTY_DIGITS.ln(Decimal(x))),
    "log1p": lambda x: float(FORTY_DIGITS.ln(Context(1500).add(Decimal(x), 1))),
    "exp": lambda x: float(FORTY_DIGITS.exp(Decimal(x))),
    "sqrt": sqrt,
    "abs": abs,
    "float32": as_float32,
}
OF_TWO: Mapping[str, Callable[[float, float], float]] = {
    "+": float.__add__,
    "-": float.__sub__,
    "*": float.__mul__,
    "/": float.__truediv__,
    "**": raised,
    "min": min,
    "max": max,
}
LEAST_OPERAND = {"log": LEAST_FLOAT, "log1p": nextafter(-1, 0), "sqrt": 0.0}


class NoValue(Exception):
    """The formula has none anywhere in the spans."""


def stored_float(text: object) -> Fraction:
    return Grid((FLOAT64,), False).rounded(exact(text))


def formula_form(spec: Json) -> Json:
    """A formula as the model file has it, with each number as the exact value of its float."""
    if isinstance(spec, dict):
        only_keys(spec, {"column", "is"})
        return {key: typed(spec[key], str) for key in {"column", *spec}}
    if not isinstance(spec, list):
        return stored_float(spec)
    operator, *operands = [typed(spec[0], str), *map(formula_form, spec[1:])]
    known = {1: [*OF_ONE], 2: [*OF_TWO, "fill"]}
    need(operator in known.get(len(operands), ()), "a formula is not valid", MALFORMED)
    has_exponent = isinstance(operands[-1], Fraction) and 0 < abs(operands[-1]) <= 1000
    need(operator != "**" or has_exponent, "an exponent is not valid", MALFORMED)
    return [operator, *operands]


def columns_read_by(formula: Json) -> Iterator[Mapping[str, str]]:
    if isinstance(formula, dict):
        yield formula
    for operand in formula[1:] if isinstance(formula, list) else ():
        yield from columns_read_by(operand)


def telling_numbers(span: Span, least: float = -inf, *, with_zero: bool = True) -> list[float]:
    """Its ends and its numbers next to 0, as far as they are no less than `least`."""
    low, high = max(span[0], least), span[1]
    numbers = {low, high, -LEAST_FLOAT, 0.0, LEAST_FLOAT}
    return [x for x in numbers if low <= x <= high and (with_zero or x != 0)]


def results_of(operator: str, left: Span, right: Span) -> list[float]:
    if operator in OF_ONE:
        return [
            OF_ONE[operator](x) for x in telling_numbers(left, LEAST_OPERAND.get(operator, -inf))
        ]
    lefts: Sequence[float] = left
    rights: Sequence[float] = telling_numbers(right, with_zero=False) if operator == "/" else right
    if operator == "**":
        lefts = telling_numbers(left, 0.0 if right[0] % 1 else -inf, with_zero=right[0] > 0)
    return [OF_TWO[operator](x, y) for x in lefts for y in rights]


def formula_span(formula: Json, columns: Mapping[str, Operand]) -> Span | None:
    """It holds every value that the formula has. None if the value is missing."""
    if isinstance(formula, Fraction):
        return float(formula), float(formula)
    if isinstance(formula, dict):
        column = columns[formula["column"]]
        if "is" in formula:
            return (1.0, 1.0) if column == formula["is"] else (0.0, 0.0)
        assert not isinstance(column, str)
        return column
    spans = [formula_span(operand, columns) for operand in formula[1:]]
    left, right = spans[0], spans[-1]
    if formula[0] == "fill":
        return left or right
    if left is None or right is None:
        return None
    results = results_of(formula[0], left, right)
    if min(results, default=inf) == inf or max(results) == -inf:
        raise NoValue
    return max(min(results), -GREATEST_FLOAT), min(max(results), GREATEST_FLOAT)


def operand_of(value: Value) -> Operand:
    return (float(value), float(value)) if isinstance(value, Fraction) else value


def formula_value(formula: Json, values: Mapping[str, Value]) -> float | None:
    """Of a formula's form, at one point. None if it is missing. Raises NoValue."""
    span = formula_span(formula, {name: operand_of(value) for name, value in values.items()})
    return None if span is None else span[0]


class JointTerm(NamedTuple):
    """After k of the edges, the term is weights[k] * value + offsets[k]. A value on an edge has passed it."""

    formula: Json
    edges: Sequence[float]
    weights: Sequence[Fraction]
    offsets: Sequence[Fraction]
    missing: Optional[Fraction]  # noqa: UP045 - a NamedTuple's annotations may be evaluated

    def least(self, columns: Mapping[str, Operand]) -> Fraction:
        """No term in the spans is lower. At a point, it is the term. Raises NoValue."""
        span = formula_span(self.formula, columns)
        if span is None:
            if self.missing is None:
                raise NoValue
            return self.missing
        terms = []
        starts, ends = [-inf, *self.edges], [*self.edges, inf]
        for weight, offset, start, end in zip(self.weights, self.offsets, starts, ends):
            low, high = max(span[0], start), min(span[1], nextafter(end, -inf))
            if low <= high:
                terms.append(weight * Fraction(low if weight > 0 else high) + offset)
        return min(terms)
