"""Branch and bound: a point of a box that meets a system's inequalities, or the steps that show there is none."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.case_splits import Division, Leaf, Steps, Variable
from xlcverify.engine.properties.bounding import Open, bounded
from xlcverify.engine.properties.boxes import Box, Point, divided, halving
from xlcverify.engine.properties.cases import Case, Inequality
from xlcverify.engine.properties.space import Space
from xlcverify.engine.properties.systems import System
from xlcverify.engine.properties.walking import walked
from xlcverify.model.numeric import ZERO
from xlcverify.support.budget import Budget, OutOfBudgetError

MOST_DIVISIONS = 500_000
_WALK_AFTER = 4
_MOVES_PER_VARIABLE = 40
_MOST_MOVES = 100_000


class Outcome(NamedTuple):
    """It has neither if the search was stopped at a number of divisions."""

    point: Point | None = None
    steps: Steps | None = None


@dataclass
class _Node:
    step: Division | Leaf | None = None
    parts: tuple["_Node", ...] = ()


def _steps_from(root: _Node) -> Iterator[Division | Leaf]:
    pending = [root]
    while pending:
        node = pending.pop()
        assert node.step is not None
        yield node.step
        pending += reversed(node.parts)


def _divisions(system: System, state: Open) -> Iterator[Division | None]:
    """From the most useful to the least."""
    space, box = system.space, state.box

    def halves(variables: list[Variable]) -> Iterator[Division | None]:
        variables = sorted(variables, key=lambda variable: -len(box[variable]))
        return (halving(v, box[v], space.columns[v.column]) for v in variables)

    yield from halves(space.fault_in(state.candidate))
    if space.ordered is None:  # With their cells known, far more cancels.
        yield from halves([v for v in box if v.column in space.changed and len(box[v]) > 1])
    doubts = [(group.doubt(box), group) for group in system.groups]
    doubts.sort(key=lambda pair: -pair[0])
    yield from (group.division(box) for doubt, group in doubts if doubt)
    read = [variable for group in system.groups for variable in group.variables]
    yield from halves(sorted(read, key=lambda variable: _share_left(space, box, variable)))


def _share_left(space: Space, box: Box, variable: Variable) -> Fraction:
    """Negated, so that the variable which has been halved least comes first."""
    cell = box[variable][0]
    if not cell.is_wide:
        return ZERO
    low, high = space.columns[variable.column].cells[cell.place].ends
    return (cell.ends[0] - cell.ends[1]) / (high - low)


def moves_for(box: Box) -> int:
    return min(_MOVES_PER_VARIABLE * len(box), _MOST_MOVES)


def search(
    system: System,
    box: Box,
    budget: Budget,
    most_divisions: float = math.inf,
    *,
    walks: bool = True,
) -> Outcome:
    space, root = system.space, _Node()
    pending: list[tuple[_Node, Open]] = []
    fresh: list[tuple[_Node, Box]] = [(root, box)]
    for count in range(MOST_DIVISIONS):
        opened = []
        for node, part in fresh:
            state = bounded(system, part, budget)
            if isinstance(state, Leaf):
                node.step = state
                continue
            if not space.fault_in(state.candidate):
                if system.is_met_by(system.at(state.candidate)):
                    return Outcome(point=state.candidate)
                if walks and count >= _WALK_AFTER:
                    walks = False
                    walker = walked(system, box, state.candidate, moves_for(box), budget)
                    if system.is_met_by(walker.sums):
                        return Outcome(point=walker.point)
            opened.append((node, state))
        pending += sorted(opened, key=lambda pair: pair[1].promise)
        if not pending:
            return Outcome(steps=list(_steps_from(root)))
        if count >= most_divisions:
            return Outcome()
        node, state = pending.pop()
        if (division := next(filter(None, _divisions(system, state)), None)) is None:
            raise OutOfBudgetError("a box could be neither ruled out nor divided")
        node.step, node.parts = division, (_Node(), _Node())
        boxes = divided(state.box, division, space.columns[division.variable.column])
        fresh = list(zip(node.parts, boxes, strict=True))
    raise OutOfBudgetError(f"the search reached its limit of {MOST_DIVISIONS:,} divisions")


def some_point(space: Space, box: Box, budget: Budget) -> Point | None:
    anything = Case((Inequality((), strict=False),), "", "")
    return search(System(space, anything, (ZERO,), ()), box, budget).point
