"""The greatest that some trees can add up to in a box.

A leaf's *path* has the cells that lead to it. Trees with the same paths are one *shape*: a point reaches
the same leaf in each, so their leaves are added up, and may cancel. Two points reach a pair of leaves
only if some cells of the columns that they share are on both paths.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple

from xlcverify.checker.boxes import Masks, QuestionSpace, VariableBox
from xlcverify.checker.findings import Json, Record
from xlcverify.checker.whole_models import WholeModel

CellPath = frozenset[tuple[str, int]]  # For each column that it narrows, a mask of cells.


class Route(NamedTuple):
    """What the points need in order to reach some leaves: a path for each."""

    paths: Sequence[CellPath]
    masks: Masks


class TreeShape:
    def __init__(self, space: QuestionSpace, paths: frozenset[CellPath]) -> None:
        self.space = space
        self.paths = paths
        names = {name for path in paths for name, _ in path}
        self.reads_a_change = not names.isdisjoint(space.question.changed)

    def route(self, paths: Sequence[CellPath]) -> Route:
        masks: dict[tuple[str, int], int] = {}
        for point, path in enumerate(paths):
            for name, mask in path:
                variable = self.space.question.variable(name, point)
                masks[variable] = masks.get(variable, mask) & mask
        return Route(paths, masks)

    def is_open(self, route: Route, box: VariableBox) -> bool:
        masks = route.masks
        if not all(box[variable].mask & mask for variable, mask in masks.items()):
            return False
        rising = self.space.question.rising
        if rising is None:
            return True
        starts, stops = (
            box[rising, point].mask & masks.get((rising, point), -1) for point in (0, 1)
        )
        lowest_start = starts & -starts
        return lowest_start <= stops

    @cached_property
    def routes(self) -> list[Route]:
        points = 2 if self.reads_a_change else 1
        self.space.spend(3 * len(self.paths) ** points)
        routes = map(self.route, product(sorted(self.paths, key=sorted), repeat=points))
        return [route for route in routes if self.is_open(route, self.space.whole)]


class TreeShapes:
    """Each tree's shape and leaves, which are worked out once for a question."""

    def __init__(self, space: QuestionSpace) -> None:
        self.space = space
        self.shapes: dict[frozenset[CellPath], TreeShape] = {}
        self.trees: dict[int, tuple[TreeShape, dict[CellPath, Fraction]]] = {}
        self.splits: dict[object, int] = {}

    def cells_to_yes(self, model: WholeModel, split: Record) -> int:
        key = model, split["feature"], split["below"], tuple(split["among"]), split["missing"]
        if key not in self.splits:
            says_yes = partial(model.split_says_yes, split)
            self.splits[key] = self.space.cells_where(model, split["feature"], says_yes)
        return self.splits[key]

    def leaves(
        self, model: WholeModel, nodes: Sequence[Json]
    ) -> Iterator[tuple[CellPath, Fraction]]:
        """Those that some cells reach."""
        self.space.spend(3 * len(nodes))
        waiting: list[tuple[Json, dict[str, int]]] = [(nodes[0], {})]
        while waiting:
            node, path = waiting.pop()
            if isinstance(node, Fraction):
                yield frozenset(path.items()), node
                continue
            name = node["feature"]
            arriving = path.get(name, self.space.whole[name, 0].mask)
            yes = self.cells_to_yes(model, node)
            for side, mask in (("yes", arriving & yes), ("no", arriving & ~yes)):
                if mask:
                    narrowed = path if mask == arriving else {**path, name: mask}
                    waiting.append((nodes[int(node[side])], narrowed))

    def of(
        self, model: WholeModel, nodes: Sequence[Json]
    ) -> tuple[TreeShape, Mapping[CellPath, Fraction]]:
        if id(nodes) not in self.trees:
            leaves = dict(self.leaves(model, nodes))
            paths = frozenset(leaves)
            if paths not in self.shapes:
                self.shapes[paths] = TreeShape(self.space, paths)
            self.trees[id(nodes)] = self.shapes[paths], leaves
        return self.trees[id(nodes)]


class TreeSum:
    """The weighted sum of the trees of one shape, at both points."""

    def __init__(self, shape: TreeShape) -> None:
        self.shape = shape
        self.leaves: list[dict[CellPath, Fraction]] = [defaultdict(Fraction) for _ in (0, 1)]

    def add(self, multiple: Fraction, point: int, leaves: Mapping[CellPath, Fraction]) -> None:
        self.shape.space.spend(3 * len(leaves))
        for path, value in leaves.items():
            self.leaves[point if self.shape.reads_a_change else 0][path] += multiple * value

    @cached_property
    def is_zero(self) -> bool:
        return not any(value for leaves in self.leaves for value in leaves.values())

    @cached_property
    def highest_first(self) -> list[tuple[Fraction, Route]]:
        routes = self.shape.routes
        self.shape.space.spend(10 * len(routes))
        valued = [
            (sum((own[path] for own, path in zip(self.leaves, route.paths)), Fraction(0)), route)
            for route in routes
        ]
        return sorted(valued, key=lambda pair: pair[0], reverse=True)

    def greatest(self, box: VariableBox) -> Fraction | None:
        """None if the box has no points."""
        for tried, (value, route) in enumerate(self.highest_first, 1):
            if self.shape.is_open(route, box):
                self.shape.space.spend(tried)
                return value
        return None
