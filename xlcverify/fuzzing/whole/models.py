"""Small random models of every kind, and near copies of them. Their weights are few, so that ties are common."""

import copy
import math
import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

from xlcverify.fuzzing.block_cases import random_block_feature, random_exclusions, random_joints
from xlcverify.fuzzing.specimen import Entry, header
from xlcverify.fuzzing.tree_cases import random_feature, random_tree, random_tree_exclusions
from xlcverify.fuzzing.whole.reference import Reference, cells_to_try, is_categorical
from xlcverify.support.numbers import format_number

KINDS = ("additive", "gaps", "curves", "fractions", "trees", "blocks", "links")
TREES_WITH_EXCLUSIONS = "trees with exclusions"
_MOST_POINTS = 400
_PLAIN = ("categorical", "categorical", "real", "piecewise", "binned")
_CURVES = ("(x - 1.5)**2", "x", "3 * log(x + 5)", "sqrt(x + 4)", "1 / (x - 0.25)")
_NOT_WEIGHTS = frozenset(
    {"name", "kind", "lower", "upper", "edges", "inputs", "closed", "formula", "feature", "below"}
    | {"among", "categories", "missing_codes", "format", "classes", "tie", "exclude", "links"}
)


class _Builder:
    def __init__(self, draw: random.Random, kind: str) -> None:
        self._draw, self._kind = draw, kind
        self._classes = ["no", "yes", "maybe"][: draw.choice([2, 2, 2, 3])]
        self._unit = 1

    def _number(self) -> str:
        return str(self._unit * self._draw.choice([-3, -2, -1, -1, 0, 0, 1, 1, 2, 3]))

    def _weight(self) -> str | list[str]:
        return (
            self._number() if len(self._classes) == 2 else [self._number() for _ in self._classes]
        )

    def _sometimes(self, trait: str, chance: float) -> bool:
        return trait != "out-of-bounds" and self._draw.random() < chance

    def _curve(self) -> Entry:
        lower = self._draw.randint(-3, 1)
        weights = {text: self._weight() for text in self._draw.sample(_CURVES, 2)}
        piece = {"lower": str(lower), "upper": str(lower + 5), "offset": self._weight()}
        return {"kind": "curved", "integer": True, "pieces": [piece | {"weights": weights}]}

    def _fractions(self) -> Entry:
        entry: Entry = {"inputs": self._draw.choice(["decimal", "float64", "float32"])}
        if self._draw.random() < 0.5:
            return entry | {"kind": "real", "lower": "-1", "upper": "2", "weight": self._weight()}
        closed = self._draw.choice(["left", "right"])
        weights = [self._weight() for _ in range(3)]
        return entry | {
            "kind": "binned",
            "edges": ["0.7", "2"],
            "weights": weights,
            "closed": closed,
        }

    def _feature(self, place: int) -> Entry:
        draw, kind = self._draw, self._kind
        self._unit = 10 if kind == "gaps" and place else 1
        if kind in ("trees", TREES_WITH_EXCLUSIONS):
            entry = random_feature(draw, draw.choice(["categorical", "real"]), self._sometimes)[0]
            is_whole = kind == TREES_WITH_EXCLUSIONS and entry["kind"] == "number"
            return entry | {"integer": True} if is_whole else entry
        if kind in ("curves", "fractions") and (place == 0 or draw.random() < 0.4):
            return self._curve() if kind == "curves" else self._fractions()
        own = "categorical" if kind == "gaps" and not place else draw.choice(_PLAIN)
        entry = random_block_feature(draw, own, self._weight, self._sometimes)[0]
        if own == "categorical" and draw.random() < 0.3:
            entry["weights"] = dict(zip(("10", "2", "5"), entry["weights"].values(), strict=False))
        return entry

    def _link(self, document: Entry) -> Entry:
        names = [entry["name"] for entry in document["features"][:2]]
        each = [cells_to_try([Reference(document)], name) for name in names]
        every = [list(cells) for cells in product(*each)]
        return {"columns": names, "combinations": self._draw.sample(every, min(len(every), 4))}

    def document(self) -> Entry:
        draw, kind = self._draw, self._kind
        features = [{"name": f"x{place}"} | self._feature(place) for place in range(3)]
        domain = Reference(header(bias="0", features=features))
        if math.prod(len(cells_to_try([domain], name)) for name in domain.entries) > _MOST_POINTS:
            features.pop()
        self._unit = 5 if kind == "gaps" else draw.choice([1, 1, 3])
        document = header(version=3, classes=self._classes, bias=self._weight(), features=features)
        self._unit = 1
        if len(self._classes) == 2:
            document["tie"] = draw.choice(["negative", "positive"])
        if kind == TREES_WITH_EXCLUSIONS:
            document["exclude"] = random_tree_exclusions(draw, features)
        if kind in ("trees", TREES_WITH_EXCLUSIONS):
            trees = [{"nodes": random_tree(draw, features, self._number)} for _ in range(3)]
            is_binary = len(self._classes) == 2
            document["trees"] = [t if is_binary else t | {"class": k} for k, t in enumerate(trees)]
        if kind == "blocks":
            document["joint"] = random_joints(draw, features, self._weight)
            document["exclude"] = random_exclusions(draw, features)[:2]
        if kind == "links":
            document["links"] = [self._link(document)]
        return document


def random_model(draw: random.Random, kind: str) -> Entry:
    return _Builder(draw, kind).document()


def _weights_in(value: Any) -> Iterator[tuple[Any, Any]]:
    """Where each weight, leaf or bias is: its list or table, and its key there."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if key in _NOT_WEIGHTS or item in ("yes", "no"):
            continue
        if isinstance(item, str):
            yield value, key
        elif isinstance(item, dict | list):
            yield from _weights_in(item)


def near_copy(draw: random.Random, document: Entry) -> Entry:
    """As it is, scaled, or with another weight, tie rule, width of float or bin."""
    other = copy.deepcopy(document)
    weights = list(_weights_in(other))
    edit = draw.choice(["none", "scale", "weight", "weight", "nudge", "tie", "inputs", "inputs"])
    chosen = {"scale": weights, "weight": draw.sample(weights, 1), "nudge": draw.sample(weights, 1)}
    for holder, key in chosen.get(edit, ()):
        number = Fraction(holder[key])
        step = draw.choice([-1, 1]) * (Fraction(1, 4) if edit == "nudge" else 1)
        holder[key] = format_number(2 * number if edit == "scale" else number + step)
    if edit == "tie" and "tie" in other:
        other["tie"] = "negative" if other["tie"] == "positive" else "positive"
    for entry in other["features"] if edit == "inputs" else ():
        if not is_categorical(entry):
            entry["inputs"] = draw.choice(["decimal", "float64", "float32"])
        if "closed" in entry and draw.random() < 0.3:
            entry["closed"] = "left"
    return other
