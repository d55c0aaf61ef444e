"""Whether a joint term goes one way as a column rises, and the others stay.

Each operation is monotone in each operand on either side of 0, and rounding to a float keeps order.
So the ways in which a formula can move follow from those of its operands, and from their signs.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise

from xlcverify.model.blocks.formulas import Call, Column, Formula, Is, Operand, Range, range_of
from xlcverify.model.blocks.joints import Joint

Moves = frozenset[int]
"""It has 1 if something may rise, and -1 if it may fall."""

_STILL: Moves = frozenset()
_ANY: Moves = frozenset({1, -1})


def _signs(values: Range) -> Moves:
    return frozenset(sign for sign, end in ((-1, values.low), (1, values.high)) if sign * end > 0)


def _product(one: Moves, other: Moves) -> Moves:
    return frozenset(a * b for a in one for b in other)


def _opposite(moves: Moves) -> Moves:
    return frozenset(-way for way in moves)


def _slope_of_power(base: Range, exponent: float) -> Moves:
    if exponent < 0 and _signs(base) == _ANY and exponent.is_integer():
        return _ANY
    way = frozenset({1 if exponent > 0 else -1})
    return _product(way, _signs(base)) if exponent % 2 == 0 else way


def _moves(formula: Formula, name: str, columns: Mapping[str, Operand]) -> Moves:
    if isinstance(formula, Column):
        return frozenset({1}) if formula.name == name else _STILL
    if isinstance(formula, Is):
        return _ANY if formula.name == name else _STILL
    if not isinstance(formula, Call):
        return _STILL
    moves = [_moves(operand, name, columns) for operand in formula.operands]
    ranges = [range_of(operand, columns) for operand in formula.operands]
    left, right = ranges[0], ranges[-1]
    if formula.operator == "fill":
        return moves[1] if left is None else moves[0]
    if left is None or right is None:
        return _STILL
    match formula.operator:
        case "-":
            return moves[0] | _opposite(moves[1])
        case "*":
            return _product(moves[0], _signs(right)) | _product(moves[1], _signs(left))
        case "/" if moves[1] and _signs(right) == _ANY:
            return _ANY
        case "/":
            return _product(moves[0], _signs(right)) | _opposite(_product(moves[1], _signs(left)))
        case "abs":
            return _product(moves[0], _signs(left))
        case "**":
            return _product(moves[0], _slope_of_power(left, right.low))
    return moves[0] | moves[-1]


def moves_of(joint: Joint, name: str, columns: Mapping[str, Operand]) -> Moves:
    """Between two points within these ranges that differ only in that column."""
    values = range_of(joint.formula, columns)
    if values is None:
        return _STILL
    first, last = (bisect_right(joint.edges, end) for end in values)
    terms = []
    for place in range(first, last + 1):
        low = values.low if place == first else joint.edges[place - 1]
        high = values.high if place == last else math.nextafter(joint.edges[place], -math.inf)
        terms += [joint.weights[place] * Fraction(x) + joint.offsets[place] for x in (low, high)]
    outer = frozenset(1 if b > a else -1 for a, b in pairwise(terms) if a != b)
    return _product(outer, _moves(joint.formula, name, columns))
