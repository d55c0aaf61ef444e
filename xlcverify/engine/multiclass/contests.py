"""The prediction against one rival, as the search for a change among several classes sees it."""

from fractions import Fraction
from typing import Protocol

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.statements import Action
from xlcverify.engine.blocks.descent import Goal
from xlcverify.engine.threshold.actions import find_action, nearer_number
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.model.classifier import Value
from xlcverify.model.numeric import ZERO
from xlcverify.model.rows import Row
from xlcverify.support.budget import Budget


class Contest(Protocol):
    """A lead that reaches the ``goal`` puts the rival ahead by more than the rounding error."""

    goal: Goal

    def least_action(self) -> Action:
        """Against this rival alone."""

    def lead_at(self, point: list[Value]) -> Fraction | None:
        """None if the point is outside the domain."""

    def nearer_number(self, place: int, point: list[Value]) -> Value:
        """The nearest multiple that reaches the goal, if that is nearer than the point's own value."""


class PlainContest:
    """For a versus row without blocks, whose score is the lead."""

    def __init__(self, row: Row, constraints: Constraints, budget: Budget) -> None:
        self._row, self._constraints, self._budget = row, constraints, budget
        self._reduction = reduce(row)
        error = row.model.rounding_error or ZERO
        self.goal = Goal(-error, strict=bool(error) or row.model.is_positive(0))

    def least_action(self) -> Action:
        return find_action(self._row, self._reduction, self._constraints, self._budget)

    def lead_at(self, point: list[Value]) -> Fraction:
        row, lead = self._row, self._reduction.score
        for place, value in enumerate(point):
            if value is not row.values[place]:
                lead += row.model.features[place].term(value) - row.terms[place]
        return lead

    def nearer_number(self, place: int, point: list[Value]) -> Value:
        without = self.lead_at([*point[:place], self._row.values[place], *point[place + 1 :]])
        needed = without - self.goal.lead
        return nearer_number(
            self._row, place, point[place], self._constraints, needed, strict=self.goal.strict
        )
