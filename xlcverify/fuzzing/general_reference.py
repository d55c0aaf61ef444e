"""The right answers for several classes and for trees, by visiting every combination of values that matters."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

from xlcverify.fuzzing.curve_reference import Unrounded, rounded
from xlcverify.fuzzing.reference import Entry, Term, Truth, as_term, number_in

_MOST_POINTS = 20_000
_Value = str | Fraction | None


def _of_class(value: Any, k: int, key: str = "") -> Any:
    """An entry with each per-class list of weights replaced by one class's."""
    if isinstance(value, dict):
        return {name: _of_class(item, k, name) for name, item in value.items()}
    if not isinstance(value, list) or key == "edges":
        return value
    return value[k] if isinstance(value[0], str) else [_of_class(item, k) for item in value]


def by_class(entry: Entry, scores: int) -> list[Entry]:
    return [entry] if scores == 1 else [_of_class(entry, k) for k in range(scores)]


def leaf_at(nodes: Sequence[Any], point: dict[str, _Value]) -> Fraction:
    node = nodes[0]
    while isinstance(node, dict):
        if (value := point[node["feature"]]) is None:
            passes = node.get("missing") == "yes"
        elif isinstance(value, str):
            passes = value in node.get("among", ())
        else:
            passes = "below" in node and value < Fraction(node["below"])
        node = nodes[int(node["yes" if passes else "no"])]
    return Fraction(node)


class GeneralTruth(Truth):
    """A feature's *options* are what a score can see of it: a term for each class, or a value for the trees."""

    def __init__(self, document: Entry, cells: Sequence[str | None]) -> None:
        self._document, self._inputs = document, document.get("inputs", "decimal")
        bias, self._trees = document["bias"], document.get("trees")
        self._biases = [*map(Fraction, bias if isinstance(bias, list) else [bias])]
        self._has_curves = any(entry["kind"] == "curved" for entry in document["features"])
        pairs = [*zip(document["features"], cells, strict=True)]
        self._terms = [
            [Term(own, self._inputs, cell) for own in by_class(entry, len(self._biases))]
            for entry, cell in ([] if self._trees else pairs)
        ]
        self.own = self._seen(cells)
        self.options = [
            list(dict.fromkeys([own, *self._options(place)])) for place, own in enumerate(self.own)
        ]
        self.everything, self.prediction = (1 << len(cells)) - 1, self._label(self.own)
        self.active = [place for place, options in enumerate(self.options) if len(options) > 1]
        self.widened = any(terms[0].widened for terms in self._terms)

    def _seen(self, cells: Sequence[str | None]) -> list[Any]:
        if not self._trees:
            return [
                tuple(t.unrounded_at(c) for t in terms)
                for terms, c in zip(self._terms, cells, strict=True)
            ]
        values: list[_Value] = []
        for entry, cell in zip(self._document["features"], cells, strict=True):
            is_number = cell is not None and entry["kind"] == "number"
            value = number_in(str(cell), entry.get("inputs", self._inputs)) if is_number else cell
            values.append(
                None if value in [*map(Fraction, entry.get("missing_codes", ()))] else value
            )
        return values

    def _options(self, place: int) -> list[Any]:
        if not self._trees:
            return [*zip(*(term.extremes for term in self._terms[place]), strict=True)]
        entry = self._document["features"][place]
        absent = [None] * bool(entry.get("missing") or entry.get("missing_codes"))
        if entry["kind"] == "category":
            return [*entry["categories"], *["\0unlisted"] * bool(entry.get("other")), *absent]
        nodes = (node for tree in self._trees for node in tree["nodes"] if isinstance(node, dict))
        edges = [
            Fraction(n["below"]) for n in nodes if n["feature"] == entry["name"] and "below" in n
        ]
        return [min(edges, default=Fraction(0)) - 1, *edges, *absent]

    def scores(self, point: Sequence[Any]) -> list[Fraction]:
        scores = list(self._biases)
        if not self._trees:
            return [
                sum(map(as_term, terms), bias) for bias, *terms in zip(scores, *point, strict=True)
            ]
        named = {
            e["name"]: value for e, value in zip(self._document["features"], point, strict=True)
        }
        for tree in self._trees:
            scores[int(tree.get("class", 0))] += leaf_at(tree["nodes"], named)
        return scores

    def _beats(self, point: Sequence[Any], own: int, rival: int) -> bool:
        lead = self._biases[own] - self._biases[rival]
        for terms in point:
            difference = terms[own] - terms[rival]
            lead += rounded(difference) if isinstance(terms[own], Unrounded) else difference
        return lead > 0 or (lead == 0 and own <= rival)

    def _label(self, point: Sequence[Any]) -> str:
        """Empty if curves round so that no class beats all the others."""
        if self._has_curves:
            places = range(len(self._biases))
            winners = (k for k in places if all(self._beats(point, k, rival) for rival in places))
            return next((str(self._document["classes"][k]) for k in winners), "")
        scores, classes = self.scores(point), self._document["classes"]
        if len(scores) > 1:
            return str(classes[scores.index(max(scores))])
        return str(
            classes[scores[0] > 0 or (not scores[0] and self._document.get("tie") == "positive")]
        )

    def _is_on_a_split(self) -> bool:
        pairs = enumerate(self.own if self._trees else ())
        return any(isinstance(own, Fraction) and own in self._options(at)[1:] for at, own in pairs)

    def corners(self) -> dict[str, bool]:
        """Whether the row is in each."""
        scores = self.scores(self.own)
        *_, second, first = sorted(scores if len(scores) > 1 else [*scores, Fraction(0)])
        return {"tie between classes": first == second, "row on a split": self._is_on_a_split()}

    def is_possible(self, point: Sequence[Any]) -> bool:
        return True

    def is_an_escape(self, point: Sequence[Any]) -> bool:
        return self._label(point) != self.prediction and self.is_possible(point)

    @property
    def listable(self) -> bool:
        return super().listable and math.prod(map(len, self.options)) <= _MOST_POINTS

    @cached_property
    def _escapes(self) -> set[int]:
        """For each point of another class, the features in which it differs from the row."""
        return {
            sum(1 << place for place, choice in enumerate(choices) if choice)
            for choices in product(*(range(len(options)) for options in self.options))
            if self.is_an_escape([o[c] for o, c in zip(self.options, choices, strict=True)])
        }

    def suffices(self, fixed: int) -> bool:
        return all(fixed & moved for moved in self._escapes)

    def keeps_at(self, cells: Sequence[str | None]) -> bool:
        return not self.is_an_escape(self._seen(cells))

    @cached_property
    def attribution(self) -> tuple[int, list[Fraction], list[Fraction]] | None:
        if not self.listable:
            return None
        axps = self.sets["axp"]
        holding = [
            [s.bit_count() for s in axps if s >> place & 1] for place in range(len(self.own))
        ]
        wffa = [sum((Fraction(1, n * len(axps)) for n in sizes), Fraction(0)) for sizes in holding]
        return len(axps), [Fraction(len(sizes), len(axps)) for sizes in holding], wffa
