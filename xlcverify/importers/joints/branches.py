"""What kind of choice a ``select`` is."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from xlcverify.importers.formulas import functions
from xlcverify.importers.formulas.graph import Node, nodes_of, number

_EXACT = frozenset({"+", "-", "*", "/", "select", "leaf", "is", "x"})


class Kink(NamedTuple):
    """An operation of a formula, with its operands."""

    operator: str
    operands: tuple[Node, ...]


def position_among(knots: Sequence[float], value: float) -> int:
    """The index of the branch that a select takes."""
    return bisect_left(knots, value) + bisect_right(knots, value)


def kink_of(node: Node) -> Kink | None:
    """If the select is a minimum, a maximum, a clip or an absolute value. Equal graphs are one object."""
    subject, _, *branches = node.operands
    knots = node.detail.knots
    if len(knots) == 2 and node is functions.clipped(subject, *knots):
        return Kink("min", (functions.maximum(subject, number(knots[0])), number(knots[1])))
    if len(knots) != 1 or not all(branch.is_ordinary for branch in branches):
        return None
    if node is functions.absolute(subject):
        return Kink("abs", (subject,))
    for pair in ((branches[0], branches[2]), (branches[2], branches[0])):
        if node is functions.maximum(*pair):
            return Kink("max", pair)
        if node is functions.minimum(*pair):
            return Kink("min", pair)
    return None


def is_exact(graph: Node) -> bool:
    """Whether every library gives it the same float: that rules out logs, powers and sums in any order."""
    for node in nodes_of(graph):
        if node.operator == "leaf":
            given = node.detail.output
            if given.form in ("linear", "formula") and not is_exact(given.graph):
                return False
        is_square = node.operator == "**" and node.detail == 2
        if node.operands and node.operator not in _EXACT and not is_square:
            return False
    return True
