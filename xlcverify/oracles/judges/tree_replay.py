"""Replaying the engine's case splits on trees, with plain bounds and no search.

Over a box of points, a sum of trees is at least the sum of each tree's least leaf that the box can
reach. A cut divides a box in two, and loses no point. So if that bound is enough in every case that
is not cut further, it is enough everywhere. A case that lies inside an exclusion has no point to bound.

Each tree's leaves are tried from the least up, and the first that the box reaches is its bound.
"""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple

from xlcverify.claims.tree_splits import CLOSED
from xlcverify.oracles.meaning.classifier import POSITIVE, Model
from xlcverify.oracles.meaning.tree_cells import CellTest, TreeCells
from xlcverify.oracles.meaning.trees import Split, Tree
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers
from xlcverify.support.polling import polled

Box = list[int]
"""Each feature's cells."""


class BadSplitsError(Exception):
    """The steps do not prove what they are meant to."""


class _Leaf(NamedTuple):
    """``needs`` has the cells that lead to it, of each feature that is tested on the way."""

    value: int
    needs: tuple[CellTest, ...]


def _first_reached(leaves: Sequence[_Leaf], start: int, box: Box) -> int:
    for place in range(start, len(leaves)):
        for feature, cells in leaves[place].needs:
            if not box[feature] & cells:
                break
        else:
            return place
    raise RuntimeError("a box with a point in it reaches no leaf of a tree")


class Lead:
    """The score of a binary model, signed so that more favours the ``winner``, in units of 1/``scale``."""

    def __init__(self, model: Model, winner: int, cells: TreeCells, budget: Budget) -> None:
        (score,) = model.scores
        leaves = [node for tree in score.trees for node in tree if not isinstance(node, Split)]
        _, self.scale = common_integers([score.bias, *leaves])
        self._factor = self.scale if winner == POSITIVE else -self.scale
        self._bias, self._wins_ties = self._whole(score.bias), winner == model.tie_winner
        self._tests: dict[int, CellTest] = {}
        self._trees: list[list[_Leaf]] = []
        numbered = 0
        for tree in polled(score.trees, budget, 16):
            self._trees.append(sorted(self._leaves(tree, numbered, cells), key=attrgetter("value")))
            numbered += len(tree)
        self._nodes = numbered
        self._exclusions: Sequence[Sequence[CellTest]] = ()

    def without(self, exclusions: Sequence[Sequence[CellTest]]) -> "Lead":
        """The same lead, over the points that meet none of these."""
        if not exclusions:
            return self
        narrowed = copy.copy(self)
        tests = (test for own in exclusions for test in own)
        narrowed._tests = self._tests | dict(enumerate(tests, self._nodes + 1))
        narrowed._exclusions = exclusions
        return narrowed

    def is_excluded(self, box: Box) -> bool:
        """Whether all of it meets one exclusion."""
        return any(
            all(box[feature] & cells == box[feature] for feature, cells in tests)
            for tests in self._exclusions
        )

    def _whole(self, number: Fraction) -> int:
        return number.numerator * self._factor // number.denominator

    def _leaves(self, tree: Tree, numbered: int, cells: TreeCells) -> Iterator[_Leaf]:
        needs: dict[int, dict[int, int]] = {0: {}}
        for place, node in enumerate(tree):  # A node's children come after it.
            own = needs.pop(place)
            if not isinstance(node, Split):
                yield _Leaf(self._whole(node), tuple(map(CellTest._make, own.items())))
                continue
            passing = cells.passing(node)
            self._tests[numbered + place + 1] = CellTest(node.feature, passing)
            for child, side in ((node.yes, passing), (node.no, ~passing)):
                needs[child] = own | {node.feature: own.get(node.feature, side) & side}

    def _is_enough(self, total: int, margin: Fraction | int) -> bool:
        """Whether leaves with this sum keep the class."""
        lead = self._bias + total
        if margin:
            return lead > margin * self.scale if margin > 0 else lead >= margin * self.scale
        return lead > 0 or (lead == 0 and self._wins_ties)

    def along(self, point: Box, feature: int, cells: int) -> dict[int, Fraction]:
        """By place, the lead when one feature takes each of these cells and the others keep their one.

        Points that are excluded are left out.
        """
        sums: Counter[int] = Counter()  # By the cells at which some leaves are reached.
        for leaves in self._trees:
            for leaf in leaves:
                reaching = cells
                for tested, needed in leaf.needs:
                    if tested == feature:
                        reaching &= needed
                    elif not point[tested] & needed:
                        break
                else:
                    sums[reaching] += leaf.value
        totals = dict.fromkeys(members(cells), self._bias)
        for reaching, value in sums.items():
            for place in members(reaching):
                totals[place] += value
        return {
            place: Fraction(total, self.scale)
            for place, total in totals.items()
            if not self.is_excluded([*point[:feature], 1 << place, *point[feature + 1 :]])
        }

    def side(self, box: Box, cut: int) -> Box:
        """The part of the box that the cut names."""
        if (test := self._tests.get(abs(cut))) is None:
            raise BadSplitsError(f"the node {abs(cut)} is no split")
        part = box.copy()
        part[test.feature] &= test.cells if cut > 0 else ~test.cells
        if not part[test.feature]:
            raise BadSplitsError("a case has no point")
        return part

    def replay(
        self, steps: Sequence[int], box: Box, margin: Fraction | int, budget: Budget
    ) -> None:
        """Raises BadSplitsError unless they show that the class is kept all over the box."""
        trees = self._trees
        # A part of a box reaches no leaf that the box does not, so each case goes on from its parent's places.
        cases = [(box, [0] * len(trees))]
        for step in polled(steps, budget, 16):
            if not cases:
                raise BadSplitsError("there are steps left over")
            box, starts = cases.pop()
            places = list(map(_first_reached, trees, starts, repeat(box)))
            if step != CLOSED:
                cases += [(self.side(box, cut), places) for cut in (-step, step)]
                continue
            least = sum(leaves[place].value for leaves, place in zip(trees, places, strict=True))
            if not self._is_enough(least, margin) and not self.is_excluded(box):
                raise BadSplitsError("the bound of a case falls short")
        if cases:
            raise BadSplitsError("a case is left out")
