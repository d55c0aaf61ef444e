"""A curved term's formulas, which are parsed and never run, and their Taylor coefficients.

A *series* encloses a function's value, and then optionally its slope and half its second derivative,
at every x of an enclosure. Sums and products of series are those of polynomials, and a function of a
series is the function's own Taylor polynomial applied to it.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from xlcverify.checker.arithmetic import exact
from xlcverify.checker.enclosures import Enclosure, Outward
from xlcverify.checker.findings import MALFORMED, Finding, need

FORMULA_TEXT = re.compile(r"[a-zA-Z0-9.+\-*/() ]{1,2000}")
FUNCTIONS = ("log", "exp", "sqrt", "probit")
MOST_POWER = 1000

Series = list[Enclosure]


class Expansion:
    """Series of one length about one enclosure of x."""

    def __init__(self, outward: Outward, x: Enclosure, length: int) -> None:
        self.outward = outward
        self.length = length
        self.x = [x, outward.constant(1), outward.constant(0)][:length]

    def constant(self, value: Fraction) -> Series:
        return [self.outward.constant(value), *[self.outward.constant(0)] * (self.length - 1)]

    def add(self, left: Series, right: Series) -> Series:
        return list(map(self.outward.plus, left, right))

    def scale(self, factor: Fraction | int, series: Series) -> Series:
        return [self.outward.times(self.outward.constant(factor), part) for part in series]

    def subtract(self, left: Series, right: Series) -> Series:
        return self.add(left, self.scale(-1, right))

    def multiply(self, left: Series, right: Series) -> Series:
        return [
            reduce(self.outward.plus, map(self.outward.times, left, right[degree::-1]))
            for degree in range(self.length)
        ]

    def divide(self, left: Series, right: Series) -> Series:
        quotient = self.outward.at_corners("divide", left[0], right[0])
        return [quotient, *self.multiply(left, self.power(right, Fraction(-1)))[1:]]

    def composed(self, outer: Series, inner: Series) -> Series:
        """`outer` is a function's own series, about the value of `inner`."""
        times = self.outward.times
        found = [outer[0], *(times(outer[1], part) for part in inner[1:])]
        if self.length == 3:
            square = self.outward.power(inner[1], Fraction(2))
            found[2] = self.outward.plus(found[2], times(outer[2], square))
        return found

    def power(self, base: Series, exponent: Fraction) -> Series:
        outer = []
        factors = [Fraction(1), exponent, exponent * (exponent - 1) / 2]
        for degree, factor in enumerate(factors[: self.length]):
            raised = self.outward.power(base[0], exponent - degree) if factor else base[0]
            outer.append(self.outward.times(self.outward.constant(factor), raised))
        return self.composed(outer, base)

    def function(self, name: str, inner: Series) -> Series:
        outward = self.outward
        value = outward.rising(name, inner[0])
        if self.length == 1:
            return [value]
        half = outward.constant(Fraction(1, 2))
        if name == "sqrt":
            return self.power(inner, Fraction(1, 2))
        if name == "log":
            slope = outward.power(inner[0], Fraction(-1))
            bend = outward.times(outward.constant(-1), outward.times(slope, slope))
        elif name == "probit":
            growth = outward.rising("exp", outward.times(half, outward.power(value, Fraction(2))))
            slope = outward.times(outward.root_of_two_pi(), growth)
            bend = outward.times(value, outward.times(slope, slope))
        else:
            slope = bend = value
        return self.composed([value, slope, outward.times(half, bend)], inner)


Formula = Callable[[Expansion], Series]
OPERATORS = {
    ast.Add: Expansion.add,
    ast.Sub: Expansion.subtract,
    ast.Mult: Expansion.multiply,
    ast.Div: Expansion.divide,
}


def number_in(node: ast.expr, text: str) -> Fraction:
    """As it is written, and not as the float that Python's parser makes of it."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -number_in(node.operand, text)
    need(isinstance(node, ast.Constant), "an exponent is no number", MALFORMED)
    return exact(text[node.col_offset : node.end_col_offset])


def formula_of(node: ast.expr, text: str) -> Formula:
    if isinstance(node, ast.Constant):
        number = number_in(node, text)
        return lambda about: about.constant(number)
    if isinstance(node, ast.Name) and node.id == "x":
        return lambda about: about.x
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        operand = formula_of(node.operand, text)
        return lambda about: about.scale(-1, operand(about))
    if isinstance(node, ast.BinOp):
        return operation_of(node, text)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and len(node.args) == 1:
        name, argument = node.func.id, formula_of(node.args[0], text)
        if name in FUNCTIONS and not node.keywords:
            return lambda about: about.function(name, argument(about))
    raise Finding(MALFORMED, f"{text[:40]} is no formula")


def operation_of(node: ast.BinOp, text: str) -> Formula:
    left = formula_of(node.left, text)
    if isinstance(node.op, ast.Pow):
        exponent = number_in(node.right, text)
        need(abs(exponent) <= MOST_POWER, "an exponent is too large", MALFORMED)
        return lambda about: about.power(left(about), exponent)
    need(type(node.op) in OPERATORS, f"{text[:40]} is no formula", MALFORMED)
    operator, right = OPERATORS[type(node.op)], formula_of(node.right, text)
    return lambda about: operator(about, left(about), right(about))


def read_formula(text: str) -> Formula:
    need(FORMULA_TEXT.fullmatch(text), f"{text[:40]} is no formula", MALFORMED)
    return formula_of(ast.parse(text.strip(), mode="eval").body, text.strip())
