"""The greatest value of a joint term at one point, or of a weighted sum of it at two.

Between two points that differ only in a rising column, a formula is shown never to fall, or never to
rise, one operation at a time. That holds of floats too, since rounding keeps order.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple

from xlcverify.oracles.meaning.joints import Joint, Known, Node, Span, UndefinedError, span_of
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.properties.boxes import Box, columns_in, known_in, variable_of
from xlcverify.oracles.properties.cells import Cell
from xlcverify.oracles.properties.parties import Party
from xlcverify.oracles.properties.question import Question


class Drift(NamedTuple):
    """What something may do. As a sign, ``up`` is that it may be positive."""

    up: bool
    down: bool

    def either(self, other: "Drift") -> "Drift":
        return Drift(self.up or other.up, self.down or other.down)

    def times(self, other: "Drift") -> "Drift":
        up = (self.up and other.up) or (self.down and other.down)
        return Drift(up, (self.up and other.down) or (self.down and other.up))


_LEVEL, _UP, _DOWN = Drift(False, False), Drift(True, False), Drift(False, True)
_UNKNOWN = Drift(True, True)


def _sign(span: Span) -> Drift:
    return Drift(span[1] > 0, span[0] < 0)


def _drift_of_power(base: Span, exponent: float) -> Drift:
    """As its base rises. A negative power has a pole at 0, unless it is defined on one side only."""
    if exponent % 1:
        return _UP if exponent > 0 else _DOWN
    if exponent < 0 and _sign(base) == _UNKNOWN:
        return _UNKNOWN
    slope = _sign(base) if exponent % 2 == 0 else _UP
    return slope if exponent > 0 else slope.times(_DOWN)


def _drift(node: Node, rising: str, known: Mapping[str, Known]) -> Drift:
    if not node.operands:
        if node.kind == "number" or node.column != rising:
            return _LEVEL
        return _UP if node.kind == "column" else _UNKNOWN
    first, last = node.operands[0], node.operands[-1]
    one, other = _drift(first, rising, known), _drift(last, rising, known)
    left, right = span_of(first, known), span_of(last, known)
    if node.kind == "fill":
        return other if left is None else one
    if left is None or right is None:
        return _LEVEL
    if node.kind == "-":
        return one.either(other.times(_DOWN))
    if node.kind == "*":
        return one.times(_sign(right)).either(other.times(_sign(left)))
    if node.kind == "/":
        inverse = other.times(_drift_of_power(right, -1))
        return one.times(_sign(right)).either(inverse.times(_sign(left)))
    if node.kind in ("abs", "**"):
        return one.times(_drift_of_power(left, 2 if node.kind == "abs" else right[0]))
    return one.either(other)


def _drift_of_term(joint: Joint, rising: str, known: Mapping[str, Known]) -> Drift:
    span = span_of(joint.formula, known)
    if span is None:
        return _LEVEL
    starts = [-math.inf, *joint.edges]
    stops = [*(math.nextafter(edge, -math.inf) for edge in joint.edges), math.inf]
    terms = []
    for (weight, offset), start, stop in zip(joint.lines, starts, stops, strict=True):
        if (low := max(start, span[0])) <= (high := min(stop, span[1])):
            terms += [weight * Fraction(low) + offset, weight * Fraction(high) + offset]
    outer = Drift(any(a < b for a, b in pairwise(terms)), any(a > b for a, b in pairwise(terms)))
    return outer.times(_drift(joint.formula, rising, known))


def _never_gains(
    joint: Joint, factor: Fraction, rising: str, known: Sequence[dict[str, Known]]
) -> bool:
    """Whether the factor times the term at the lower point is at most that at the higher."""
    before, after = (own[rising] for own in known)
    if not isinstance(before, tuple) or not isinstance(after, tuple):
        return before == after
    hull = min(before[0], after[0]), max(before[1], after[1])
    drift = _drift_of_term(joint, rising, known[0] | {rising: hull})
    return not (drift.down if factor > 0 else drift.up)


def identity_of(party: Party, joint: Joint, columns: Mapping[str, Sequence[Cell]]) -> Hashable:
    """Equal for two terms that have the same numbers, and that see the same values."""
    readings: list[Hashable] = []
    for name in columns_in(joint):
        feature = party.feature(name)
        if isinstance(feature, Numeric) and not any(
            isinstance(c.content, str) for c in columns[name]
        ):
            readings.append(feature.grid.inputs)
        else:
            readings.append(tuple(cell.seen_by(party) for cell in columns[name]))
    return repr(joint.formula), tuple(joint.edges), tuple(joint.lines), joint.missing, *readings


def greatest_joint(
    question: Question, party: Party, joint: Joint, factors: Mapping[int, Fraction], box: Box
) -> Fraction:
    """``factors`` are by point. If the term has no value anywhere, the box has no point, and any bound holds."""
    names = columns_in(joint)
    variables = list({variable_of(question, n, point): None for n in names for point in factors})
    is_a_step = question.rising in names and len(factors) == 2 and factors[0] == -factors[1]
    sums = []
    for chosen in product(*(known_in(party, box[variable]) for variable in variables)):
        given = dict(zip(variables, chosen, strict=True))
        known = {p: {n: given[variable_of(question, n, p)] for n in names} for p in factors}
        with suppress(UndefinedError):
            total = sum(
                (max(factors[p] * term for term in joint.extremes(known[p])) for p in factors),
                Fraction(0),
            )
            if is_a_step and _never_gains(
                joint, factors[0], str(question.rising), [known[0], known[1]]
            ):
                total = min(total, Fraction(0))
            sums.append(total)
    return max(sums, default=Fraction(0))
