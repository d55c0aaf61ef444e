"""The worst case of one block, by branch and bound.

A box's floor is exact if no formula reads a part with several values. Otherwise the box with the lowest
floor is halved. So the *floor* rises and the best *witness* falls, and a question is asked again and
again until one of the two settles it. Most are settled long before they meet.
"""

import heapq
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import count, product
from typing import NamedTuple

from xlcverify.engine.blocks.faces import lowest_face
from xlcverify.engine.blocks.parts import halves
from xlcverify.engine.blocks.terms import Box, Terms
from xlcverify.model.numeric import Numeric
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.polling import polled

_MOST_BOXES = 200_000


class _Open(NamedTuple):
    """``halve`` is None until the box's slopes have been tried, which most boxes never need."""

    floor: Fraction
    turn: int
    box: Box
    halve: int | None


class Descent:
    """Over the points that have one of each feature's ``options``. One point of those is given."""

    def __init__(self, terms: Terms, options: Sequence[Box], start: Box, budget: Budget) -> None:
        self.terms = terms
        lead = terms.floor(start)
        assert lead is not None
        self.best, self.witness = lead, [part.value for part in start]
        self._open: list[_Open] = []
        self._turns = count()
        for box in polled(product(*options), budget, 16):
            if not terms.is_excluded(box):
                self._visit(box)

    @property
    def floor(self) -> Fraction:
        return min(self.best, self._open[0].floor) if self._open else self.best

    def _try(self, box: Box) -> None:
        point = [part.worst for part in box]
        lead = self.terms.floor(point)
        if lead is not None and lead < self.best:
            self.best, self.witness = lead, [part.value for part in point]

    def _keep(self, floor: Fraction, box: Box, halve: int | None = None) -> None:
        if floor < self.best:
            heapq.heappush(self._open, _Open(floor, next(self._turns), box, halve))

    def _visit(self, box: Box, at_least: Fraction | None = None) -> None:
        floor = self.terms.floor(box)
        if floor is None or floor >= self.best:
            return
        if self.terms.open_variables(box):
            self._keep(floor if at_least is None else max(floor, at_least), box)
        else:
            self.best, self.witness = floor, [part.value for part in box]

    def _use_slopes(self, floor: Fraction, box: Box) -> None:
        face = lowest_face(self.terms, box)
        self._try(face.box)
        if (on_face := self.terms.floor(face.box)) is not None:
            variables = face.doubtful or self.terms.open_variables(box)
            halve = max(variables, key=partial(self.terms.share, box))
            self._keep(max(floor, on_face - face.loss), box, halve)

    def refine(self) -> None:
        """Only while the floor is below the best."""
        if len(self._open) > _MOST_BOXES:
            raise OutOfBudgetError(f"a block's worst case needs over {_MOST_BOXES:,} boxes")
        floor, _, box, at = heapq.heappop(self._open)
        if at is None:
            self._use_slopes(floor, box)
            return
        feature = self.terms.features[at]
        assert isinstance(feature, Numeric)
        for half in halves(feature, box[at], self.terms.sign):
            self._visit([*box[:at], half, *box[at + 1 :]], floor)


class Goal(NamedTuple):
    """A lead reaches it by being lower, or by being equal unless it is ``strict``."""

    lead: Fraction
    strict: bool

    def is_reached_by(self, lead: Fraction) -> bool:
        return lead < self.lead or (lead == self.lead and not self.strict)

    def after(self, lead: Fraction) -> "Goal":
        """What is left to the other terms, when some have this lead."""
        return Goal(self.lead - lead, self.strict)


def reaches(descents: Sequence[Descent], goal: Goal, budget: Budget) -> bool:
    """If so, the descents' witnesses together do."""
    while not goal.is_reached_by(sum((descent.best for descent in descents), Fraction(0))):
        if not goal.is_reached_by(sum((descent.floor for descent in descents), Fraction(0))):
            return False
        budget.check()
        max(descents, key=lambda descent: descent.best - descent.floor).refine()
    return True
