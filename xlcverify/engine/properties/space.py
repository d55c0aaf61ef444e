"""The points, or the pairs of points, that a question ranges over."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from xlcverify.claims.case_splits import Variable
from xlcverify.claims.properties import Monotone, Property, changed_columns
from xlcverify.engine.properties.boxes import Box, Cells, Point
from xlcverify.engine.properties.domain import columns_of
from xlcverify.engine.properties.operands import operands_at, operands_in
from xlcverify.engine.properties.sides import Side
from xlcverify.model.blocks.formulas import NoValueError, Operand, names_in
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.classifier import Model, Value
from xlcverify.model.links import value_in
from xlcverify.support.budget import Budget


class Link(NamedTuple):
    side: Side
    columns: Sequence[str]
    combinations: frozenset[tuple[Value, ...]]


def _links_of(side: Side) -> Iterator[Link]:
    for link in side.links:
        features = [side.features[name] for name in link.columns]
        values = (tuple(map(value_in, features, cells)) for cells in link.combinations)
        yield Link(side, link.columns, frozenset(values))


def _has_a_value(joint: Joint, operands: dict[str, Operand]) -> bool:
    try:
        joint.extreme(operands, 1)
    except NoValueError:
        return False
    return True


class Space:
    """The ``changed`` columns have a variable in each of two points. If one is ``ordered``, it rises."""

    def __init__(self, models: Sequence[Model], claim: Property, budget: Budget) -> None:
        self.claim = claim
        self.sides = [Side(model, claim) for model in models]
        self.columns = columns_of(self.sides, claim, budget)
        self.changed = [name for name in changed_columns(claim) if name in self.columns]
        self.ordered = claim.column if isinstance(claim, Monotone) and self.changed else None
        self.points = (0, 1) if self.changed else (0,)
        self.links = [link for side in self.sides for link in _links_of(side)]
        self.whole: Box = {
            self.variable(name, point): column.cells
            for name, column in self.columns.items()
            for point in self.points
        }

    def variable(self, name: str, point: int) -> Variable:
        return Variable(name, point if name in self.changed else 0)

    def _joints(self, points: Sequence[int]) -> Iterator[tuple[Side, Joint, dict[str, Variable]]]:
        for side, point in product(self.sides, points):
            for joint in side.model.scores[0].joints:
                yield side, joint, {n: self.variable(n, point) for n in names_in(joint.formula)}

    def _within_link(self, link: Link, box: Box) -> dict[Variable, Cells]:
        seen = [
            {cell: link.side.seen(name, cell.low) for cell in box[Variable(name)]}
            for name in link.columns
        ]
        present = [set(values.values()) for values in seen]
        fitting = [own for own in link.combinations if all(map(set.__contains__, present, own))]
        narrowed = {}
        for place, name in enumerate(link.columns):
            kept = {own[place] for own in fitting}
            narrowed[Variable(name)] = tuple(
                cell
                for cell, value in seen[place].items()
                if value in kept and value == link.side.seen(name, cell.high)
            )
        return narrowed

    def _can_rise(self, box: Box, name: str) -> bool:
        first, last = box[Variable(name, 0)][0], box[Variable(name, 1)][-1]
        if first.place == last.place and self.columns[name].grid is not None:
            return first.ends[0] < last.ends[1]
        return first.place < last.place

    def _is_ruled_out(self, box: Box) -> bool:
        if self.ordered is not None and not self._can_rise(box, self.ordered):
            return True
        for side, point in product(self.sides, self.points):
            for tests in side.exclusions:
                cells = ((t, cell) for t in tests for cell in box[self.variable(t.name, point)])
                if all(side.passes(test, cell.low) for test, cell in cells):
                    return True
        for side, joint, variables in self._joints(self.points):
            options = [operands_in(side, name, box[v]) for name, v in variables.items()]
            choices = (dict(zip(variables, own, strict=True)) for own in product(*options))
            if not any(_has_a_value(joint, operands) for operands in choices):
                return True
        return False

    def narrowed(self, box: Box) -> Box | None:
        """Without the cells that no link's combination has. None if it plainly has no point."""
        while self.links:
            size = sum(map(len, box.values()))
            for link in self.links:
                box = {**box, **self._within_link(link, box)}
            if sum(map(len, box.values())) == size:
                break
        return box if all(box.values()) and not self._is_ruled_out(box) else None

    def fault_in(self, point: Point) -> list[Variable]:
        """Some variables whose values do not go together. There are none in a point of the domain."""
        if self.ordered is not None:
            pair = [Variable(self.ordered, 0), Variable(self.ordered, 1)]
            if not self._can_rise(
                {variable: (point[variable],) for variable in pair}, self.ordered
            ):
                return pair
        return next(filter(None, (self.fault_at(point, which) for which in self.points)), [])

    def fault_at(self, point: Point, which: int) -> list[Variable]:
        """The same for one of the two points alone."""
        for side, names, combinations in self.links:
            if tuple(side.seen(n, point[Variable(n)].low) for n in names) not in combinations:
                return [Variable(name) for name in names]
        for side in self.sides:
            for tests in side.exclusions:
                variables = [self.variable(test.name, which) for test in tests]
                if all(map(side.passes, tests, (point[v].low for v in variables))):
                    return variables
        for side, joint, by_name in self._joints([which]):
            if not _has_a_value(joint, operands_at(side, by_name, point)):
                return list(by_name.values())
        return []
