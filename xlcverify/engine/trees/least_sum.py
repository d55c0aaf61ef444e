"""The least sum of leaves over a box, by branch and bound.

A box is a set of cells for each feature, and keeps those leaves alive that it can reach. Each tree's
least live leaf gives a lower bound, and its greatest an upper one. While the goal lies between them,
the box is cut where those two leaves of the most uncertain tree part. The cuts that were made are the
proof that the oracles and the checker replay. Exclusions wait until a box falls short all over,
which is then cut until each part is inside one of them, or outside all.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from operator import sub
from typing import NamedTuple

from xlcverify.claims.tree_splits import CLOSED
from xlcverify.engine.trees.cells import Box, Cells, Turn
from xlcverify.engine.trees.exclusions import Exclusions
from xlcverify.engine.trees.fields import Fields, place_in
from xlcverify.model.classifier import Model
from xlcverify.model.trees import Split, Tree
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers

_MOST_CACHED_BYTES = 1 << 26


class _Leaf(NamedTuple):
    value: Fraction
    path: list[Turn]
    box: Box


class Reached(NamedTuple):
    """Every sum in the box is at least ``least``, which is not below the goal, as these steps show."""

    steps: list[int]
    least: int


class Short(NamedTuple):
    """Every sum in this box is below the goal. The ``cuts`` lead to it."""

    box: Box
    cuts: list[int]


def _leaves_of(tree: Tree, first_number: int, cells: Sequence[Cells]) -> list[_Leaf]:
    """Those that some point reaches."""
    found = []
    pending: list[tuple[int, list[Turn], Box]] = [(0, [], {})]
    while pending:
        place, path, box = pending.pop()
        if not isinstance(node := tree.nodes[place], Split):
            found.append(_Leaf(node, path, box))
            continue
        index, number = node.feature, first_number + place
        yes = cells[index].passing(node)
        for child, turn in (
            (node.yes, Turn(index, yes, number)),
            (node.no, Turn(index, cells[index].all ^ yes, -number)),
        ):
            if left := box.get(index, turn.cells) & turn.cells:
                pending.append((child, [*path, turn], box | {index: left}))
    return found


class Alive(NamedTuple):
    """The live leaves as bits, once with each tree's least leaf first, and once with its greatest."""

    rising: int
    falling: int


class Ensemble:
    """A binary model's trees, signed so that more favours the prediction, in units of 1/``scale``."""

    def __init__(self, model: Model, sign: int) -> None:
        (score,) = model.scores
        self.cells = [Cells(feature) for feature in score.features]
        self._trees, number = [], 1
        for tree in score.trees:
            leaves = _leaves_of(tree, number, self.cells)
            self._trees.append(sorted(leaves, key=lambda leaf: leaf.value, reverse=sign < 0))
            number += len(tree.nodes)
        self.exclusions = Exclusions(model, self.cells, number)
        exact = [score.bias, *(leaf.value for leaves in self._trees for leaf in leaves)]
        integers, self.scale = common_integers(exact)
        scaled = (sign * number for number in integers)
        self.bias = next(scaled)
        values = [[next(scaled) for _ in leaves] for leaves in self._trees]
        self._rising, self._falling = Fields(values), Fields([own[::-1] for own in values])

        self.influence = Counter(self.exclusions.tested)
        for leaves, own in zip(self._trees, values, strict=True):
            for index in (index for leaf in leaves for index in leaf.box):
                self.influence[index] += own[-1] - own[0]
        self._index_leaves()
        self._reachable: dict[tuple[int, int], Alive] = {}

    def _index_leaves(self) -> None:
        """By feature and cells, the two bits of each leaf that needs them."""
        self._needing: defaultdict[int, defaultdict[int, list[tuple[int, int]]]]
        self._needing = defaultdict(lambda: defaultdict(list))
        every = []
        for leaves, start in zip(self._trees, self._rising.starts, strict=True):
            for place, leaf in enumerate(leaves):
                bits = 8 * start + place, 8 * start + len(leaves) - 1 - place
                every.append(bits[0])
                for index, needed in leaf.box.items():
                    self._needing[index][needed].append(bits)
        self._every = mask_of(every)

    def reachable(self, index: int, cells: int) -> Alive:
        if (alive := self._reachable.get((index, cells))) is None:
            if len(self._reachable) * 2 * self._rising.size > _MOST_CACHED_BYTES:
                self._reachable.clear()
            groups = self._needing[index].items()
            dead = [bits for needed, own in groups if not needed & cells for bits in own]
            alive = Alive(*(self._every ^ mask_of(bits[way] for bits in dead) for way in (0, 1)))
            self._reachable[index, cells] = alive
        return alive

    def _alive_in(self, box: Mapping[int, int]) -> Alive:
        rising = falling = self._every
        for index, cells in box.items():
            kept = self.reachable(index, cells)
            rising, falling = rising & kept.rising, falling & kept.falling
        return Alive(rising, falling)

    def least_in(self, box: Mapping[int, int]) -> int:
        """The lower bound, which at a single point is its sum."""
        return sum(self._rising.values(self._rising.firsts(self._alive_in(box).rising)))

    def _parting(self, tree: int, least: int, greatest: int) -> Turn:
        """The turn towards the least leaf. The places count from either end."""
        leaves = self._trees[tree]
        turns = zip(leaves[least].path, leaves[-1 - greatest].path, strict=False)
        return next(one for one, other in turns if one is not other)

    def search(self, goal: int, start: Box, budget: Budget) -> Reached | Short:
        """Whether every sum in a box reaches the goal. A feature that the box leaves out is free."""
        from_below, from_above, exclusions = self._rising, self._falling, self.exclusions
        steps: list[int] = []
        closest = None
        pending: list[tuple[int, int, Box, tuple[int, ...]]] = [(*self._alive_in(start), start, ())]
        while pending:
            if len(steps) & 15 == 15:
                budget.check()
            rising, falling, box, cuts = pending.pop()
            lowest = from_below.firsts(rising)
            lows = [*from_below.values(lowest)]
            if (least := sum(lows)) >= goal:
                steps.append(CLOSED)
                closest = least if closest is None else min(closest, least)
                continue
            if exclusions.tested and exclusions.cover(box):
                steps.append(CLOSED)
                continue
            highest = from_above.firsts(falling)
            spreads = [*map(sub, from_above.values(highest), lows)]
            if least + sum(spreads) < goal:
                if (turn := exclusions.way_out(box)) is None:
                    return Short(box, [*cuts])
            else:
                tree = spreads.index(max(spreads))
                turn = self._parting(tree, place_in(lowest[tree]), place_in(highest[tree]))
            index, towards, cut = turn
            steps.append(cut)
            cells = box.get(index) or self.cells[index].all
            for part, side in ((cells & ~towards, -cut), (cells & towards, cut)):
                kept = self.reachable(index, part)
                inner = box | {index: part}
                pending.append((rising & kept.rising, falling & kept.falling, inner, (*cuts, side)))
        return Reached(steps, goal if closest is None else closest)
