"""One tree, at one point or at two that share most of their values.

The two are taken down the tree together, so only pairs of leaves that they can both reach count.
A tree that XGBoost kept monotone is thus seen to be so at once.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.case_splits import Division, Variable
from xlcverify.engine.properties.boxes import Box, Point, mask_of_cells, separating
from xlcverify.engine.properties.groups import Choice, Group, Signs, Vector, added, dot, times
from xlcverify.engine.properties.sides import Side
from xlcverify.engine.properties.space import Space
from xlcverify.model.numeric import ZERO, Numeric
from xlcverify.model.trees import Split, Tree
from xlcverify.support.numbers import common_integers

_MOST_REMEMBERED = 256


class Fork(NamedTuple):
    """A split, with the cells that go to ``yes`` as bits."""

    column: str
    cells: int
    yes: int
    no: int


Nodes = tuple[Fork | Fraction, ...]
_Masks = Mapping[Variable, int]


class TreeReader:
    """Puts a side's trees in terms of cells. Equal trees of two models then compare equal."""

    def __init__(self, space: Space, side: Side) -> None:
        self._space, self._side = space, side
        self._seen: dict[str, list[str | Fraction | None]] = {}
        self._cells: dict[tuple[object, ...], int] = {}
        self._trees: dict[Tree, Nodes] = {}

    def _passing(self, name: str, split: Split) -> int:
        if name not in self._seen:
            feature = self._side.features[name]
            codes = feature.special if isinstance(feature, Numeric) else {}
            values = (self._side.seen(name, cell.low) for cell in self._space.columns[name].cells)
            self._seen[name] = [None if codes and value in codes else value for value in values]
        key = name, split.below, split.among, split.missing
        if key not in self._cells:
            passes = map(split.passes, self._seen[name])
            self._cells[key] = sum(1 << place for place, yes in enumerate(passes) if yes)
        return self._cells[key]

    def _node(self, node: Split | Fraction) -> Fork | Fraction:
        if isinstance(node, Fraction):
            return node
        name = self._side.model.feature_names[node.feature]
        return Fork(name, self._passing(name, node), node.yes, node.no)

    def nodes(self, tree: Tree) -> Nodes:
        if tree not in self._trees:
            self._trees[tree] = tuple(map(self._node, tree.nodes))
        return self._trees[tree]


class Trees(Group):
    """``signs`` has the tree's signs at point 0, and at point 1 if it can differ there."""

    def __init__(self, space: Space, nodes: Nodes, signs: Sequence[Signs]) -> None:
        self._space, self._nodes, self._signs = space, nodes, signs
        self._points = range(len(signs))
        names = dict.fromkeys(node.column for node in nodes if isinstance(node, Fork))
        self._variable = [{n: space.variable(n, point) for n in names} for point in self._points]
        self.variables = list(dict.fromkeys(v for own in self._variable for v in own.values()))
        leaves = [ZERO if isinstance(node, Fork) else node for node in nodes]
        self._whole, self._scale = common_integers(leaves)
        self._known: dict[tuple[int, ...], list[tuple[int, ...]]] = {}

    def _reached(self, masks: _Masks, point: int) -> Iterator[tuple[int, _Masks]]:
        """Each leaf's value in whole units, with the cells that lead to it."""
        pending = [(0, masks)]
        while pending:
            place, masks = pending.pop()
            node = self._nodes[place]
            if not isinstance(node, Fork):
                yield self._whole[place], masks
                continue
            variable = self._variable[point][node.column]
            cells = masks[variable]
            for child, part in ((node.yes, cells & node.cells), (node.no, cells & ~node.cells)):
                if part:
                    pending.append((child, masks if part == cells else {**masks, variable: part}))

    def _can_rise(self, masks: _Masks) -> bool:
        name = self._space.ordered
        if name is None:
            return True
        before, after = masks[Variable(name, 0)], masks[Variable(name, 1)]
        return (before & -before).bit_length() <= after.bit_length()

    def _leaves(self, box: Box) -> list[tuple[int, ...]]:
        """The values that the points can reach together."""
        key = tuple(mask_of_cells(box[variable]) for variable in self.variables)
        if key not in self._known:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            first = self._reached(dict(zip(self.variables, key, strict=True)), 0)
            found: set[tuple[int, ...]]
            if len(self._signs) == 1:
                found = {(leaf,) for leaf, _ in first}
            else:
                found = {
                    (leaf, other)
                    for leaf, masks in first
                    for other, both in self._reached(masks, 1)
                    if self._can_rise(both)
                }
            self._known[key] = sorted(found)
        return self._known[key]

    def _vector(self, leaves: Sequence[int]) -> Vector:
        values = (Fraction(leaf, self._scale) for leaf in leaves)
        return added(map(times, self._signs, values))

    def best(self, weights: Vector, box: Box) -> Choice:
        factors, _ = common_integers([dot(weights, signs) for signs in self._signs])
        leaves = max(self._leaves(box), key=lambda own: sum(map(int.__mul__, factors, own)))
        return Choice(self._vector(leaves))

    def _leaf_at(self, point: Point, which: int) -> int:
        place, variables = 0, self._variable[which]
        while isinstance(node := self._nodes[place], Fork):
            place = node.yes if node.cells >> point[variables[node.column]].place & 1 else node.no
        return self._whole[place]

    def at(self, point: Point) -> Vector:
        return self._vector([self._leaf_at(point, which) for which in self._points])

    def doubt(self, box: Box) -> Fraction:
        widest = 0
        for signs in zip(*self._signs, strict=True):
            sums = [sum(map(int.__mul__, signs, own)) for own in self._leaves(box)]
            widest = max(widest, max(sums) - min(sums))
        return Fraction(widest, self._scale)

    def division(self, box: Box) -> Division | None:
        """At the first fork that the box leaves open."""
        for variables in self._variable:
            place = 0
            while isinstance(node := self._nodes[place], Fork):
                variable, passing = variables[node.column], node.cells
                cells = mask_of_cells(box[variable])
                if cells & passing and cells & ~passing:
                    going = {cell for cell in box[variable] if passing >> cell.place & 1}
                    column = self._space.columns[node.column]
                    return separating(variable, box[variable], column, going.__contains__)
                place = node.yes if cells & passing else node.no
        return None
