"""How badly a property fails: the swing in score, the bins that break an order, the terms that differ."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from xlcverify.claims.case_splits import Leaf, Steps, Variable
from xlcverify.engine.properties.boxes import Point
from xlcverify.engine.properties.cases import Case
from xlcverify.engine.properties.cells import Cell
from xlcverify.engine.properties.search import moves_for, search
from xlcverify.engine.properties.space import Space
from xlcverify.engine.properties.systems import System
from xlcverify.engine.properties.walking import walked
from xlcverify.model.classifier import Value
from xlcverify.support.budget import Budget

_ONE = (Fraction(1),)
_DIVISIONS_FOR_A_SWING = 16
_ROUNDS_FOR_A_SWING = 4


class Swing(NamedTuple):
    """It is greatest at ``point``, of those that were found. ``steps`` show that it never passes ``most``."""

    point: Point
    most: Fraction
    steps: list[Steps]


def _climbed(system: System, start: Point, budget: Budget) -> tuple[Point, Fraction, Steps]:
    space = system.space
    box = space.narrowed(space.whole)
    assert box is not None
    (ceiling,) = system.best(_ONE, box).sums
    point = start
    for count in range(_ROUNDS_FOR_A_SWING):
        (reached,) = system.at(point)
        higher = system.demanding([reached])
        outcome = search(higher, space.whole, budget, _DIVISIONS_FOR_A_SWING, walks=False)
        if outcome.steps is not None:
            return point, reached, outcome.steps
        if outcome.point is None and count:
            break
        point = outcome.point or point
        if count == 0 and system.at(point) < (ceiling,):
            point = walked(system.demanding([ceiling]), box, point, moves_for(box), budget).point
    return point, ceiling, [Leaf(_ONE)]


def largest_swing(systems: Sequence[System], start: Point, budget: Budget) -> Swing:
    points, ceilings, steps = zip(*(_climbed(own, start, budget) for own in systems), strict=True)
    _, point = max(zip(systems, points, strict=True), key=lambda pair: pair[0].at(pair[1]))
    return Swing(point, max(ceilings), list(steps))


class Break(NamedTuple):
    """From one cell to the next, or within one, the score goes the wrong way."""

    before: Cell
    after: Cell
    point: Point


def breaks_in(systems: Sequence[System], budget: Budget) -> Iterator[Break]:
    """In ascending order."""
    space = systems[0].space
    assert space.ordered is not None
    cells = space.columns[space.ordered].cells
    before, after = Variable(space.ordered, 0), Variable(space.ordered, 1)
    for cell, following in pairwise([*cells, None]):
        steps = [(cell, cell, cell, cell)] if cell and cell.is_wide else []
        if cell and following:
            steps.append((cell, following, cell.just(cell.high), following.just(following.low)))
        for one, other, lower, higher in steps:
            box = {**space.whole, before: (lower,), after: (higher,)}
            points = (search(system, box, budget).point for system in systems)
            if point := next(filter(None, points), None):
                yield Break(one, other, point)


class Difference(NamedTuple):
    """The first model's term less the second's is greater at ``high`` than at ``low``, ``by`` this much."""

    column: str
    by: Fraction
    low: Value
    high: Value


def differing_terms(space: Space, case: Case) -> list[Difference]:
    """The greatest first. A constant can move between a term and the bias, so only changes count."""
    leads = [side.lead(case.winner, case.rival) for side in space.sides]
    if any(lead.trees for _, lead in leads):
        return []
    found = []
    for name, column in space.columns.items():
        differences = {
            value: sum(
                (
                    way * sign * lead.terms[name].term(lead.side.seen(name, value))
                    for way, (sign, lead) in zip((1, -1), leads, strict=True)
                    if name in lead.terms
                ),
                Fraction(0),
            )
            for cell in column.cells
            for value in (cell.low, cell.high)
        }
        low, high = (pick(differences, key=differences.__getitem__) for pick in (min, max))
        if by := differences[high] - differences[low]:
            found.append(Difference(name, by, low, high))
    return sorted(found, key=lambda difference: -difference.by)
