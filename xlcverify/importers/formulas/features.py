"""A column's shape and its outputs' weights as one feature, of the plainest kind that holds them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from xlcverify.importers.formulas.floats import FLOAT64
from xlcverify.importers.formulas.graph import X, number, operation
from xlcverify.importers.formulas.refusals import NoFormulaError
from xlcverify.importers.formulas.shapes import Part, Shape
from xlcverify.importers.formulas.sums import Power, Sum, around, expression_of, sum_of, weighted
from xlcverify.model.curves.curve import QUANTUM
from xlcverify.model.curves.expressions import (
    Expression,
    parse,
    text_of,
)
from xlcverify.model.curves.feature import Curved, Section
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Binned, Numeric, Piecewise, Real, Segment
from xlcverify.support.errors import InputError

# An output's error is there once between the steps and its formula, and up to twice more where
# a constant in the formula is worked out beforehand.
_ERRORS_PER_OUTPUT = 3
_NEARLY_LEVEL = 100  # A formula this many times as large as its change nearly cancels the offset.


@dataclass(frozen=True)
class Weighed:
    """The term is ``feature`` plus ``shift``, which belongs in the bias.

    ``size`` bounds the weighted outputs, and ``error`` their distance from the term.
    """

    feature: Numeric
    shift: Fraction
    size: float
    error: float


def binned(
    changes: Sequence[tuple[float, float]], levels: Sequence[Fraction], **common: Any
) -> Binned:
    """Either side of a change describes it; the shorter number is the one that people meant."""
    is_right = sum(len(repr(low)) - len(repr(high)) for low, high in changes) < 0
    return Binned(
        edges=tuple(Fraction(low if is_right else high) for low, high in changes),
        weights=tuple(levels),
        closed="right" if is_right else "left",
        **common,
    )


def _centre(one: float, other: float) -> float:
    """A short decimal in the middle half between two numbers."""
    if one == other:
        return one
    step = Fraction(10) ** math.floor(math.log10(abs(one - other)) - 0.31)
    return float(round((Fraction(one) + Fraction(other)) / 2 / step) * step)


def _decimal(value: Fraction | float) -> Fraction:
    return Fraction(repr(float(value)))


def _text(expression: Expression) -> str:
    text = text_of(expression)
    try:
        parse(text)
    except InputError:
        raise NoFormulaError("its formula is too long for a model file", "simplify it") from None
    return text


def _section(shape: Shape, part: Part, total: Sum) -> tuple[Section, float]:
    """With weights that are short decimals, and the size of the numbers that were shortened.

    Powers are taken of the distance from a centre, so that they do not nearly cancel.
    """
    constant, to_centres, size = total.constant, ZERO, 0.0
    weights: defaultdict[str, Fraction] = defaultdict(Fraction)
    for base in total.bases:
        polynomial = total.polynomial_in(base)
        first, last = (shape.rounding.spread(base, x, x).low for x in (part.lower, part.upper))
        is_plain = len(polynomial) == 2 and abs(first) <= _NEARLY_LEVEL * abs(last - first)
        # A root has no slope at 0, so nothing of it may be left to cancel there.
        starts_at_zero = base is not X and min(abs(first), abs(last)) <= abs(last - first) / 1000
        centre = 0.0 if is_plain or starts_at_zero else _centre(first, last)
        distance = operation("-", base, number(centre)) if centre else base
        radius = shape.rounding.extent(distance, part.lower, part.upper).size
        at_centre, *coefficients = around(polynomial, _decimal(centre))
        constant += at_centre
        to_centres += _decimal(coefficients[0]) * _decimal(centre)
        for power, coefficient in enumerate(coefficients, 1):
            formula = base if power == 1 else operation("**", distance, detail=float(power))
            weights[_text(expression_of(formula))] += _decimal(coefficient)
            size += abs(float(coefficient)) * radius**power
    offset = _decimal(constant) - to_centres
    section = Section(Fraction(part.lower), Fraction(part.upper), offset, dict(weights))
    return section, size + abs(float(constant))


def _segment(part: Part, total: Sum) -> tuple[Segment, float]:
    """With a slope and a first value that are floats, and the size of the numbers that were rounded."""
    lower, upper = Fraction(part.lower), Fraction(part.upper)
    exact = total.weights.get(Power(X, 1), ZERO)
    slope, first = Fraction(float(exact)), Fraction(float(total.constant + exact * lower))
    size = float(abs(first) + abs(slope) * (upper - lower))
    return Segment(lower, upper, slope, first - slope * lower), size


def weighed(
    name: str,
    grid: Grid,
    shape: Shape,
    weights: Sequence[Fraction] | Mapping[int, Fraction],
    sizes: Sequence[float] | Mapping[int, float],
) -> Weighed:
    """The weights and their sizes are by the outputs' places. The feature has no missing value or codes yet."""
    parts, extents = shape.parts, shape.extents
    totals = [
        weighted((weights[place], sum_of(formula)) for place, formula in part.formulas.items())
        for part in parts
    ]
    size = sum(sizes[place] * extent.size for place, extent in extents.items())
    error = _ERRORS_PER_OUTPUT * sum(abs(float(weights[p])) * e.error for p, e in extents.items())
    if len(parts) > 1:
        grid = Grid(grid.inputs)
    if not all(total.is_straight for total in totals):
        found = [_section(shape, part, total) for part, total in zip(parts, totals, strict=True)]
        error += 2 * FLOAT64.unit * max(shortened for _, shortened in found) + float(QUANTUM)
        curved = Curved(name=name, grid=grid, sections=tuple(section for section, _ in found))
        return Weighed(curved, ZERO, size, error)
    lines = [_segment(part, total) for part, total in zip(parts, totals, strict=True)]
    error += FLOAT64.unit * max(rounded for _, rounded in lines)
    segments = tuple(segment for segment, _ in lines)
    is_unlimited = math.isinf(shape.least) and math.isinf(shape.greatest)
    if is_unlimited and all(total.is_constant for total in totals):
        changes = [(before.upper, after.lower) for before, after in pairwise(parts)]
        levels = [segment.offset for segment in segments]
        return Weighed(
            binned(changes, levels, name=name, grid=Grid(grid.inputs)), ZERO, size, error
        )
    if len(segments) > 1:
        return Weighed(Piecewise(name=name, grid=grid, segments=segments), ZERO, size, error)
    (line,) = segments
    real = Real(name=name, grid=grid, weight=line.weight, lower=line.lower, upper=line.upper)
    return Weighed(real, line.offset, size + abs(float(line.offset)), error)
