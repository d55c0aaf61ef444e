"""Concrete points, scored exactly.

A claim that something *can* happen needs no solver, only a point where it does. For each
feature this tries the values at which a term can be extreme, each written as a cell and read
back, and keeps the one that hurts the prediction most. A witness takes the row's values on the
fixed features and these on the others. That they really are the worst is never assumed: the
range lemmas prove it before any claim of sufficiency leans on it.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from xlcverify.claims.statements import Kind
from xlcverify.oracles.judges import shapes
from xlcverify.oracles.meaning.classifier import POSITIVE, Model
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.numeric import Straight
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.meaning.values import Cell, Rule, Value
from xlcverify.support.bit_sets import members, select
from xlcverify.support.budget import Budget
from xlcverify.support.memos import memo_of
from xlcverify.support.numbers import common_integers
from xlcverify.support.polling import polled


class Extreme(NamedTuple):
    cell: Cell
    term: Fraction


class _Range(NamedTuple):
    lowest: Extreme
    highest: Extreme


_ENDLESS = Budget()
_ranges: WeakKeyDictionary[Feature, _Range] = WeakKeyDictionary()
_worst_cases: WeakKeyDictionary[Model, dict[bool, list[Extreme]]] = WeakKeyDictionary()


def _as_printed(feature: Feature, value: Value) -> Extreme:
    cell = feature.write(value)
    return Extreme(cell, feature.term(feature.read(cell)))


def _range_of(feature: Feature, budget: Budget) -> _Range:
    if (known := _ranges.get(feature)) is None:
        values = list(polled(feature.candidates(), budget))
        terms = [feature.term(value) for value in polled(values, budget)]
        lowest = _as_printed(feature, values[terms.index(min(terms))])
        highest = _as_printed(feature, values[terms.index(max(terms))])
        known = _ranges[feature] = _Range(lowest, highest)
    return known


def _range_in_wide_model(feature: Feature, budget: Budget) -> _Range:
    """Features with one domain share its candidates, and the cells that are read as them."""
    if (known := _ranges.get(feature)) is not None:
        return known
    if (shape := shapes.shape_of(feature)) is None:
        return _range_of(feature, budget)
    assert isinstance(feature, Straight)
    first, *others = (Extreme(cell, feature.line(place).at(x)) for place, x, cell in shape.marks)
    lowest = highest = first
    for extreme in others:
        if extreme.term < lowest.term:
            lowest = extreme
        elif extreme.term > highest.term:
            highest = extreme
    known = _ranges[feature] = _Range(lowest, highest)
    return known


def _worst_of(model: Model, budget: Budget, *, positive: bool) -> list[Extreme]:
    """Each feature's worst case for the positive, or the negative, class."""
    known = memo_of(_worst_cases, model)
    if positive not in known:
        range_of = _range_in_wide_model if len(model.features) >= shapes.WIDE else _range_of
        ranges = [range_of(feature, budget) for feature in polled(model.features, budget)]
        known[positive] = [found.lowest if positive else found.highest for found in ranges]
    return list(known[positive])


def worst_allowed(
    feature: Feature, rule: Rule, own: Value, budget: Budget = _ENDLESS, *, positive: bool
) -> Extreme:
    """The worst of the row's own value and the candidates that the rule allows."""
    allowed = [own, *filter(rule.allows, feature.candidates_under(rule, budget))]
    worst_of = min if positive else max
    return _as_printed(feature, worst_of(polled(allowed, budget), key=feature.term))


class Witnesses:
    """One row of a binary additive model.

    ``score``, ``terms`` and ``worst`` are as the model has them. ``bias``, ``own`` (the terms) and
    ``floors`` (the worst terms) are integers, scaled alike and signed so that more favours the
    prediction. A feature's *swing* is what releasing it can take from that sum.
    """

    def __init__(self, row: Row, budget: Budget = _ENDLESS) -> None:
        self.row, self.features, self.terms = row, row.model.features, row.terms
        (self.score,) = row.scores
        self.positive = row.winner == POSITIVE
        self.wins_ties = row.winner == row.model.tie_winner
        self.everything = (1 << len(self.features)) - 1

        self.worst = _worst_of(row.model, budget, positive=self.positive)
        self.bias, self.own, self.floors = self.scaled(self.terms)
        self.swings = [own - floor for own, floor in zip(self.own, self.floors, strict=True)]
        self.all_worst = self.bias + sum(self.floors)
        self.lead = self.bias + sum(self.own)

    def scaled(self, terms: list[Fraction]) -> tuple[int, list[int], list[int]]:
        """The bias, these terms and the worst terms, as integers that favour the prediction."""
        exact = [self.row.model.scores[0].bias, *terms, *(extreme.term for extreme in self.worst)]
        integers, _ = common_integers(exact)
        bias, *signed = integers if self.positive else [-number for number in integers]
        return bias, signed[: len(terms)], signed[len(terms) :]

    def keeps(self, score: Fraction) -> bool:
        """Does this score of the model give the row's class?"""
        return self.row.model.side_of(score) == self.row.winner

    def flipped(self, lead: int) -> bool:
        """Does this sum of the signed integers give the other class?"""
        return lead < 0 if self.wins_ties else lead <= 0

    def threshold(self, kind: Kind) -> int:
        """The least sum of swings of a set that is sufficient, or whose release can flip. Z3 proves that it is."""
        least_kept = 0 if self.wins_ties else 1
        if kind == "axp":
            return least_kept - self.all_worst
        return self.all_worst + sum(self.swings) - least_kept + 1

    def score_with(self, fixed: int) -> int:
        return self.all_worst + sum(select(self.swings, fixed))

    def flips(self, released: int) -> bool:
        return self.flipped(self.lead - sum(select(self.swings, released)))

    def without_witness(self, fixed: int) -> int | None:
        """A member of the set whose release, with the rest still fixed, has no witness."""
        if not fixed:
            return None
        swings = list(select(self.swings, fixed))
        # The witnesses differ in one term each, so if the highest-scoring one flips, all do.
        if self.flipped(self.all_worst + sum(swings) - min(swings)):
            return None
        return members(fixed)[swings.index(min(swings))]

    @cached_property
    def heaviest_first(self) -> list[int]:
        return sorted(range(len(self.swings)), key=self.swings.__getitem__, reverse=True)

    def point(self, released: int) -> Cells:
        """The witness as a row of cells."""
        return self.row.cells() | self.changes(released)

    def changes(self, released: int) -> Cells:
        return {self.features[i].name: self.worst[i].cell for i in members(released)}

    def point_flips(self, cells: Mapping[str, Cell]) -> bool:
        return self.row.label_with(cells) != self.row.label
