"""The trees of a model file, and the domains of their features, to and from JSON."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from xlcverify.formats import strict_json as js
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Score, require_distinct
from xlcverify.model.forest import forest_scores
from xlcverify.model.trees import Split, Tree
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import format_number
from xlcverify.support.text import quoted, suggestion

_KEYS = {
    "number": ((), ("missing", "missing_codes", "inputs", "integer")),
    "category": (("categories",), ("missing", "other", "types", "columns")),
}
_FLAGS = ("missing", "other")


def domain(value: object) -> dict[str, Any]:
    """A tree model's feature, as the entry of an additive feature that weighs nothing."""
    required, optional = _KEYS[kind := js.choice(js.mapping(value).get("kind"), list(_KEYS))]
    given = dict(js.record(value, ("name", "kind", *required), optional))
    entry = {key: "0" for key in _FLAGS if js.flag(given.pop(key, False))}
    if kind == "category":
        require_distinct(
            "category", labels := [*map(js.text, js.sequence(given.pop("categories")))]
        )
        return given | entry | {"kind": "categorical", "weights": dict.fromkeys(labels, "0")}
    codes = (format_number(js.number(code)) for code in js.sequence(given.pop("missing_codes", [])))
    rest = {"kind": "binned", "edges": [], "weights": ["0"], "special": dict.fromkeys(codes, "0")}
    return given | entry | rest


def domain_entry(entry: Mapping[str, Any]) -> dict[str, Any]:
    """The other way."""
    found = {
        "name": entry["name"],
        "kind": "category" if entry["kind"] == "categorical" else "number",
    }
    found |= {"categories": list(entry["weights"])} if found["kind"] == "category" else {}
    found |= {"missing_codes": list(entry["special"])} if "special" in entry else {}
    found |= {key: True for key in _FLAGS if key in entry}
    return found | {k: entry[k] for k in ("inputs", "integer", "types", "columns") if k in entry}


def _index(value: object, what: str, size: int) -> int:
    if (number := js.number(value)).denominator != 1 or not 0 <= number < size:
        raise InputError(f"{what} is {quoted(value)}; give a whole number below {size:,}")
    return int(number)


def _node(
    value: object, features: Sequence[Feature], places: Mapping[str, int], size: int
) -> Split | Fraction:
    if not isinstance(value, Mapping):
        return js.number(value)
    if (name := js.text(value.get("feature"))) not in places:
        raise InputError(f"unknown feature {quoted(name)}{suggestion(name, places)}; correct it")
    feature = features[places[name]]
    test = "among" if isinstance(feature, Categorical) else "below"
    node = js.record(value, ("feature", "yes", "no"), (test, "missing"))
    among = frozenset(map(js.text, js.sequence(node.get("among", []))))
    if isinstance(feature, Categorical) and (unknown := among - feature.weights.keys()):
        raise InputError(f"{quoted(name)} has no category {quoted(min(unknown))}; list it there")
    return Split(
        places[name],
        js.number(node["below"]) if "below" in node else None,
        among,
        js.choice(node.get("missing", "no"), ["yes", "no"]) == "yes",
        _index(node["yes"], "'yes'", size),
        _index(node["no"], "'no'", size),
    )


def scores_of(
    features: Sequence[Feature], biases: Sequence[Fraction], entries: object
) -> tuple[Score, ...]:
    places = {feature.name: place for place, feature in enumerate(features)}
    trees: list[list[Tree]] = [[] for _ in biases]
    for number, value in enumerate(js.sequence(entries), 1):
        with located(f"tree {number}"):
            entry = js.record(value, ["nodes", "class"] if len(biases) > 1 else ["nodes"])
            given, nodes = js.sequence(entry["nodes"]), []
            for place, node in enumerate(given):
                with located(f"node {place}"):
                    nodes.append(_node(node, features, places, len(given)))
            trees[_index(entry.get("class", 0), "'class'", len(biases))].append(Tree(tuple(nodes)))
    return forest_scores(features, biases, trees)


def _node_entry(node: Split | Fraction, features: Sequence[Feature]) -> object:
    if not isinstance(node, Split):
        return format_number(node)
    feature = features[node.feature]
    entry: dict[str, Any] = {"feature": feature.name}
    if isinstance(feature, Categorical):
        entry["among"] = [label for label in feature.weights if label in node.among]
    elif node.below is not None:
        entry["below"] = format_number(node.below)
    return entry | ({"missing": "yes"} if node.missing else {}) | {"yes": node.yes, "no": node.no}


def tree_entries(model: Model) -> list[dict[str, Any]]:
    return [
        ({"class": index} if len(model.scores) > 1 else {})
        | {"nodes": [_node_entry(node, model.features) for node in tree.nodes]}
        for index, score in enumerate(model.scores)
        for tree in score.trees
    ]
