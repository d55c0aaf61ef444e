"""The worst case of one block, by branch and bound.

A *box* is one part of each of the block's features. Its floor is the sum of each term's own worst case
in it, and is exact if no formula reads a part with several values. Otherwise the box with the lowest
floor is halved. So the *floor* rises and the best *witness* falls, and a question is asked again and
again until one of the two settles it. Most are settled long before they meet.
"""

import heapq
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import count, product
from typing import NamedTuple

from xlcverify.engine.blocks.parts import Part, halves, parts_of, single
from xlcverify.model.blocks.formulas import Column, NoValueError, leaves_of
from xlcverify.model.blocks.partition import Block
from xlcverify.model.classifier import Model, Value
from xlcverify.model.numeric import Interval, Numeric
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.polling import polled

_MOST_BOXES = 200_000
_MOST_CORNERS = 64

Box = Sequence[Part]


class Terms:
    """A block's own and joint terms in a binary model, signed so that more favours the prediction."""

    def __init__(self, model: Model, block: Block, sign: int) -> None:
        self.places, self.sign = block.features, sign
        self.features = [model.features[place] for place in block.features]
        self._names = [feature.name for feature in self.features]
        self._joints = [model.scores[0].joints[place] for place in block.joints]
        self._exclusions = [
            [(self._names.index(test.name), test) for test in model.exclusions[place]]
            for place in block.exclusions
        ]
        leaves = (leaf for joint in self._joints for leaf in leaves_of(joint.formula))
        computed = {leaf.name for leaf in leaves if isinstance(leaf, Column)}
        self.variables = [at for at, name in enumerate(self._names) if name in computed]

    @cached_property
    def domains(self) -> list[list[Part]]:
        tests = [test for own in self._exclusions for _, test in own]
        return [
            parts_of(feature, [test for test in tests if test.name == feature.name], self.sign)
            for feature in self.features
        ]

    def point(self, values: Sequence[Value]) -> Box:
        return [single(*pair, self.sign) for pair in zip(self.features, values, strict=True)]

    def is_excluded(self, box: Box) -> bool:
        return any(
            all(test.holds(self.features[at], box[at].value) for at, test in tests)
            for tests in self._exclusions
        )

    def floor(self, box: Box) -> Fraction | None:
        """None if a formula has no value in the box. Exclusions are not looked at."""
        total = sum((part.lead for part in box[1:]), box[0].lead)
        columns = {name: part.operand for name, part in zip(self._names, box, strict=True)}
        try:
            joint = sum(term.extreme(columns, self.sign) for term in self._joints)
        except NoValueError:
            return None
        return total + joint if self.sign > 0 else total - joint

    def lead_at(self, box: Box) -> Fraction | None:
        """Of a box of single values. None if that point is outside the domain."""
        return None if self.is_excluded(box) else self.floor(box)

    def widths(self, box: Box) -> dict[int, Fraction]:
        """Of the parts that a formula reads and that have several values, as shares of their features'."""
        widths = {}
        for at in self.variables:
            feature, interval = self.features[at], box[at].interval
            assert isinstance(feature, Numeric)
            if interval is not None and interval.lower != interval.upper:
                widths[at] = _width(interval) / _width(feature.bounds)
        return widths


def _width(interval: Interval) -> Fraction:
    assert interval.lower is not None and interval.upper is not None
    return interval.upper - interval.lower


class _Open(NamedTuple):
    floor: Fraction
    turn: int
    box: Box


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
        if self._open:
            self._try_corners(self._open[0].box)

    @property
    def floor(self) -> Fraction:
        return min(self.best, self._open[0].floor) if self._open else self.best

    def _try(self, point: Box) -> None:
        lead = self.terms.floor(point)
        if lead is not None and lead < self.best:
            self.best, self.witness = lead, [part.value for part in point]

    def _visit(self, box: Box) -> None:
        floor = self.terms.floor(box)
        if floor is None or floor >= self.best:
            return
        if not self.terms.widths(box):
            self.best, self.witness = floor, [part.value for part in box]
            return
        self._try([Part(part.value, part.lead) for part in box])
        heapq.heappush(self._open, _Open(floor, next(self._turns), box))

    def _try_corners(self, box: Box) -> None:
        """Products and ratios are worst at one."""
        choices = [[Part(part.value, part.lead)] for part in box]
        for at in self.terms.widths(box):
            feature, interval = self.terms.features[at], box[at].interval
            assert isinstance(feature, Numeric) and interval is not None
            ends = (end for end in (interval.lower, interval.upper) if feature.has_place_for(end))
            choices[at] = [single(feature, end, self.terms.sign) for end in ends] or choices[at]
        for _, corner in zip(range(_MOST_CORNERS), product(*choices), strict=False):
            self._try(corner)

    def refine(self) -> None:
        """Only while the floor is below the best."""
        if len(self._open) > _MOST_BOXES:
            raise OutOfBudgetError(f"a block's worst case needs over {_MOST_BOXES:,} boxes")
        box = heapq.heappop(self._open).box
        widths = self.terms.widths(box)
        at = max(widths, key=widths.__getitem__)
        feature = self.terms.features[at]
        assert isinstance(feature, Numeric)
        for half in halves(feature, box[at], self.terms.sign):
            self._visit([*box[:at], half, *box[at + 1 :]])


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
