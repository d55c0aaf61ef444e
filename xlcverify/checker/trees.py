"""Reading a model with trees.

A feature's *region* holds the values that no split tells apart, so the trees depend on regions
alone, and there are finitely many. Each feature is read as a binned or a categorical one whose term
is the number of its value's region. That refuses an empty bin, so every region has a value in it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import inf, lcm

from xlcverify.checker.arithmetic import exact, ratio_text
from xlcverify.checker.feature_specs import build_feature
from xlcverify.checker.features import Feature
from xlcverify.checker.findings import (
    MALFORMED,
    Json,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
    without_repeats,
)
from xlcverify.checker.model import Cells, Model, Outcomes, Row
from xlcverify.checker.tree_exclusions import FeatureTests, RegionBox, lies_inside
from xlcverify.checker.tree_search import (
    ANY_REGION,
    Leaf,
    NodeTest,
    Tree,
    TreeRow,
    VersusTrees,
    is_reached,
    point_of,
)

UNLISTED = object()  # It stands for any category that no split names.


def tree_feature_form(spec: Record, inputs: str) -> Record:
    form: Record = {"name": typed(spec["name"], str), "kind": spec["kind"]}
    form["missing"] = typed(spec.get("missing", False), bool)
    if spec["kind"] == "number":
        only_keys(spec, {"name", "kind", "missing", "inputs", "integer", "missing_codes"})
        form["inputs"] = spec.get("inputs", inputs)
        form["integer"] = typed(spec.get("integer", False), bool)
        form["missing_codes"] = sorted(map(exact, typed(spec.get("missing_codes", []), list)))
    else:
        need(spec["kind"] == "category", "kind: it should be number or category", MALFORMED)
        only_keys(spec, {"name", "kind", "missing", "categories", "other", "types", "columns"})
        form["categories"] = typed_list(spec["categories"], str)
        form["other"] = typed(spec.get("other", False), bool)
    return form


def tree_forms(specs: Json, features: Sequence[Record], *, is_binary: bool) -> list[Record]:
    by_name = {feature["name"]: feature for feature in features}
    forms: list[Record] = []
    for spec in typed_list(specs, dict):
        only_keys(spec, {"nodes"} if is_binary else {"nodes", "class"})
        nodes = [node_form(node, by_name) for node in typed(spec["nodes"], list)]
        forms.append({"class": exact("0" if is_binary else spec["class"]), "nodes": nodes})
    return sorted(forms, key=lambda form: form["class"])


def node_form(spec: Json, features: Mapping[str, Record]) -> Fraction | Record:
    """A leaf's number, or a split with all its keys."""
    if type(spec) is not dict:
        return exact(spec)
    feature = features[spec["feature"]]
    test = "below" if feature["kind"] == "number" else "among"
    only_keys(spec, {"feature", "missing", "yes", "no", test})
    among = set(typed(spec.get("among", []), list))
    side = spec.get("missing", "no")
    is_valid = side in ("yes", "no") and among <= set(feature.get("categories", []))
    need(is_valid, "a bad split", MALFORMED)
    return {
        "feature": spec["feature"],
        "below": exact(spec["below"]) if "below" in spec else None,
        "among": sorted(among),
        "missing": side,
        "yes": exact(spec["yes"]),
        "no": exact(spec["no"]),
    }


def goes_to_yes(split: Record, value: object) -> bool:
    if value is None:
        return bool(split["missing"] == "yes")
    if split["below"] is None:  # Of categories, or a split that only sets the missing value apart.
        return value in split["among"]
    return bool(value < split["below"])


def key_of_test(split: Record) -> object:
    return split["below"], split["missing"], *split["among"]


class Regions:
    """One feature's regions, numbered from 0, with a sample value for each as the splits see it."""

    def __init__(self, form: Record, splits: Sequence[Record], tests: FeatureTests | None) -> None:
        self.tests = tests
        # Many splits have the same test.
        self.splits = [*{key_of_test(split): split for split in splits}.values()]
        self.numbers: dict[tuple[bool, ...], int] = {}
        self.samples: list[object] = []
        self.known_sides: dict[object, int] = {}
        self.feature = self.region_feature(form)

    def region_of(self, value: object, *, is_code: bool = False) -> int:
        seen = None if is_code else value
        ways = tuple(goes_to_yes(split, seen) for split in self.splits)
        if self.tests is not None:
            ways += self.tests.answers(value, is_number=isinstance(seen, (Fraction, float)))
        if ways not in self.numbers:
            self.numbers[ways] = len(self.samples)
            self.samples.append(seen)
        return self.numbers[ways]

    def region_feature(self, form: Record) -> Feature:
        plain = dict(form)
        plain["missing"] = self.region_of(None) if form["missing"] else None
        if form["kind"] == "category":
            plain["kind"] = "categorical"
            plain["other"] = self.region_of(UNLISTED) if form["other"] else None
            plain["weights"] = without_repeats((x, self.region_of(x)) for x in form["categories"])
            return build_feature(plain, Fraction)

        starts = {split["below"]: split["below"] for split in self.splits}
        starts.pop(None, None)
        if self.tests is not None:
            starts = self.tests.bin_starts(starts)
        edges = sorted(starts)
        plain.update(kind="binned", closed="left", edges=edges)
        plain["special"] = {
            ratio_text(x): self.region_of(x, is_code=True) for x in form["missing_codes"]
        }
        plain["weights"] = [self.region_of(start) for start in [-inf, *map(starts.get, edges)]]
        feature = build_feature(plain, Fraction)
        can_be_taken = all(feature.value_of(ratio_text(edge)) == edge for edge in edges)
        need(can_be_taken, "a threshold cannot be taken", MALFORMED)
        return feature

    def everywhere(self) -> int:
        return (1 << len(self.samples)) - 1

    def passing(self, test: Record) -> int:
        """For a test of an exclusion."""
        place = len(self.splits) + typed(self.tests, FeatureTests).tests.index(test)
        return sum(1 << number for ways, number in self.numbers.items() if ways[place])

    def going_to_yes(self, split: Record) -> int:
        key = key_of_test(split)
        if key not in self.known_sides:
            places = (i for i, sample in enumerate(self.samples) if goes_to_yes(split, sample))
            self.known_sides[key] = sum(1 << place for place in places)
        return self.known_sides[key]


