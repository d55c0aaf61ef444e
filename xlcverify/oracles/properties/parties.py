"""One model in a question: the columns that it uses, how it reads their values, and its leads."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from xlcverify.claims.properties import Among, Between, Independent, Monotone, Property
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.classifier import POSITIVE, Model
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.joints import Test
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.trees import splits_in
from xlcverify.oracles.meaning.values import Cell, Value
from xlcverify.oracles.meaning.whole import Whole

_NUMERAL = re.compile(r"[+-]?(0|[1-9][0-9]{0,39})(\.[0-9]{1,40})?(e[+-]?[0-9]{1,3})?")
_MOST_REMEMBERED = 65_536
_TRUTH = {"true": "1", "false": "0"}


class UnconvincedError(Exception):
    """The evidence does not show what it is meant to. That says nothing about the property."""


def numeral_in(label: str) -> Fraction | None:
    text = label.strip().lower()
    return Fraction(text) if _NUMERAL.fullmatch(text) else None


class Lead(NamedTuple):
    """The score of the class at the ``later`` place in a party's list, less that at the ``earlier``."""

    party: "Party"
    later: int
    earlier: int

    @property
    def model(self) -> Model:
        whole = self.party.model
        return whole if len(whole.scores) == 1 else whole.versus(self.later, self.earlier)


def _takes_anything_alike(feature: Feature) -> bool:
    if not isinstance(feature, Categorical) or feature.other is None:
        return False
    return all(term == feature.other for term in [*feature.weights.values(), feature.missing])


def _columns_in_use(whole: Whole) -> dict[str, int]:
    model = whole.model
    read = {name for link in whole.links for name in link.columns}
    read.update(test.column for tests in model.exclusions for test in tests)
    for score in model.scores:
        read.update(model.names[split.feature] for split in splits_in(score.trees))
        read.update(leaf.column for joint in score.joints for leaf in joint.formula.leaves())
        read.update(f.name for f in score.features if not _takes_anything_alike(f))
    return {name: place for place, name in enumerate(model.names) if name in read}


class Party:
    """``places`` has the columns that it uses. ``links`` and ``exclusions`` are those that the claim keeps."""

    def __init__(self, whole: Whole, claim: Property) -> None:
        self.whole, self.model = whole, whole.model
        self.places = _columns_in_use(whole)
        self.takes = lru_cache(_MOST_REMEMBERED)(self._takes)
        self.exclusions = [] if isinstance(claim, Independent) else self.model.exclusions
        self.links: dict[Sequence[str], set[tuple[Value, ...]]] = {}
        for columns, combinations in [] if isinstance(claim, Independent) else whole.links:
            if not (isinstance(claim, Monotone) and claim.column in columns):
                values = {tuple(map(self.read, columns, cells)) for cells in combinations}
                self.links[tuple(columns)] = values

    def feature(self, name: str) -> Feature:
        return self.model.features[self.places[name]]

    def read(self, name: str, cell: Cell) -> Value:
        feature = self.feature(name)
        if cell is None:
            return None
        if not isinstance(feature, Categorical):
            assert isinstance(feature, Numeric)
            return feature.grid.read(_TRUTH.get(cell.lower(), cell))
        return cell if cell in feature.weights else self.whole.read_label(name, cell)

    def is_code(self, name: str, value: Value) -> bool:
        feature = self.feature(name)
        return isinstance(feature, Numeric) and feature.is_code(value)

    def _takes(self, name: str, value: Value) -> bool:
        limits = self.whole.limits.get(name, Interval())
        if isinstance(value, Fraction) and not (self.is_code(name, value) or limits.holds(value)):
            return False
        return self.feature(name).holds(value)

    def test_of(self, name: str, test: Among | Between) -> Test:
        if isinstance(test, Among):
            listed = [self.read(name, cell) for cell in test.cells]
            if not all(self.is_code(name, own) for own in listed if isinstance(own, Fraction)):
                raise UnconvincedError("a condition lists a number that is no special code")
            return Test(name, listed, test.negated, None)
        lower, upper = self.read(name, test.lower), self.read(name, test.upper)
        feature = self.feature(name)
        assert isinstance(feature, Numeric)
        assert not isinstance(lower, str) and not isinstance(upper, str)
        interval = Interval(lower, upper, test.lower_open, test.upper_open)
        if set(feature.codes_in(interval)) != {self.read(name, code) for code in test.codes}:
            raise UnconvincedError("a condition does not name the special codes that it leaves out")
        return Test(name, (), False, interval)

    def passes(self, test: Test, values: Mapping[str, Value]) -> bool:
        value = values[test.column]
        return test.passes(value, is_code=self.is_code(test.column, value))

    def lead(self, winner: str, rival: str) -> tuple[Lead, int]:
        """With the sign that makes it the winner's."""
        own, other = self.model.classes.index(winner), self.model.classes.index(rival)
        return (Lead(self, own, other), 1) if own > other else (Lead(self, other, own), -1)

    def wins_a_tie(self, winner: str, rival: str) -> bool:
        lead, sign = self.lead(winner, rival)
        return (lead.model.tie_winner == POSITIVE) == (sign > 0)


def require_comparable(first: Party, second: Party) -> None:
    """A name must mean one thing in both."""
    if set(first.model.classes) != set(second.model.classes):
        raise UnconvincedError("the two models have different classes")
    for one, other in ((first, second), (second, first)):
        if not one.whole.derived.keys().isdisjoint(other.places):
            raise UnconvincedError("a column is derived in one model, and free in the other")
    sources = [_sources_of_terms(party) for party in (first, second)]
    for name in first.places.keys() & second.places.keys():
        if sources[0].get(name) != sources[1].get(name):
            raise UnconvincedError("the two models do not count a term in the same way")


def _sources_of_terms(party: Party) -> dict[str, object]:
    columns = {} if party.whole.text is None else party.whole.text.columns
    return {
        column.name(term): (name, column.splitting)
        for name, column in columns.items()
        for term in column.every_term()
    }
