"""Small random models with links and a derived column, and the truth about a row by visiting every point.

The reference reads the model file's content by column. It never makes a view of it.
"""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import Any

from xlcverify.fuzzing.specimen import Cell, Entry, header

DERIVED = "ratio"
_WEIGHTS = ("-2", "-1", "0", "1", "1", "2", "1/2")
_LABELS = ("u", "v", "w", "missing", "p, q", 'say "x"', "(u")
_NUMBERS = ("1", "2", "4")  # The bounds and a value between them. A ratio of these is exact.
_BEYOND = "8"

Point = Mapping[str, Cell]
Group = tuple[str, ...]


def _own_cells(feature: Entry) -> list[Cell]:
    """Every value of a column's domain. With trees, one of each region."""
    is_numeric = feature["kind"] in ("real", "number")
    listed = ["1", "2", "3", "4"] if is_numeric else feature.get("categories") or feature["weights"]
    return [*listed, *([None] if "missing" in feature else [])]


@dataclass(frozen=True)
class LinkedCase:
    """``row`` has no cell for the derived column, which is the ratio of two others."""

    stored: Entry
    row: Point

    @cached_property
    def columns(self) -> dict[str, Entry]:
        return {f["name"]: f for f in self.stored["features"] if f["name"] != DERIVED}

    @cached_property
    def domains(self) -> dict[Group, list[tuple[Cell, ...]]]:
        """Each feature's columns, with their combinations, among which is the row's."""
        found = {tuple(link["columns"]): link["combinations"] for link in self.stored["links"]}
        linked = {name for group in found for name in group}
        for name in sorted(self.columns.keys() - linked):
            found[name,] = [[cell] for cell in _own_cells(self.columns[name])]
        return {
            group: list(dict.fromkeys([*map(tuple, listed), tuple(self.row[n] for n in group)]))
            for group, listed in found.items()
        }

    def derived_at(self, point: Point) -> float | None:
        above, below = (point[leaf["column"]] for leaf in self.stored["derived"][DERIVED][1:])
        return None if above is None or below is None else int(above) / int(below)

    def _score(self, point: Point, place: int) -> Fraction:
        def own(weight: Any) -> Fraction:
            return Fraction(weight if isinstance(weight, str) else weight[place])

        total = own(self.stored["bias"])
        if "trees" in self.stored:
            trees = [tree for tree in self.stored["trees"] if tree.get("class", 0) == place]
            return sum((_leaf(tree["nodes"], point) for tree in trees), total)
        for feature in self.stored["features"]:
            cell = point.get(feature["name"])
            if cell is None:
                total += own(feature["missing"])
            elif feature["kind"] == "real":
                total += own(feature["weight"]) * int(cell)
            else:
                total += own(feature["weights"][cell])
        for joint in self.stored.get("joint", ()):
            ratio = self.derived_at(point)
            total += (
                own(joint["missing"])
                if ratio is None
                else own(joint["weights"][0]) * Fraction(ratio)
            )
        return total

    def label(self, point: Point) -> str:
        classes: Sequence[str] = self.stored["classes"]
        if len(classes) == 2:
            score = self._score(point, 0)
            return classes[score > 0 or (score == 0 and self.stored["tie"] == "positive")]
        scores = [self._score(point, place) for place in range(len(classes))]
        return classes[scores.index(max(scores))]

    def _is_excluded(self, point: Point) -> bool:
        def meets(cells: Point, exclusion: Entry) -> bool:
            return all(cells[name] in listed for name, listed in exclusion.items())

        exclusions = self.stored.get("exclude", ())
        return any(meets(point, own) and not meets(self.row, own) for own in exclusions)

    @cached_property
    def points(self) -> list[Point]:
        names = [name for group in self.domains for name in group]
        every = (
            dict(zip(names, (cell for cells in choice for cell in cells), strict=True))
            for choice in product(*self.domains.values())
        )
        return [point for point in every if not self._is_excluded(point)]

    @cached_property
    def flipping(self) -> list[Point]:
        own = self.label(self.row)
        return [point for point in self.points if self.label(point) != own]

    def moved(self, point: Point) -> frozenset[Group]:
        return frozenset(g for g in self.domains if any(point[n] != self.row[n] for n in g))

    def cxps(self) -> set[frozenset[Group]]:
        escapes = set(map(self.moved, self.flipping))
        return {own for own in escapes if not any(other < own for other in escapes)}

    def axps(self) -> set[frozenset[Group]]:
        cxps = self.cxps()
        found: set[frozenset[Group]] = set()
        for size in range(len(self.domains) + 1):
            for kept in map(frozenset, combinations(self.domains, size)):
                if all(kept & cxp for cxp in cxps) and not any(axp < kept for axp in found):
                    found.add(kept)
        return found

    def precision(self, fixed: Collection[Group]) -> Fraction:
        """Beside an interval, the missing value has probability 0."""
        spread = [g[0] for g in self.domains if len(g) == 1 and g not in fixed]
        numbers = [name for name in spread if self.columns[name]["kind"] == "real"]
        drawn = [
            point
            for point in self.points
            if self.moved(point).isdisjoint(fixed) and None not in [point[n] for n in numbers]
        ]
        own = self.label(self.row)
        return Fraction(sum(self.label(point) == own for point in drawn), len(drawn))

    def allowed_flips(
        self, immutable: Collection[str], rise_only: Collection[str]
    ) -> Iterator[Point]:
        def may_move(name: str, new: Cell) -> bool:
            old = self.row[name]
            if new is None or name in immutable:
                return old == new
            return name not in rise_only or (old is not None and int(new) >= int(old))

        return (point for point in self.flipping if all(map(may_move, point, point.values())))


