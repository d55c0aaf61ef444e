"""Random joint terms and exclusions, over few enough whole numbers for the reference to try every point.

Ranges hold 0, so that divisors do, and exclusions share features, so that they chain.
"""

import random
from collections.abc import Callable, Sequence
from typing import Any

from xlcverify.fuzzing.specimen import Cell, Entry

Weight = Callable[[], str | list[str]]
Sometimes = Callable[[str, float], bool]

_OF_TWO = ("/", "/", "/", "*", "*", "*", "+", "-", "min", "max")
_OF_ONE = ("abs", "sqrt", "log", "log1p", "float32")
_EXPONENTS = ("2", "3", "-1", "-2")


def _whole_numbers(
    draw: random.Random, kind: str, weight: Weight, sometimes: Sometimes
) -> tuple[Entry, list[Cell]]:
    lower = draw.choice([-3, -3, -2, -2, -1, 0, 1])
    upper = lower + draw.choice([1, 2, 3, 4, 5, 6])
    piece = {"lower": str(lower), "upper": str(upper), "weight": weight()}
    values = list(range(lower, upper + 1))
    entry: Entry = {"kind": kind, "integer": True}
    if kind == "real":
        entry |= piece
    elif kind == "piecewise":
        beyond = {"lower": str(upper + 2), "upper": str(upper + 3), "weight": weight()}
        entry["pieces"] = [own | {"offset": weight()} for own in (piece, beyond)]
        values += [upper + 2, upper + 3]
    else:
        entry |= {"edges": [str(upper)], "weights": [weight(), weight()]}
    if sometimes("special", 0.2):
        code = draw.choice([-9, *range(lower + 1, upper)])
        entry["special"] = {str(code): weight()}
        values.append(code)
    if kind != "binned" and sometimes("out-of-bounds", 0.1):
        values.append(lower - 2)
    return entry, [*map(str, values)]


def random_block_feature(
    draw: random.Random, kind: str, weight: Weight, sometimes: Sometimes
) -> tuple[Entry, list[Cell]]:
    """A feature, and cells for it."""
    if kind == "categorical":
        labels = "abc"[: draw.choice([2, 2, 3])]
        entry: Entry = {"kind": kind, "weights": {label: weight() for label in labels}}
        cells: list[Cell] = [*labels]
        if sometimes("other", 0.15):
            entry["other"] = weight()
            cells.append("unlisted")
    else:
        entry, cells = _whole_numbers(draw, kind, weight, sometimes)
    if sometimes("missing", 0.15):
        entry["missing"] = weight()
        cells.append(None)
    return entry, cells


def _leaf(draw: random.Random, entry: Entry) -> Any:
    column = {"column": entry["name"]}
    if entry["kind"] == "categorical":
        return column | {"is": draw.choice(list(entry["weights"]))}
    if "missing" in entry and draw.random() < 0.5:
        return ["fill", column, str(draw.randint(-1, 2))]
    return column


def _formula(draw: random.Random, features: Sequence[Entry], depth: int) -> Any:
    if not depth:
        return _leaf(draw, draw.choice(features))
    numbers = [entry for entry in features if entry["kind"] != "categorical"]
    if numbers and draw.random() < 0.3:
        return ["/", _leaf(draw, draw.choice(features)), _leaf(draw, draw.choice(numbers))]
    left, right = (_formula(draw, features, draw.randrange(depth)) for _ in range(2))
    if draw.random() < 0.2:
        right = ["+", right, draw.choice(["1", "-1", "0.5", "0.1"])]
    formula = [draw.choice(_OF_TWO), left, right]
    if draw.random() < 0.2:
        return [draw.choice(_OF_ONE), formula]
    if draw.random() < 0.1:
        return ["**", formula, draw.choice(_EXPONENTS)]
    return formula


def random_joints(draw: random.Random, features: Sequence[Entry], weight: Weight) -> list[Entry]:
    readable = [entry for entry in features if entry["kind"] != "binned"]
    joints = []
    for _ in range(draw.choice([0, 1, 1, 1, 2]) if readable else 0):
        edges = sorted(draw.sample([-1, 0, 0.5, 1, 2], draw.choice([0, 0, 1, 2])))
        joint: Entry = {
            "formula": _formula(draw, readable, draw.choice([1, 1, 2])),
            "edges": [*map(str, edges)],
            "weights": [weight() for _ in range(len(edges) + 1)],
            "offsets": [weight() for _ in range(len(edges) + 1)],
        }
        if draw.random() < 0.5:
            joint["missing"] = weight()
        joints.append(joint)
    return joints


def _test(draw: random.Random, entry: Entry) -> Any:
    listable: list[Cell] = list(entry.get("special", ()))
    if entry["kind"] == "categorical":
        listable = list(entry["weights"])
    if "missing" in entry:
        listable.append(None)
    if entry["kind"] == "categorical" or (listable and draw.random() < 0.4):
        listed = draw.sample(listable, draw.randint(1, max(1, len(listable) - 1)))
        return {"not": listed} if draw.random() < 0.3 else listed
    lower = draw.randint(-2, 3)
    ends = {"lower": str(lower), "upper": str(lower + draw.randint(0, 2))}
    return {key: ends[key] for key in draw.choice([["lower"], ["upper"], ["lower", "upper"]])}


def random_exclusions(draw: random.Random, features: Sequence[Entry]) -> list[Entry]:
    exclusions = []
    for _ in range(draw.choice([0, 1, 2, 2, 3])):
        named = draw.sample(features, min(len(features), draw.choice([1, 2, 2, 2, 2, 3])))
        exclusions.append({entry["name"]: _test(draw, entry) for entry in named})
    return exclusions
