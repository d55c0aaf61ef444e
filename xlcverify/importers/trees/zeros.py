"""Trees that take a zero for a missing value, as trees that do not.

Where only one value of a column gives such a zero, it can be a missing code of the model. That
will not do if many values give one, or if an empty cell is filled in with some other number.
So the tree first asks whether the input is below, in or above the zone of zeros, and goes on in
a copy of itself for each answer. It asks only where the zone would otherwise go the wrong way.
"""

from collections.abc import Mapping
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from xlcverify.importers.trees.nodes import Node, Nodes, Test, grown


class Zone(NamedTuple):
    """The numbers that count as missing: from ``lower`` up to, but without, ``upper``."""

    lower: float
    upper: float

    def tests(self, place: int) -> tuple[Test, Test]:
        """At either end, for the input at this place. A missing value goes as the zone does."""
        return Test(place, self.lower, missing_left=False), Test(
            place, self.upper, missing_left=True
        )


class _Side(Enum):
    BELOW = auto()
    NOT_BELOW = auto()
    INSIDE = auto()
    ABOVE = auto()


class _Visit(NamedTuple):
    """A node of the original tree, and what the path to it has found out about each input."""

    place: int
    sides: Mapping[int, _Side]

    def knowing(self, index: int, side: _Side) -> "_Visit":
        return _Visit(self.place, {**self.sides, index: side})


def _goes_left(test: Test, zone: Zone, side: _Side | None) -> bool | None:
    """None if the side does not settle it."""
    if side is _Side.INSIDE:
        return test.missing_left
    if side is _Side.BELOW and test.threshold >= zone.lower:
        return True
    if side is _Side.ABOVE and test.threshold <= zone.upper:
        return False
    return None


def with_zones_apart(nodes: Nodes, zones: Mapping[int, Zone], most: int) -> Nodes:
    """The tree has no more than ``most`` nodes, or this raises TooManyNodesError."""

    def describe(visit: _Visit) -> Fraction | tuple[Test, _Visit, _Visit]:
        node = nodes[visit.place]
        while isinstance(node, Node) and (index := node.test.input) in zones:
            is_left = _goes_left(node.test, zones[index], visit.sides.get(index))
            if is_left is None:
                break
            visit = visit._replace(place=node.left if is_left else node.right)
            node = nodes[visit.place]
        if not isinstance(node, Node):
            return node

        test, index = node.test, node.test.input
        left, right = _Visit(node.left, visit.sides), _Visit(node.right, visit.sides)
        side = visit.sides.get(index)
        if index not in zones or side in (_Side.BELOW, _Side.ABOVE):
            return test, left, right
        zone = zones[index]
        at_lower, at_upper = zone.tests(index)
        if side is _Side.NOT_BELOW:
            return at_upper, visit.knowing(index, _Side.INSIDE), visit.knowing(index, _Side.ABOVE)
        if zone.lower <= test.threshold <= zone.upper:
            return at_upper if test.missing_left else at_lower, left, right
        if test.goes_left(zone.lower) == test.missing_left:
            return test, left, right
        return at_lower, visit.knowing(index, _Side.BELOW), visit.knowing(index, _Side.NOT_BELOW)

    return grown(_Visit(0, {}), describe, most) if zones else nodes