def _leaf(nodes: Sequence[Any], point: Point) -> Fraction:
    node = nodes[0]
    while isinstance(node, dict):
        if (cell := point[node["feature"]]) is None:
            passes = node.get("missing") == "yes"
        else:
            passes = cell in node["among"] if "among" in node else int(cell) < int(node["below"])
        node = nodes[node["yes" if passes else "no"]]
    return Fraction(node)


class _Drawing:
    def __init__(self, draw: random.Random) -> None:
        self.draw = draw
        self.classes = ["no", "yes", "maybe"][: draw.choice([2, 2, 2, 3])]
        self.has_trees = draw.random() < 0.2

    def weight(self) -> str | list[str]:
        if len(self.classes) == 2:
            return self.draw.choice(_WEIGHTS)
        return self.draw.choices(_WEIGHTS, k=len(self.classes))

    def column(self, name: str, *, is_numeric: bool) -> Entry:
        labels = self.draw.sample(_LABELS, self.draw.choice([2, 3]))
        entry: Entry
        if self.has_trees and is_numeric:
            entry = {"kind": "number", "integer": True}
        elif self.has_trees:
            entry = {"kind": "category", "categories": labels}
        elif is_numeric:
            bounds = {"lower": _NUMBERS[0], "upper": _NUMBERS[-1]}
            entry = {"kind": "real", "integer": True, "weight": self.weight(), **bounds}
        else:
            entry = {"kind": "categorical", "weights": {label: self.weight() for label in labels}}
        if self.draw.random() < 0.25:
            entry["missing"] = True if self.has_trees else self.weight()
        return {"name": name, **entry}

    def derived_column(self) -> Entry:
        if self.has_trees:
            domain = {"categories": ["0"], "other": True, "missing": True}
            return {"name": DERIVED, "kind": "category", **domain}
        weight = self.weight()
        weights = {"weights": {"0": weight}, "other": weight, "missing": weight}
        return {"name": DERIVED, "kind": "categorical", **weights}

    def link(self, columns: Sequence[Entry]) -> Entry:
        every = list(product(*map(_own_cells, columns)))
        listed = self.draw.sample(every, self.draw.randint(1, 4))
        return {"columns": [c["name"] for c in columns], "combinations": [*map(list, listed)]}

    def split(self, columns: Sequence[Entry], yes: int, no: int) -> Entry:
        column = self.draw.choice(columns)
        split = {"feature": column["name"], "yes": yes, "no": no}
        if "missing" in column:
            split["missing"] = self.draw.choice(["yes", "no"])
        if column["kind"] == "number":
            return split | {"below": self.draw.choice(["2", "3", "4"])}
        return split | {"among": [self.draw.choice(column["categories"])]}

    def tree(self, columns: Sequence[Entry]) -> Entry:
        splits = [self.split(columns, 1, 2), self.split(columns, 3, 4)]
        tree: Entry = {"nodes": [*splits, *self.draw.choices(_WEIGHTS, k=3)]}
        return tree | ({"class": self.draw.randrange(3)} if len(self.classes) > 2 else {})

    def ties_among(self, free: Sequence[Entry], formula: Sequence[Any]) -> Entry:
        """Perhaps a joint term of the derived column, and an exclusion, where nothing is linked."""
        keys: Entry = {}
        sources = {leaf["column"] for leaf in formula[1:]}
        if sources <= {column["name"] for column in free} and self.draw.random() < 0.7:
            keys["joint"] = [
                {"formula": formula, "weights": [self.weight()], "missing": self.weight()}
            ]
        labelled = [column for column in free if column["kind"] == "categorical"]
        if len(labelled) > 1 and self.draw.random() < 0.7:
            keys["exclude"] = [{c["name"]: [self.draw.choice(_own_cells(c))] for c in labelled[:2]}]
        return keys

    def row(self, columns: Sequence[Entry], links: Sequence[Entry]) -> dict[str, Cell]:
        """Mostly of listed combinations. Of the others, some go beyond a column's bounds."""
        row = {column["name"]: self.draw.choice(_own_cells(column)) for column in columns}
        for link in links:
            numbers = [name for name in link["columns"] if name in ("x", "y")]
            if self.draw.random() < 0.75:
                row |= zip(link["columns"], self.draw.choice(link["combinations"]), strict=True)
            elif numbers and self.draw.random() < 0.5:
                row[numbers[0]] = _BEYOND
        return row


def linked_case(draw: random.Random) -> LinkedCase:
    drawing = _Drawing(draw)
    columns = [drawing.column(name, is_numeric=name in "xy") for name in "xyabc"]
    draw.shuffle(columns)
    groups = draw.choice([[columns[:2]], [columns[:2]], [columns[:3]], [columns[:2], columns[2:4]]])
    links = [drawing.link(group) for group in groups]
    features = [*columns, drawing.derived_column()]
    draw.shuffle(features)

    formula = ["/", {"column": "x"}, {"column": "y"}]
    stored = header(version=3, classes=drawing.classes, bias=drawing.weight(), features=features)
    stored |= {"links": links, "derived": {DERIVED: formula}}
    if len(drawing.classes) == 2:
        stored["tie"] = draw.choice(["negative", "positive"])
    if drawing.has_trees:
        stored["trees"] = [drawing.tree(columns) for _ in range(4)]
    else:
        stored |= drawing.ties_among(columns[sum(map(len, groups)) :], formula)
    return LinkedCase(stored, drawing.row(columns, links))
