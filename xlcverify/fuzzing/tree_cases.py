"""Random trees, and the edits that make them smaller."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from xlcverify.fuzzing.specimen import Cell, Entry, Specimen

_THRESHOLDS = (-2, 0, 2, 4)


def random_feature(
    draw: random.Random, kind: str, sometimes: Callable[[str, float], bool]
) -> tuple[Entry, list[Cell]]:
    """A domain, and cells on and beside every threshold that a tree may test."""
    cells: list[Cell]
    if kind == "categorical":
        cells = [*"abc"[: draw.randint(1, 3)]]
        entry: Entry = {"kind": "category", "categories": list(cells)}
        if sometimes("other", 0.3):
            entry, cells = entry | {"other": True}, [*cells, "unlisted"]
    else:
        entry, cells = (
            {"kind": "number"},
            [str(t + step) for t in _THRESHOLDS for step in (0, 0, -1)],
        )
        if sometimes("float-inputs", 0.4):
            entry["inputs"] = draw.choice(["float32", "float32", "float64"])
        if sometimes("integer", 0.25):
            entry["integer"] = True
        else:  # As a float32 these are on a threshold.
            cells += ["1.99999999999", "3.99999999999"]
        if sometimes("special", 0.15):
            entry, cells = entry | {"missing_codes": ["0"]}, [*cells, "0"]
    return (
        (entry | {"missing": True}, [*cells, None]) if sometimes("missing", 0.3) else (entry, cells)
    )


def random_tree(
    draw: random.Random, features: Sequence[Entry], leaf: Callable[[], str]
) -> list[Any]:
    nodes: list[Any] = []
    depths = [draw.choice([0, 1, 2, 2, 2, 3, 3])]
    for depth in depths:
        if not depth or (nodes and draw.random() < 0.2):
            nodes.append(leaf())
            continue
        entry = draw.choice(features)
        node: Entry = {"feature": entry["name"], "yes": len(depths), "no": len(depths) + 1}
        if entry["kind"] == "category":
            node["among"] = [label for label in entry["categories"] if draw.random() < 0.5]
        elif draw.random() < 0.9:
            node["below"] = str(draw.choice(_THRESHOLDS))
        nodes.append(node | ({"missing": "yes"} if draw.random() < 0.4 else {}))
        depths += [depth - 1] * 2
    return nodes


def _random_test(draw: random.Random, entry: Entry) -> Any:
    listable = [*entry.get("categories", ()), *entry.get("missing_codes", ())]
    listable += [None] * bool(entry.get("missing"))
    if entry["kind"] == "category" or (listable and draw.random() < 0.4):
        listed = draw.sample(listable, 1)
        return {"not": listed} if draw.random() < 0.3 else listed
    lower, upper = sorted(draw.choices(range(min(_THRESHOLDS), max(_THRESHOLDS)), k=2))
    ends = {"lower": str(lower), "upper": str(upper)}
    kept = draw.choice([["lower"], ["upper"], ["lower", "upper"]])
    return {key: ends[key] for key in kept}


def random_tree_exclusions(draw: random.Random, features: Sequence[Entry]) -> list[Entry]:
    """Their ends are among the thresholds. A number that they name needs a discrete grid."""
    sizes = [min(len(features), draw.choice([1, 2, 2, 2, 3])) for _ in range(draw.randint(1, 3))]
    return [
        {entry["name"]: _random_test(draw, entry) for entry in draw.sample(features, size)}
        for size in sizes
    ]


def _pruned(nodes: Sequence[Any], gone: Callable[[int], bool], side: str) -> list[Any]:
    """With some splits replaced by one of their children."""
    kept: list[Any] = []
    order = [0]
    for place in order:
        while isinstance(nodes[place], dict) and gone(place):
            place = int(nodes[place][side])
        if isinstance(node := nodes[place], dict):
            kept.append(node | {"yes": len(order), "no": len(order) + 1})
            order += int(node["yes"]), int(node["no"])
        else:
            kept.append(node)
    return kept


def smaller_trees(specimen: Specimen) -> Iterator[Specimen]:
    """Without the splits on one feature, or without one split."""
    trees = specimen.document.get("trees", ())
    for side in ("yes", "no") if trees else ():
        for place, name in enumerate(specimen.names):
            cut = [
                tree | {"nodes": _pruned(nodes, lambda at: nodes[at]["feature"] == name, side)}  # noqa: B023
                for tree, nodes in ((tree, tree["nodes"]) for tree in trees)
            ]
            others = [at for at in range(len(specimen.names)) if at != place]
            yield specimen.having(trees=cut).keeping(others)
        for number, tree in enumerate(trees):
            for place in range(len(tree["nodes"])):
                less = tree | {"nodes": _pruned(tree["nodes"], place.__eq__, side)}
                yield specimen.having(trees=[*trees[:number], less, *trees[number + 1 :]])
