"""What is known of one box without dividing it: why it has no counterexample, or else a likely one.

Every point that meets all the inequalities meets any weighted sum of them, whose greatest value is at
most the sum of the groups' best. The weights are sought by cutting planes: each try gives a vertex, and
the game over the vertices gives the next weights, and a mix of them that may be a counterexample.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.case_splits import Leaf, Variable
from xlcverify.engine.properties.boxes import Box, Point
from xlcverify.engine.properties.cells import Cell, nearest_in
from xlcverify.engine.properties.game import Solution, solve_game
from xlcverify.engine.properties.groups import Vector, dot
from xlcverify.engine.properties.systems import System, Vertex
from xlcverify.engine.properties.windows import Window, misses_window
from xlcverify.support.budget import Budget

_TRIES_PER_INEQUALITY = 8
_STRICTNESS = Fraction(1, 2**200)  # It only steers the choice of weights.


class Open(NamedTuple):
    """A box that is not ruled out. Its ``promise`` is the room that its tightest inequality has."""

    box: Box
    candidate: Point
    promise: Fraction


def _rules_out(system: System, weights: Vector, most: Fraction) -> bool:
    pairs = zip(system.case.inequalities, weights, strict=True)
    return most < 0 or (most == 0 and any(own.strict and weight for own, weight in pairs))


def _game(system: System, vertices: Sequence[Vertex]) -> Solution:
    solution = solve_game([vertex.sums for vertex in vertices])
    if solution.value:
        return solution
    steps = [_STRICTNESS * own.strict for own in system.case.inequalities]
    return solve_game([tuple(map(Fraction.__sub__, vertex.sums, steps)) for vertex in vertices])


def _mixed_value(
    system: System, variable: Variable, box: Box, shares: Sequence[tuple[Fraction, Vertex]]
) -> Cell:
    if variable not in shares[0][1].values:
        cell = box[variable][-1 if variable.point else 0]
        return cell.just(cell.high if variable.point else cell.low)
    chosen = [vertex.values[variable] for _, vertex in shares]
    cell, value = chosen[0]
    grid = system.space.columns[variable.column].grid
    if grid is None or not cell.is_wide or any(other is not cell for other, _ in chosen):
        return cell.just(value)
    numbers = [number for _, number in chosen if isinstance(number, Fraction)]
    return cell.just(nearest_in(cell, grid, dot([share for share, _ in shares], numbers)))


def _open(system: System, box: Box, vertices: Sequence[Vertex], mix: Vector) -> Open:
    shares = [(share, vertex) for share, vertex in zip(mix, vertices, strict=True) if share]
    shares.sort(key=lambda pair: -pair[0])
    candidate = {variable: _mixed_value(system, variable, box, shares) for variable in box}
    promise = min(map(max, zip(*(vertex.sums for vertex in vertices), strict=True)))
    return Open(box, candidate, promise)


def _only(system: System, *places: int) -> Vector:
    return tuple(Fraction(place in places) for place in range(len(system.constants)))


def bounded(system: System, box: Box, budget: Budget) -> Leaf | Open:
    narrowed = system.space.narrowed(box)
    if narrowed is None:
        return Leaf()
    box, inequalities, twin = narrowed, system.case.inequalities, system.case.twin
    last = len(inequalities) - 1
    pending = [_only(system, place) for place in range(last + 1)]
    if twin is not None:
        pending.append(_only(system, twin, last))
    vertices: list[Vertex] = []
    mix: Vector = (Fraction(1),)
    while pending:
        budget.check()
        weights = pending.pop()
        vertices.append(system.best(weights, box))
        if _rules_out(system, weights, dot(weights, vertices[-1].sums)):
            return Leaf(weights)
        if last and not pending:
            value, better, mix = _game(system, vertices)
            has_tries = len(vertices) < _TRIES_PER_INEQUALITY * len(inequalities)
            if value < 0 and better != weights and has_tries:
                pending.append(better)
    if twin is not None:
        weights = _only(system, twin, last)
        width = dot(weights, vertices[0].sums)
        window = Window(width, inequalities[twin].strict, inequalities[last].strict)
        if misses_window(system, box, twin, window, budget):
            return Leaf(weights, window=twin)
    return _open(system, box, vertices, mix)
