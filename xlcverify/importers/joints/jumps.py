"""A graph of several columns as a function of one formula's value, which is linear between edges.

Bins, comparisons and their combinations are such functions. The formula is then computed as the steps
compute it, so each edge is at the very float at which they have it.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from xlcverify.importers.formulas.graph import NAN, ONE, Node, nodes_of, operation
from xlcverify.importers.joints.branches import is_exact, position_among
from xlcverify.importers.joints.evaluation import evaluated
from xlcverify.importers.joints.refusals import BIN_BEFORE
from xlcverify.importers.joints.splitting import addends_of
from xlcverify.importers.joints.translation import BranchError, NoJointError, Translator, guard_of
from xlcverify.model.blocks.formulas import Formula


class Line(NamedTuple):
    """``slope * value + offset``. The steps' own numbers stay within the same line of the sizes."""

    slope: Fraction
    offset: Fraction
    slope_size: float
    offset_size: float
    roundings: int


class Broken(NamedTuple):
    """Each line but the first starts at an edge. ``missing`` is for a missing value of the formula."""

    formula: Formula
    edges: tuple[float, ...]
    lines: tuple[Line, ...]
    missing: Fraction | None


_ITSELF = Line(Fraction(1), Fraction(0), 1.0, 0.0, 0)


def _resolved(node: Node, core: Node, value: float) -> Node:
    """With each branch taken that the core's value decides."""
    if node is core:
        return NAN if math.isnan(value) else node
    if node.is_smooth and not math.isnan(value):
        return node
    if node.operator != "select":
        operands = [_resolved(operand, core, value) for operand in node.operands]
        return operation(node.operator, *operands, detail=node.detail) if operands else node
    subject = _resolved(node.operands[0], core, value)
    if subject is not core and subject.varies:
        return node
    at = value if subject is core else float(evaluated(subject))
    place = 1 if math.isnan(at) else 2 + position_among(node.detail.knots, at)
    return _resolved(node.operands[place], core, value)


def _line_at(graph: Node, core: Node, value: float) -> Line | None:
    """None if the graph is no line in the core there."""
    addends = list(addends_of(_resolved(graph, core, value), core))
    if any(addend.graph not in (core, ONE) for addend in addends):
        return None
    slopes = [addend.factor for addend in addends if addend.graph is core]
    offsets = [addend.factor for addend in addends if addend.graph is ONE]
    return Line(
        sum(slopes, Fraction(0)),
        sum(offsets, Fraction(0)),
        float(sum(map(abs, slopes))),
        float(sum(map(abs, offsets))),
        max(addend.depth for addend in addends),
    )


def _broken_at(graph: Node, error: BranchError, translator: Translator) -> Broken:
    core, formula = error.subject, translator.formula(error.subject)
    # Any select may come to have the core as its subject, such as one that follows a clip.
    selects = (node for node in nodes_of(graph) if node.operator == "select")
    knots = sorted({knot for node in selects for knot in node.detail.knots if math.isfinite(knot)})
    starts = [-math.inf, *(x for knot in knots for x in (knot, math.nextafter(knot, math.inf)))]
    lowest = math.nextafter(knots[0], -math.inf) if knots else 0.0
    lines = [_line_at(graph, core, value) for value in (lowest, *starts[1:])]
    first, last = translator.positions(formula, knots)
    if None in lines[first : last + 1]:
        raise translator.guarded_division(graph, error) or error
    while first > 0 and lines[first - 1] is not None:
        first -= 1
    while last < len(lines) - 1 and lines[last + 1] is not None:
        last += 1
    if len(set(lines[first : last + 1])) > 1 and not is_exact(core):
        raise NoJointError(
            "it has a jump after a log, a power or a long sum, whose last digit depends on the library",
            BIN_BEFORE,
        )
    translator.guards.append(guard_of(formula, knots, first, last))
    by_start = {starts[place]: lines[place] for place in range(first, last + 1)}
    missing = _line_at(graph, core, math.nan)
    return Broken(
        formula,
        tuple(by_start)[1:],
        tuple(line for line in by_start.values() if line is not None),
        None if missing is None else missing.offset,
    )


def broken_line(graph: Node, translator: Translator) -> Broken:
    try:
        return Broken(translator.formula(graph), (), (_ITSELF,), None)
    except BranchError as error:
        return _broken_at(graph, error, translator)
