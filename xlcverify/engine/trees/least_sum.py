"""The least sum of leaves over a box, by branch and bound.

A feature's *cells* are its bins or categories, and the missing value. A box is a set of cells for
each feature. The leaves of all the trees are the bits of one integer, and a box keeps those alive
that it can reach. Each tree's least live leaf gives a lower bound, and its greatest an upper one.
While the goal lies between them, the box is split where the most uncertain tree splits.
"""

import struct
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from operator import getitem

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Score, Value
from xlcverify.model.numeric import Binned
from xlcverify.model.trees import Split, Tree
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers

Box = dict[int, int]
_Step = tuple[int, int]  # A feature, and the cells that go this way.
_MOST_CACHED = 1 << 14


class Cells:
    """One feature's cells as bits: the bins or the categories, then any unlisted one, then missing."""

    def __init__(self, feature: Feature) -> None:
        self._feature = feature
        if isinstance(feature, Categorical):
            self._bits = {label: 1 << place for place, label in enumerate(feature.weights)}
            self._absent = 2 << len(self._bits)
            self.all = (1 << len(self._bits) + (feature.other is not None)) - 1
            self.all |= 0 if feature.missing is None else self._absent
        else:
            self._absent = 1 << len(feature.pieces)
            self.all = (self._absent << (feature.missing is not None or bool(feature.special))) - 1

    def of(self, value: Value) -> int:
        feature = self._feature
        if isinstance(feature, Categorical):
            return self._absent if value is None else self._bits.get(str(value), self._absent >> 1)
        assert isinstance(feature, Binned)
        is_number = isinstance(value, Fraction) and value not in feature.special
        return 1 << feature.bin_of(Fraction(value or 0)) if is_number else self._absent

    def passing(self, split: Split) -> int:
        cells = sum(self._bits[label] for label in split.among)
        if split.below is not None and isinstance(self._feature, Binned):
            cells = (1 << self._feature.bin_of(split.below)) - 1
        return (cells | (self._absent if split.missing else 0)) & self.all


def _paths(tree: Tree, cells: Sequence[Cells]) -> list[tuple[Fraction, list[_Step], Box]]:
    """Each leaf that some point reaches: its value, the way there, and the box that it holds."""
    found = []
    pending: list[tuple[int, list[_Step], Box]] = [(0, [], {})]
    while pending:
        place, path, box = pending.pop()
        if not isinstance(node := tree.nodes[place], Split):
            found.append((node, path, box))
            continue
        index, yes = node.feature, cells[node.feature].passing(node)
        for child, side in ((node.yes, yes), (node.no, cells[index].all ^ yes)):
            if left := box.get(index, side) & side:
                pending.append((child, [*path, (index, side)], box | {index: left}))
    return found


class _Outlook(dict[bytes, tuple[int, int, _Step]]):
    """For a tree's live leaves: the least, how far the greatest is above it, and the step towards the least."""

    def __init__(self, values: list[int], paths: list[list[_Step]]) -> None:
        self._values, self._paths = values, paths

    def __missing__(self, key: bytes) -> tuple[int, int, _Step]:
        if len(self) > _MOST_CACHED:
            self.clear()
        alive = int.from_bytes(key, "little")
        low, high = (alive & -alive).bit_length() - 1, alive.bit_length() - 1
        parting = zip(self._paths[low], self._paths[high], strict=False)
        step = next((one for one, other in parting if one != other), (0, 0))
        self[key] = found = self._values[low], self._values[high] - self._values[low], step
        return found


class Ensemble:
    """A score's trees, signed so that more favours the prediction, in units of 1/``scale``."""

    def __init__(self, score: Score, sign: int) -> None:
        self.cells = [Cells(feature) for feature in score.features]
        trees = [
            sorted(_paths(t, self.cells), key=lambda leaf: sign * leaf[0]) for t in score.trees
        ]
        exact = [score.bias, *(value for leaves in trees for value, _, _ in leaves)]
        integers, self.scale = common_integers(exact)
        scaled = (sign * number for number in integers)
        self.bias, self._leaves, start = next(scaled), 0, 0
        self._outlooks, sizes = [], []
        self._boxes: dict[
            int, dict[int, int]
        ] = {}  # By feature and cells, the leaves that need them.
        self._reachable: dict[_Step, int] = {}
        self.influence: Counter[int] = Counter()
        for leaves in trees:
            values = [next(scaled) for _ in leaves]
            self._outlooks.append(_Outlook(values, [path for _, path, _ in leaves]))
            for place, (_, _, box) in enumerate(leaves):
                for index, needed in box.items():
                    known = self._boxes.setdefault(index, {})
                    known[needed] = known.get(needed, 0) | 1 << 8 * start + place
                    self.influence[index] += values[-1] - values[0]
            self._leaves |= (1 << len(leaves)) - 1 << 8 * start
            sizes.append((len(leaves) + 7) // 8)
            start += sizes[-1]
        self._size, self._unpack = start, struct.Struct("".join(f"{n}s" for n in sizes)).unpack

    def reachable(self, index: int, cells: int) -> int:
        if (alive := self._reachable.get((index, cells))) is None:
            if len(self._reachable) > _MOST_CACHED:
                self._reachable.clear()
            alive = self._leaves
            for needed, leaves in self._boxes.get(index, {}).items():
                alive ^= 0 if needed & cells else leaves
            self._reachable[index, cells] = alive
        return alive

    def below(self, goal: int, fixed: Sequence[int], budget: Budget) -> Box | None:
        """A box all of whose sums are below the goal, among the leaves that each fixed feature keeps alive."""
        alive, size, unpack, outlooks = self._leaves, self._size, self._unpack, self._outlooks
        for leaves in fixed:
            alive &= leaves
        pending: list[tuple[int, Box]] = [(alive, {})]
        steps = 0
        while pending:
            if not (steps := steps + 1) & 15:
                budget.check()
            alive, box = pending.pop()
            found = map(getitem, outlooks, unpack(alive.to_bytes(size, "little")))
            lows, spreads, partings = zip(*found, strict=True) if outlooks else ((), (), ())
            if (least := sum(lows)) >= goal:
                continue
            if least + sum(spreads) < goal:
                return box
            index, towards = partings[spreads.index(max(spreads))]
            cells = box.get(index) or self.cells[index].all
            for part in (cells & ~towards, cells & towards):
                pending.append((alive & self.reachable(index, part), box | {index: part}))
        return None
