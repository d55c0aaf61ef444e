"""A property, and the inequalities that would hold if it failed."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.properties import Condition, Independent, Monotone, Property, Rule, SameAs
from xlcverify.claims.subjects import WholeSubject
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.joints import Test
from xlcverify.oracles.meaning.stored import whole_of
from xlcverify.oracles.properties.parties import (
    Lead,
    Party,
    UnconvincedError,
    numeral_in,
    require_comparable,
)
from xlcverify.support.numbers import parse_number


class Addend(NamedTuple):
    lead: Lead
    sign: int
    point: int


class Inequality(NamedTuple):
    """The addends come to more than ``threshold``, or unless it ``is_strict``, to just that."""

    addends: Sequence[Addend]
    is_strict: bool
    threshold: Fraction = Fraction(0)


def _ahead(party: Party, winner: str, rival: str, point: int) -> Addend:
    return Addend(*party.lead(winner, rival), point)


def _beats(party: Party, winner: str, rival: str, point: int) -> Inequality:
    return Inequality([_ahead(party, winner, rival, point)], not party.wins_a_tie(winner, rival))


class Question:
    """``users`` has the parties that use each column. ``moving`` are the columns with a second value."""

    def __init__(self, subject: WholeSubject, claim: Property) -> None:
        self.claim = claim
        self.parties = [Party(whole_of(model), claim) for model in subject.models]
        if len(self.parties) != (2 if isinstance(claim, SameAs) else 1):
            raise UnconvincedError("the property is not about this many models")
        if isinstance(claim, SameAs):
            require_comparable(*self.parties)
        self.classes = self.parties[0].model.classes
        self.users: dict[str, list[Party]] = {}
        for party in self.parties:
            for name in party.places:
                self.users.setdefault(name, []).append(party)

        self.moving: Sequence[str] = ()
        if isinstance(claim, Independent | Monotone):
            self.moving = claim.columns if isinstance(claim, Independent) else [claim.column]
        text = self.parties[0].whole.text
        if any(
            n in self.parties[0].whole.derived or (text and n in text.columns) for n in self.moving
        ):
            raise UnconvincedError("a derived column or a whole text cannot change on its own")
        self.moving = [name for name in self.moving if name in self.users]
        self.rising = claim.column if isinstance(claim, Monotone) else None

        self.conditions: dict[str, list[list[Test]]] = {}
        for condition in [*claim.where, *(claim.conditions if isinstance(claim, Rule) else ())]:
            self.conditions.setdefault(condition.column, []).append(self.tests_of(condition))

    def tests_of(self, condition: Condition) -> list[Test]:
        reader = self.users[condition.column][0]
        return [reader.test_of(condition.column, test) for test in condition.tests]

    def order(self) -> Sequence[str] | None:
        """Of the rising column, if it has categories."""
        assert isinstance(self.claim, Monotone)
        feature = self.parties[0].feature(self.claim.column)
        if not isinstance(feature, Categorical):
            return None
        if order := self.claim.order:
            if len(set(order)) < len(order) or not feature.weights.keys() >= set(order):
                raise UnconvincedError("the order is not one of the column's categories")
            return order
        by_number = {n: label for label in feature.weights if (n := numeral_in(label)) is not None}
        if len(by_number) < len(feature.weights):
            raise UnconvincedError("the categories have no order")
        return [by_number[number] for number in sorted(by_number)]

    def _rivals(self, label: str) -> list[str]:
        return [rival for rival in self.classes if rival != label]

    def cases(self) -> list[list[Inequality]]:
        """The property fails just if all the inequalities of some case are met."""
        claim, first, last = self.claim, self.parties[0], self.parties[-1]
        if isinstance(claim, Monotone):
            allowed = parse_number(claim.tolerance or "0")
            return [[Inequality(swing, True, allowed)] for swing in self.swings()]
        if isinstance(claim, Rule):
            return [[_beats(first, rival, claim.label, 0)] for rival in self._rivals(claim.label)]
        point = 1 if isinstance(claim, Independent) else 0
        return [
            [
                *(_beats(first, label, each, 0) for each in self._rivals(label)),
                _beats(last, rival, label, point),
            ]
            for label in self.classes
            for rival in self._rivals(label)
        ]

    def swings(self) -> list[list[Addend]]:
        """The swing at a point is the greatest of these sums."""
        claim, first, last = self.claim, self.parties[0], self.parties[-1]
        if isinstance(claim, Rule):
            return [[_ahead(first, rival, claim.label, 0)] for rival in self._rivals(claim.label)]
        pairs = [(label, rival) for label in self.classes for rival in self._rivals(label)]
        if isinstance(claim, SameAs):
            return [[_ahead(first, a, b, 0), _ahead(last, b, a, 0)] for a, b in pairs]
        if isinstance(claim, Independent):  # The other orders are these with the points swapped.
            pairs = [(a, b) for a, b in pairs if self.classes.index(a) < self.classes.index(b)]
        else:
            pairs = [(claim.label, rival) for rival in self._rivals(claim.label)]
            pairs = pairs if claim.rising else [(b, a) for a, b in pairs]
        return [[_ahead(first, a, b, 0), _ahead(first, b, a, 1)] for a, b in pairs]
