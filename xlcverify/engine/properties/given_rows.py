"""Whether a property fails at a given row: with that as its first point, and any second."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from xlcverify.claims.case_splits import Variable
from xlcverify.engine.properties.boxes import Box, Point, box_at
from xlcverify.engine.properties.cells import Cell
from xlcverify.engine.properties.examples import Found
from xlcverify.engine.properties.groups import Group, added
from xlcverify.engine.properties.search import search
from xlcverify.engine.properties.systems import System
from xlcverify.support.budget import Budget

_MOST_EVALUATIONS = 2000


def _ends(cells: Sequence[Cell]) -> Iterator[Cell]:
    for cell in cells:
        yield from (cell.just(cell.low), cell.just(cell.high)) if cell.is_wide else (cell,)


class _Changes:
    """The second points within one box. Without joint terms, the worst is at the ends of some cells."""

    def __init__(self, system: System, box: Box, second: Sequence[Variable]) -> None:
        self._system = system
        self._box = {variable: box[variable] for variable in second}
        self._moved: list[Group] = [g for g in system.groups if set(g.variables) & set(second)]
        self._still = [group for group in system.groups if group not in self._moved]
        ends = [list(_ends(cells)) for cells in self._box.values()]
        are_few = math.prod(map(len, ends)) * len(self._moved) <= _MOST_EVALUATIONS
        has_joints = second and any(side.model.scores[0].joints for side in system.space.sides)
        self._each = None
        if are_few and not has_joints:
            self._each = [dict(zip(second, own, strict=True)) for own in product(*ends)]

    def worst_for(self, row: Point, budget: Budget) -> Point | None:
        system = self._system
        if self._each is None:
            return search(system, box_at(row) | self._box, budget, walks=False).point
        fixed = added([system.constants, *(group.at(row) for group in self._still)])
        failing = []
        for point in ({**row, **changes} for changes in self._each):
            if not system.space.fault_in(point):
                sums = added([fixed, *(group.at(point) for group in self._moved)])
                if system.is_met_by(sums):
                    failing.append((sums[-1], point))
                elif not system.predicts(sums):
                    break
        return max(failing, key=lambda found: found[0])[1] if failing else None


class RowSearch:
    """The second point has ordinary values, if any will do."""

    def __init__(self, systems: Sequence[System], ordinary: Box) -> None:
        space = systems[0].space
        second = [Variable(name, 1) for name in space.changed]
        is_all_ordinary = all(ordinary[own] == space.whole[own] for own in second)
        boxes = [ordinary] if is_all_ordinary else [ordinary, space.whole]
        self._changes = [(own, _Changes(own, box, second)) for box in boxes for own in systems]

    def counterexample_at(self, row: Point, budget: Budget) -> Found | None:
        for system, changes in self._changes:
            if (point := changes.worst_for(row, budget)) is not None:
                return system, point
        return None
