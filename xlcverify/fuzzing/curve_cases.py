"""Random curved features, over few enough whole numbers for the reference to try them all.

Weights of both signs make formulas pull opposite ways, so that extremes often lie inside a piece.
"""

import random
from collections.abc import Callable

from xlcverify.fuzzing.specimen import Cell, Entry

# Each is defined from -29 up. ``{c}`` is a number near the piece, and often halfway between two whole ones.
_FORMULAS = (
    "x",
    "x**2",
    "(x - {c})**2",
    "(x - {c})**2",
    "((x - {c}) / 4)**3",
    "((x - {c}) / 3)**4",
    "-(x / 2 - {c})**2 / 3",
    "20 * log(x + 30)",
    "log(1 + (x - {c})**2)",
    "9 * sqrt(x + 29)",
    "sqrt((x - {c})**2)",
    "(x + 29)**1.5 / 8",
    "exp(x / 8)",
    "5 * exp(-(x - {c})**2 / 9)",
    "100 / (x + 30)",
    "1 / (x - 0.25)",
    "x / (1 + x**2)",
)

Weight = Callable[[], str | list[str]]


def _piece(draw: random.Random, lower: int, upper: int, weight: Weight) -> Entry:
    weights = {}
    for formula in draw.sample(_FORMULAS, draw.choice([0, 1, 1, 2, 2, 2, 3])):
        centre = draw.randint(2 * lower - 1, 2 * upper + 1) / 2
        weights[formula.format(c=f"({centre})" if centre < 0 else centre)] = weight()
    return {"lower": str(lower), "upper": str(upper), "offset": weight(), "weights": weights}


def random_curve(
    draw: random.Random, weight: Weight, sometimes: Callable[[str, float], bool]
) -> tuple[Entry, list[Cell]]:
    """A feature, and cells for it."""
    lower = draw.randint(-12, 4)
    spans = [(lower, lower + draw.choice([0, 2, 5, 9, 16]))]
    if draw.random() < 0.3:
        start = spans[0][1] + draw.choice([1, 1, 3])
        spans.append((start, start + draw.choice([0, 3, 7])))
    entry: Entry = {"integer": True, "pieces": [_piece(draw, *span, weight) for span in spans]}
    values = [x for low, high in spans for x in range(low, high + 1)]
    if sometimes("float-inputs", 0.25):
        entry["inputs"] = draw.choice(["float64", "float32"])
    if sometimes("special", 0.25):
        code = draw.choice([-999, *(x for low, high in spans for x in range(low + 1, high))])
        entry["special"] = {str(code): weight()}
        values.append(code)
    if sometimes("out-of-bounds", 0.15):
        values += [lower - 4, spans[-1][1] + 4]
    return entry, [str(x) for x in values]