def tests_of(nodes: Sequence[Json], regions: Mapping[str, Regions]) -> list[NodeTest | None]:
    return [
        None
        if isinstance(node, Fraction)
        else NodeTest(node["feature"], regions[node["feature"]].going_to_yes(node))
        for node in nodes
    ]


def leaves_of_tree(
    nodes: Sequence[Json], tests: Sequence[NodeTest | None], scale: int
) -> list[Leaf]:
    paths: dict[int, RegionBox] = {0: {}}
    leaves = []
    for index, (node, test) in enumerate(zip(nodes, tests)):
        need(index in paths, "the nodes are not a tree", MALFORMED)
        path = paths[index]
        if test is None:
            leaves.append(Leaf(int(node * scale), path))
            continue
        name, yes = test
        for child, side in ((node["yes"], yes), (node["no"], ~yes)):
            need(child > index and child not in paths, "the nodes are not a tree", MALFORMED)
            paths[child] = {**path, name: path.get(name, ANY_REGION) & side}
    need(len(paths) == len(nodes), "the nodes are not a tree", MALFORMED)
    return leaves


def signed(tree: Sequence[Leaf], sign: int) -> Tree:
    leaves = [Leaf(sign * leaf.value, leaf.path) for leaf in tree]
    return sorted(leaves, key=lambda leaf: leaf.value)


class TreeModel(Model):
    """Each class has a forest, whose first tree is its bias. Of two classes, the first scores 0.

    `domains` has at least the features that the `exclusions` name.
    """

    def __init__(
        self,
        outcomes: Outcomes,
        form: Record,
        exclusions: Sequence[Mapping[str, Record]],
        domains: Mapping[str, Feature],
    ) -> None:
        is_binary = len(outcomes.classes) == 2
        biases = [Fraction(0), form["bias"]] if is_binary else form["bias"]
        splits: dict[str, list[Record]] = {feature["name"]: [] for feature in form["features"]}
        scale = lcm(*(bias.denominator for bias in biases))
        for tree in form["trees"]:
            for node in tree["nodes"]:
                if isinstance(node, Fraction):
                    scale = lcm(scale, node.denominator)
                else:
                    splits[node["feature"]].append(node)

        need(all(exclusions), "an exclusion is empty", MALFORMED)
        excluding = {
            name: FeatureTests(domains[name], [own[name] for own in exclusions if name in own])
            for name in {name for own in exclusions for name in own}
        }
        regions = {
            f["name"]: Regions(f, splits[f["name"]], excluding.get(f["name"]))
            for f in form["features"]
        }
        self.exclusions: list[RegionBox] = [
            {name: regions[name].passing(test) for name, test in own.items()} for own in exclusions
        ]
        super().__init__(outcomes, {name: found.feature for name, found in regions.items()})
        self.scale = scale
        self.whole_domain = {name: found.everywhere() for name, found in regions.items()}

        forests = {
            index: [leaves_of_tree([bias], [None], scale)] for index, bias in enumerate(biases)
        }
        self.tests: dict[str, list[NodeTest | None]] = {label: [] for label in self.classes}
        for tree in form["trees"]:
            index = 1 if is_binary else tree["class"]
            tests = tests_of(tree["nodes"], regions)
            forests[index].append(leaves_of_tree(tree["nodes"], tests, scale))
            self.tests[self.classes[int(index)]] += tests
        self.added: dict[str, list[Tree]] = {}
        self.subtracted: dict[str, list[Tree]] = {}
        for label, forest in zip(self.classes, forests.values()):
            self.added[label] = [signed(tree, 1) for tree in forest]
            self.subtracted[label] = [signed(tree, -1) for tree in forest]

    def score(self, label: str, cells: Cells) -> Fraction | int:
        """A point reaches exactly one leaf of each tree."""
        point = point_of(self, cells)
        return sum(
            next(leaf.value for leaf in tree if is_reached(leaf, point))
            for tree in self.added[label]
        )

    def exclusions_beside(self, cells: Cells) -> list[RegionBox]:
        """Those that these cells do not meet."""
        return [own for own in self.exclusions if not lies_inside(point_of(self, cells), [own])]

    def is_excluded(self, cells: Cells, row: Cells | None = None) -> bool:
        exclusions = self.exclusions if row is None else self.exclusions_beside(row)
        return bool(exclusions) and lies_inside(point_of(self, cells), exclusions)

    def versus_row(self, cells: Cells, own: str, rival: str) -> Row:
        goal = 0 if self.wins_ties(own, rival) else 1
        trees, tests = self.added[own] + self.subtracted[rival], self.tests[own] + self.tests[rival]
        exclusions = self.exclusions_beside(cells)
        tests += [NodeTest(*test) for exclusion in exclusions for test in exclusion.items()]
        versus = VersusTrees(trees, goal, self.whole_domain, tests, exclusions)
        return TreeRow(self, cells, own, versus)
