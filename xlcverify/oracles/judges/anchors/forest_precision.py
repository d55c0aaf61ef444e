"""The precision of a rule with ranges in trees, by counting regions.

A *region* is a set of values for each feature. Within one, each tree can reach only some of its leaves,
which bounds each score. If those bounds decide the class, the region's whole weight is counted for or
against the prediction. Otherwise it is split as one of the trees would split it. The heaviest
region goes first, so the undecided weight, which is the distance between the bounds, falls quickly.
"""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from xlcverify.oracles.meaning.classifier import POSITIVE
from xlcverify.oracles.meaning.rows import Row
from xlcverify.oracles.meaning.trees import Split, Tree, as_trees_see
from xlcverify.oracles.meaning.values import Value
from xlcverify.oracles.solvers.enclosure.sums import Bounds
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers
from xlcverify.support.polling import polled

_SPLITS_PER_REPORT = 256
_MOST_TREES_HELD = 4_000_000  # In all the undecided regions together, to bound the memory.


class _Node(NamedTuple):
    """What is left of a tree in a region. Its leaves are from ``least`` to ``most``, as integers.

    ``tested`` is the set of features that it tests. A leaf has none, and has no ``children``.
    ``passing`` is the set of the values of ``feature`` that go to the first child.
    """

    least: int
    most: int
    tested: int = 0
    feature: int = 0
    passing: int = 0
    children: "tuple[_Node, ...]" = ()


def _fork(feature: int, passing: int, yes: _Node, no: _Node) -> _Node:
    least, most = min(yes.least, no.least), max(yes.most, no.most)
    if least == most:
        return _Node(least, most)
    return _Node(least, most, yes.tested | no.tested | 1 << feature, feature, passing, (yes, no))


def _within(node: _Node, feature: int, values: int) -> _Node:
    """The tree where a feature has only this set of values."""
    if not node.tested >> feature & 1:
        return node
    yes, no = node.children
    if node.feature == feature and not values & ~node.passing:
        return _within(yes, feature, values)
    if node.feature == feature and not values & node.passing:
        return _within(no, feature, values)
    yes, no = _within(yes, feature, values), _within(no, feature, values)
    return _fork(node.feature, node.passing, yes, no)


class _Region(NamedTuple):
    """``values`` has each feature's set, and ``trees`` each score's trees."""

    weight: int
    values: Sequence[int]
    trees: Sequence[Sequence[_Node]]


class RegionCount:
    """``counts`` has, for each feature, its admitted values and their weights."""

    def __init__(self, row: Row, counts: Sequence[Mapping[Value, int]], budget: Budget) -> None:
        self._row, self._budget = row, budget
        scores = row.model.scores
        self._weights = [list(own.values()) for own in counts]
        self._seen = [
            [as_trees_see(feature, value) for value in own]
            for feature, own in zip(row.model.features, counts, strict=True)
        ]
        self._passing: dict[tuple[object, ...], int] = {}
        trees = [tree for score in scores for tree in score.trees]
        leaves = [node for tree in trees for node in tree if not isinstance(node, Split)]
        _, self._scale = common_integers([*(score.bias for score in scores), *leaves])
        self._biases = [int(score.bias * self._scale) for score in scores]
        self._most_regions = _MOST_TREES_HELD // (len(trees) + len(counts))

    def _passing_values(self, split: Split) -> int:
        key = split.feature, split.below, split.among, split.missing
        if key not in self._passing:
            self._budget.check()
            values = enumerate(self._seen[split.feature])
            self._passing[key] = mask_of(place for place, seen in values if split.says_yes(seen))
        return self._passing[key]

    def _root(self, tree: Tree, values: Sequence[int]) -> _Node:
        """Without the splits that send all the admitted values one way."""
        nodes: dict[int, _Node] = {}
        for place, node in reversed(list(enumerate(tree))):  # A node's children come after it.
            if not isinstance(node, Split):
                leaf = int(node * self._scale)
                nodes[place] = _Node(leaf, leaf)
                continue
            passing = self._passing_values(node)
            if passing in (0, values[node.feature]):
                nodes[place] = nodes[node.yes if passing else node.no]
            else:
                nodes[place] = _fork(node.feature, passing, nodes[node.yes], nodes[node.no])
        return nodes[0]

    def _whole(self) -> _Region:
        values = [(1 << len(weights)) - 1 for weights in self._weights]
        trees = [
            [self._root(tree, values) for tree in polled(score.trees, self._budget, 16)]
            for score in self._row.model.scores
        ]
        return _Region(math.prod(map(sum, self._weights)), values, trees)

    def _keeps(self, region: _Region) -> bool | None:
        """True if every point has the row's class, False if none has, and None if that is not known."""
        model, winner = self._row.model, self._row.winner
        pairs = list(zip(self._biases, region.trees, strict=True))
        least = [bias + sum(tree.least for tree in trees) for bias, trees in pairs]
        most = [bias + sum(tree.most for tree in trees) for bias, trees in pairs]
        if len(pairs) == 1:
            worst, best = (least[0], most[0]) if winner == POSITIVE else (most[0], least[0])
            at_worst, at_best = model.side_of(worst) == winner, model.side_of(best) == winner
        else:  # Among equal scores, the first stays ahead.
            rivals = [rival for rival in range(len(pairs)) if rival != winner]
            at_worst = all((least[winner], rival) > (most[rival], winner) for rival in rivals)
            at_best = all((most[winner], rival) > (least[rival], winner) for rival in rivals)
        return at_worst if at_worst == at_best else None

    def _halves(self, region: _Region) -> Iterator[_Region]:
        """By the first split of the tree whose leaves are farthest apart."""
        every_tree = (tree for trees in region.trees for tree in trees)
        widest = max(every_tree, key=lambda tree: tree.most - tree.least)
        feature = widest.feature
        before, weights = region.values[feature], self._weights[feature]
        per_weight = region.weight // sum(select(weights, before))
        for after in (before & widest.passing, before & ~widest.passing):
            values = [*region.values[:feature], after, *region.values[feature + 1 :]]
            trees = [[_within(tree, feature, after) for tree in own] for own in region.trees]
            yield _Region(per_weight * sum(select(weights, after)), values, trees)

    def narrowing(self) -> Iterator[Bounds]:
        """Ever narrower bounds, which end with the exact value unless the regions get too many."""
        whole, order = self._whole(), count()
        kept = lost = 0
        undecided: list[tuple[int, int, _Region]] = []
        fresh = [whole]
        for splits in count(1):
            self._budget.check()
            for region in fresh:
                if (keeps := self._keeps(region)) is None:
                    heapq.heappush(undecided, (-region.weight, next(order), region))
                elif keeps:
                    kept += region.weight
                else:
                    lost += region.weight
            is_last = not undecided or len(undecided) > self._most_regions
            if is_last or splits % _SPLITS_PER_REPORT == 0:
                lower, upper = Fraction(kept, whole.weight), 1 - Fraction(lost, whole.weight)
                yield Bounds(lower, upper, is_counted=True)
            if is_last:
                return
            fresh = list(self._halves(heapq.heappop(undecided)[-1]))
