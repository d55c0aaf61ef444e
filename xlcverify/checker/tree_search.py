"""Sufficiency for one class against a rival in a model with trees, by exhaustive search.

A *box* gives each feature a set of regions (see "trees"). Over a box, the sum of the trees is at
least the sum of their least reachable leaves, and at most that of their greatest. If the least sum
wins, every point of the box does. If the greatest sum loses, every point does, and a box that overlaps
no exclusion has a point. Otherwise, unless it lies inside an exclusion, the box is cut in two, and
both halves are searched. A search that passes its limit is
unconfirmed. It is only for what the bundle's case splits ("tree_splits") and witnesses do not settle.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from xlcverify.checker.conditions import holds_for_sign
from xlcverify.checker.effort import need_within_limit
from xlcverify.checker.model import Cells, Model, Row
from xlcverify.checker.tree_exclusions import RegionBox, first_overlapping, lies_inside

MOST_LEAVES_SEEN = 5 * 10**7  # For one row.
TOO_LARGE_TO_SEARCH = "axps, cxps: the trees are too large to search"

ANY_REGION = -1


class Leaf(NamedTuple):
    """Its value in whole units, and the box of the points that reach it."""

    value: int
    path: RegionBox


Tree = Sequence[Leaf]  # With the least leaf first.


class NodeTest(NamedTuple):
    """A split's feature, and the regions that go to `yes`."""

    name: str
    yes: int


class VersusTrees(NamedTuple):
    """A class beats its rival where these trees sum to the goal or more.

    `tests` has one entry for each of their nodes, which is None for a leaf, and then one for each test
    of the `exclusions` that hold for the row.
    """

    trees: Sequence[Tree]
    goal: int
    whole_domain: RegionBox
    tests: Sequence[NodeTest | None]
    exclusions: Sequence[RegionBox]


def point_of(model: Model, cells: Cells) -> RegionBox:
    return {name: 1 << int(f.read(cells[name]).term) for name, f in model.features.items()}


def is_reached(leaf: Leaf, box: RegionBox) -> bool:
    return all(box[name] & regions for name, regions in leaf.path.items())


class TreeRow(Row):
    def __init__(self, model: Model, cells: Cells, prediction: str, versus: VersusTrees) -> None:
        super().__init__(model, cells)
        self.prediction = prediction
        self.versus = versus
        self.point = point_of(model, cells)
        self.leaves_seen = 0

    def condition_holds(self, name: str, condition: str) -> bool:
        """No value that meets it is in a lower region than the row's, and none in a higher."""
        return all(holds_for_sign(self.readings[name], condition, sign) for sign in (1, -1))

    def box_of(self, fixed: Collection[str]) -> RegionBox:
        return {**self.versus.whole_domain, **{name: self.point[name] for name in fixed}}

    def is_sufficient(self, fixed: Collection[str]) -> bool:
        return self.wins_all_over(self.box_of(fixed), self.versus)

    def wins_all_over(self, start: RegionBox, versus: VersusTrees) -> bool:
        reached = [[leaf for leaf in tree if is_reached(leaf, start)] for tree in versus.trees]
        rivals = len(self.model.classes) - 1  # They share the limit.
        unsettled = [(start, reached)]
        while unsettled:
            box, trees = unsettled.pop()
            self.leaves_seen += sum(map(len, trees)) + len(versus.exclusions)
            need_within_limit(self.leaves_seen * rivals, MOST_LEAVES_SEEN, TOO_LARGE_TO_SEARCH)
            if sum([tree[0].value for tree in trees]) >= versus.goal:
                continue
            if lies_inside(box, versus.exclusions):
                continue

            if sum([tree[-1].value for tree in trees]) < versus.goal:
                path = first_overlapping(box, versus.exclusions)
                if path is None:
                    return False
            else:  # The cut is on the way to the least leaf of the tree with the widest range.
                path = max(trees, key=lambda tree: tree[-1].value - tree[0].value)[0].path
            name = next(name for name, regions in path.items() if box[name] & ~regions)
            for half in (box[name] & ~path[name], box[name] & path[name]):
                kept = [
                    [leaf for leaf in tree if leaf.path.get(name, ANY_REGION) & half]
                    for tree in trees
                ]
                unsettled.append(({**box, name: half}, kept))
        return True
