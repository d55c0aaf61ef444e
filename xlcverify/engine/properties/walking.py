"""Moving a point by a few variables at a time. A random walk finds most counterexamples long before a search."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction

from xlcverify.claims.case_splits import Variable
from xlcverify.engine.properties.boxes import Box, Point
from xlcverify.engine.properties.cells import Cell, nearest_in
from xlcverify.engine.properties.groups import Vector, added
from xlcverify.engine.properties.systems import System
from xlcverify.model.numeric import ZERO
from xlcverify.support.budget import Budget

_SCALES = 12


class Walker:
    """It starts at a point of the domain, and stays in the domain."""

    def __init__(self, system: System, start: Point) -> None:
        self.system, self.point = system, dict(start)
        self._vectors = [group.at(start) for group in system.groups]
        self.sums = added([system.constants, *self._vectors])
        self._readers: defaultdict[Variable, list[int]] = defaultdict(list)
        for place, group in enumerate(system.groups):
            for variable in group.variables:
                self._readers[variable].append(place)

    def move(self, changes: Mapping[Variable, Cell], accepts: Callable[[Vector], bool]) -> bool:
        before = {variable: self.point[variable] for variable in changes}
        self.point.update(changes)
        if not self.system.space.fault_in(self.point):
            touched = {place for variable in changes for place in self._readers[variable]}
            now = {place: self.system.groups[place].at(self.point) for place in touched}
            now = {place: own for place, own in now.items() if own != self._vectors[place]}
            taken_out = (tuple(-number for number in self._vectors[place]) for place in now)
            sums = added([self.sums, *now.values(), *taken_out])
            if accepts(sums):
                self.sums = sums
                for place, vector in now.items():
                    self._vectors[place] = vector
                return True
        self.point.update(before)
        return False


def _shortfall(sums: Vector) -> Fraction:
    return -sum((total for total in sums if total < 0), ZERO)


def _random_value(walker: Walker, variable: Variable, box: Box, draw: random.Random) -> Cell:
    """An end of any cell, or a step of any scale towards one."""
    cell, own = draw.choice(box[variable]), walker.point[variable]
    value = draw.choice([cell.low, cell.high])
    grid = walker.system.space.columns[variable.column].grid
    if grid is None or not cell.is_wide or draw.randrange(3) == 0:
        return cell.just(value)
    assert isinstance(value, Fraction)
    start = own.ends[0] if own.place == cell.place else sum(cell.ends, ZERO) / 2
    step = (value - start) / 2 ** draw.randrange(1, _SCALES)
    return cell.just(nearest_in(cell, grid, start + step))


def walked(system: System, box: Box, start: Point, moves: int, budget: Budget) -> Walker:
    """It stops at a point that meets the inequalities, or else at the nearest to that which it found."""
    walker, draw = Walker(system, start), random.Random(0)
    free = [variable for variable, cells in box.items() if len(cells) > 1 or cells[0].is_wide]
    changed = [variable for variable in free if variable.column in system.space.changed]

    def is_no_worse(sums: Vector) -> bool:
        return _shortfall(sums) <= _shortfall(walker.sums)

    for _ in range(moves if free else 0):
        budget.check()
        if system.is_met_by(walker.sums):
            break
        among = changed if changed and draw.randrange(4) == 0 else free
        variables = draw.choices(among, k=draw.choice([1, 1, 2]))
        walker.move({v: _random_value(walker, v, box, draw) for v in variables}, is_no_worse)
    return walker
