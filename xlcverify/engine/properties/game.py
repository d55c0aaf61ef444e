"""The weights of inequalities that best rule out some vertices, and the mix of vertices that best meets them.

That is a matrix game. It is tiny, so it is solved exactly, by the simplex method with Bland's rule.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.engine.properties.groups import Vector

_ZERO, _ONE = Fraction(0), Fraction(1)


class Solution(NamedTuple):
    """With ``weights``, no vertex sums to more than ``value``. Under ``mix``, no inequality has less."""

    value: Fraction
    weights: Vector
    mix: Vector


def solve_game(vertices: Sequence[Vector]) -> Solution:
    """With all entries made positive: maximise the sum of the weights, while no vertex sums past 1."""
    width, height = len(vertices[0]), len(vertices)
    shift = 1 - min(map(min, vertices))
    rows = [
        [*(entry + shift for entry in vertex), *(Fraction(k == place) for k in range(height)), _ONE]
        for place, vertex in enumerate(vertices)
    ]
    costs = [-_ONE] * width + [_ZERO] * (height + 1)
    basis = list(range(width, width + height))
    while (entering := next((k for k, cost in enumerate(costs) if cost < 0), None)) is not None:
        limits = (
            (row[-1] / row[entering], basis[place], place)
            for place, row in enumerate(rows)
            if row[entering] > 0
        )
        *_, leaving = min(limits)
        basis[leaving] = entering
        pivot = rows[leaving] = [entry / rows[leaving][entering] for entry in rows[leaving]]
        for row in (*rows, costs):
            if row is not pivot and (factor := row[entering]):
                row[:] = [a - factor * b if b else a for a, b in zip(row, pivot, strict=True)]
    total = costs[-1]
    found = {variable: row[-1] / total for variable, row in zip(basis, rows, strict=True)}
    weights = tuple(found.get(place, _ZERO) for place in range(width))
    return Solution(1 / total - shift, weights, tuple(cost / total for cost in costs[width:-1]))
