"""The case splits that prove a set sufficient in a model with trees. Bundles have them from version 3.

They are a binary tree, in preorder. A step other than 0 is the number of a split among the nodes of
the predicted class's trees and then the rival's, counted from 1. It cuts the box in two by that split's
test. The side that goes to `yes` comes first if the step is positive, and otherwise second. At a 0 the
least leaves that the box can reach must sum to the goal, or the box must lie inside an exclusion.
The tests of the exclusions that hold for the row are numbered after the nodes.

No cut loses a point, and no point of a box has a lower sum than its least leaves. So the class wins
all over the first box. Nothing is searched for, and wrong steps can only fail.
"""

from __future__ import annotations

from collections.abc import Sequence

from xlcverify.checker.findings import FALSE, Finding, Record, need, only_keys, typed, typed_list
from xlcverify.checker.model import Row
from xlcverify.checker.rivals import RowWithRivals
from xlcverify.checker.tree_exclusions import RegionBox, lies_inside
from xlcverify.checker.tree_search import Tree, TreeRow, VersusTrees

FIRST_VERSION_WITH_SPLITS = 3


def first_reached(tree: Tree, start: int, box: RegionBox) -> int:
    """The place of the least leaf that the box reaches, which is not before `start`."""
    for place in range(start, len(tree)):
        for name, regions in tree[place].path.items():
            if not box[name] & regions:
                break
        else:
            return place
    raise Finding(FALSE, "splits: a case has no point")


def replay_splits(versus: VersusTrees, start: RegionBox, steps: Sequence[int]) -> None:
    """A part of a box reaches no leaf that the box does not, so a case goes on from its parent's places."""
    trees = versus.trees
    cases = [(start, [0] * len(trees))]
    for step in steps:
        need(cases, "splits: there are steps left over")
        box, places = cases.pop()
        places = [first_reached(tree, place, box) for tree, place in zip(trees, places)]
        if step == 0:
            least = sum([tree[place].value for tree, place in zip(trees, places)])
            is_closed = least >= versus.goal or lies_inside(box, versus.exclusions)
            need(is_closed, "splits: the bound of a case falls short")
            continue
        test = versus.tests[abs(step) - 1] if abs(step) <= len(versus.tests) else None
        if test is None:
            raise Finding(FALSE, f"splits: the node {abs(step)} is no split")
        first = test.yes if step > 0 else ~test.yes
        for side in (~first, first):
            need(box[test.name] & side, "splits: a case has no point")
            cases.append(({**box, test.name: box[test.name] & side}, places))
    need(not cases, "splits: a case is left out")


def take_in_splits(row: Row, entries: object) -> None:
    """Each entry's set is then known to be sufficient."""
    if not isinstance(row, RowWithRivals):
        raise Finding(FALSE, "splits: the model has no trees")
    entry: Record
    for entry in typed_list(entries, dict):
        only_keys(entry, {"fixed", "cases"})
        fixed = row.model.feature_set("splits", entry["fixed"])
        cases = typed(entry["cases"], dict)
        need(cases.keys() == row.versus_rows.keys(), "splits: not one list for each rival")
        for rival, versus in row.versus_rows.items():
            if not isinstance(versus, TreeRow):
                raise Finding(FALSE, "splits: the model has no trees")
            replay_splits(versus.versus, versus.box_of(fixed), typed_list(cases[rival], int))
        row.proved_sufficient.append(fixed)
