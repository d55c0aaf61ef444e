"""B-splines as polynomials between their knots, worked out exactly by the recurrence of Cox and de Boor."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.importers.formulas.graph import Node, Polynomial, number, operation, select

_Coefficients = list[Fraction]


class Span(NamedTuple):
    """Between two knots. ``bases`` has the polynomial of each basis function that is not 0 there."""

    start: float
    end: float
    centre: float
    bases: dict[int, _Coefficients]


def _add_ramp(
    total: _Coefficients, polynomial: _Coefficients, root: Fraction, run: Fraction
) -> None:
    """Adds the polynomial times ``(t - root) / run``."""
    for power, coefficient in enumerate(polynomial):
        total[power] -= coefficient * root / run
        total[power + 1] += coefficient / run


def _bases(knots: Sequence[Fraction], degree: int, span: int) -> dict[int, _Coefficients]:
    bases = {span: [Fraction(1)]}
    for order in range(1, degree + 1):
        raised = {index: [Fraction(0)] * (order + 1) for index in range(span - order, span + 1)}
        for index, polynomial in bases.items():
            first, last = knots[index], knots[index + order]
            _add_ramp(raised[index], polynomial, first, last - first)
            _add_ramp(raised[index - 1], polynomial, last, first - last)
        bases = raised
    return bases


def _short_middle(start: float, end: float) -> float:
    """A float with few digits, in binary and so in decimal, in the middle half of a span."""
    step = 2.0 ** (math.frexp(end - start)[1] - 3)
    return round((start + end) / 2 / step) * step


def spans_of(knots: Sequence[float], degree: int) -> list[Span]:
    """Those of the base interval that are not empty. Each polynomial is in the distance from the centre."""
    spans = []
    for span in range(degree, len(knots) - degree - 1):
        start, end = float(knots[span]), float(knots[span + 1])
        if start < end:
            centre = _short_middle(start, end)
            distances = [Fraction(float(knot)) - Fraction(centre) for knot in knots]
            spans.append(Span(start, end, centre, _bases(distances, degree, span)))
    return spans


def _on_span(value: Node, span: Span, weights: Sequence[float]) -> Node:
    used = [
        [Fraction(float(weights[index])) * coefficient for coefficient in polynomial]
        for index, polynomial in span.bases.items()
        if weights[index]
    ]
    coefficients = tuple(float(sum(column)) for column in zip(*used, strict=True))
    if len(coefficients) < 2:
        return number(sum(coefficients))
    radius = min(span.centre - span.start, span.end - span.centre) or span.end - span.start
    return operation("polynomial", value, detail=Polynomial(span.centre, radius, coefficients))


class Outside(NamedTuple):
    """What a spline is beyond its outer knots, where None continues the outer polynomial."""

    below: Node | None
    above: Node | None
    if_nan: Node


def spline(
    value: Node, spans: Sequence[Span], weights: Sequence[float], outside: Outside, *, fitted: bool
) -> Node:
    """The sum of the basis functions with these weights. A knot belongs to the span after it."""
    inside = [_on_span(value, span, weights) for span in spans]
    branches = [outside.below or inside[0]]
    for polynomial in inside:
        branches += [polynomial, polynomial]
    branches += [inside[-1], outside.above or inside[-1]]
    is_continuous = all(len(span.bases) > 1 for span in spans)
    for edge, beyond in ((1, 0), (-2, -1)):
        if is_continuous and branches[beyond].operator != "unknown":
            branches[edge] = branches[beyond]  # So the outer parts start at the outer knots.
    knots = [span.start for span in spans] + [spans[-1].end]
    return select(value, knots, branches, if_nan=outside.if_nan, fitted=fitted)
