"""The ways in which a property can fail, each as inequalities that a counterexample would meet."""

from fractions import Fraction
from itertools import combinations, permutations
from typing import NamedTuple

from xlcverify.claims.properties import Independent, Monotone, Rule, SameAs
from xlcverify.engine.properties.sides import Lead, Side
from xlcverify.engine.properties.space import Space
from xlcverify.model.numeric import ZERO
from xlcverify.support.numbers import parse_number


class Part(NamedTuple):
    """A lead at one of the points, added or subtracted."""

    sign: int
    lead: Lead
    point: int


class Inequality(NamedTuple):
    """The sum of the parts is at least the ``threshold``, or if it is ``strict``, above it."""

    parts: tuple[Part, ...]
    strict: bool
    threshold: Fraction = ZERO

    def holds_at(self, excess: Fraction) -> bool:
        return excess > 0 if self.strict else excess >= 0

    @property
    def band(self) -> Fraction:
        """How far the float models can be from the sum."""
        return sum((part.lead.band for part in self.parts), ZERO)


class Case(NamedTuple):
    """``rival`` gains on ``winner``. The ``twin`` of the last inequality is the one that nearly cancels it.

    The ceiling of a case that ``is_a_swing`` is reported, so it has to hold right up to any open end.
    """

    inequalities: tuple[Inequality, ...]
    winner: str
    rival: str
    twin: int | None = None
    is_a_swing: bool = False


def _part(side: Side, winner: str, rival: str, point: int) -> Part:
    return Part(*side.lead(winner, rival), point)


def _beats(side: Side, winner: str, rival: str, point: int) -> Inequality:
    return Inequality((_part(side, winner, rival, point),), not side.wins_ties(winner, rival))


def _loses_its_place(space: Space, winner: str, rival: str, second_point: int) -> Case:
    """It is the first model's class at point 0, and the rival beats it in the last model."""
    first, last = space.sides[0], space.sides[-1]
    rivals = [label for label in first.model.classes if label != winner]
    predicted = (_beats(first, winner, each, 0) for each in rivals)
    beaten = _beats(last, rival, winner, second_point)
    return Case((*predicted, beaten), winner, rival, rivals.index(rival))


def _lead_shrinks(space: Space, winner: str, rival: str, second_point: int) -> Case:
    before = _part(space.sides[0], winner, rival, 0)
    after = _part(space.sides[-1], rival, winner, second_point)
    allowed = space.claim.tolerance if isinstance(space.claim, Monotone) else None
    shrinks = Inequality((before, after), strict=True, threshold=parse_number(allowed or "0"))
    return Case((shrinks,), winner, rival)


def cases_of(space: Space) -> list[Case]:
    claim, side = space.claim, space.sides[0]
    classes = side.model.classes
    if isinstance(claim, Independent | SameAs):
        second_point = int(isinstance(claim, Independent))
        return [_loses_its_place(space, *pair, second_point) for pair in permutations(classes, 2)]
    rivals = [label for label in classes if label != claim.label]
    if isinstance(claim, Rule):
        return [Case((_beats(side, each, claim.label, 0),), claim.label, each) for each in rivals]
    if claim.rising:
        return [_lead_shrinks(space, claim.label, each, 1) for each in rivals]
    return [_lead_shrinks(space, each, claim.label, 1) for each in rivals]


def swings_of(space: Space) -> list[Case]:
    """Each has one inequality. The swing is the greatest sum that any of them reaches."""
    claim, classes = space.claim, space.sides[0].model.classes
    if isinstance(claim, Monotone | Rule):
        cases = cases_of(space)
    elif isinstance(claim, Independent):
        cases = [_lead_shrinks(space, *pair, 1) for pair in combinations(classes, 2)]
    else:
        cases = [_lead_shrinks(space, *pair, 0) for pair in permutations(classes, 2)]
    return [
        Case((Inequality(inequality.parts, strict=True),), winner, rival, is_a_swing=True)
        for (inequality,), winner, rival, *_ in cases
    ]
