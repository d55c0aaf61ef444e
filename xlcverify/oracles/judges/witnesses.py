"""Concrete points, scored exactly by the model.

A claim that something *can* happen needs no solver, only a point where it does. For each
feature this tries the values at which a term can be extreme, each written as a cell and read
back, and keeps the one that hurts the prediction most. A witness takes the row's values on the
fixed features and these on the others. That they really are the worst is never assumed: the
range lemmas prove it before any claim of sufficiency leans on it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from weakref import WeakKeyDictionary

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numeric import Binned, Numeric, Piece
from xlcverify.model.rows import Row
from xlcverify.oracles.lookup import codes_in, piece_holding, pieces_meeting
from xlcverify.oracles.rules import Rule
from xlcverify.support.bit_sets import members, select
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers
from xlcverify.support.polling import polled


@dataclass(frozen=True)
class Extreme:
    cell: str | None
    term: Fraction


_ENDLESS = Budget()
_extremes: WeakKeyDictionary[Feature, tuple[Extreme, Extreme]] = WeakKeyDictionary()


def _landmarks(feature: Numeric, piece: Piece) -> list[Value]:
    if isinstance(feature, Binned):
        return [feature.point_in(piece.interval)]
    return [piece.interval.lower, piece.interval.upper]


def candidates(feature: Feature) -> Iterator[Value]:
    """Ordinary values come first, so that they win ties against missing and special ones."""
    if isinstance(feature, Categorical):
        yield from feature.weights
        if feature.other is not None:
            yield feature.unlisted_label
    else:
        for piece in feature.pieces:
            yield from _landmarks(feature, piece)
        yield from feature.special
    if feature.missing is not None:
        yield None


def extremes(feature: Feature, budget: Budget = _ENDLESS) -> tuple[Extreme, Extreme]:
    """The cells that give the lowest and the highest term."""
    if (known := _extremes.get(feature)) is None:
        values = list(polled(candidates(feature), budget))
        terms = [feature.term(value) for value in polled(values, budget)]
        cells = [feature.write(values[terms.index(choose(terms))]) for choose in (min, max)]
        low, high = (Extreme(cell, feature.term(feature.read(cell))) for cell in cells)
        _extremes[feature] = known = low, high
    return known


def _worth_trying(feature: Feature, rule: Rule, budget: Budget) -> list[Value]:
    """The candidates that the rule might allow, in their order, and then the rule's own ends."""
    if isinstance(feature, Categorical):
        return list(candidates(feature))
    values: list[Value] = [] if feature.missing is None else [None]
    if (interval := rule.interval) is None:
        return values
    places = polled(pieces_meeting(feature, interval), budget)
    inside = [value for place in places for value in _landmarks(feature, feature.pieces[place])]
    ends = [
        end
        for end in (interval.lower, interval.upper)
        if end is not None and feature.grid.holds(end) and piece_holding(feature, end)
    ]
    return [*inside, *codes_in(feature, interval), *values, *ends]


def worst_allowed(
    feature: Feature, rule: Rule, own: Value, budget: Budget = _ENDLESS, *, positive: bool
) -> Extreme:
    """The worst of the row's own cell and those that the rule allows among the candidates and its ends."""
    allowed = polled([own, *filter(rule.allows, _worth_trying(feature, rule, budget))], budget)
    cell = feature.write((min if positive else max)(allowed, key=feature.term))
    return Extreme(cell, feature.term(feature.read(cell)))


class Witnesses:
    """One row's terms and worst terms, as integers signed so that more favours the prediction."""

    def __init__(self, row: Row, budget: Budget = _ENDLESS) -> None:
        model = row.model
        self.row = row
        self.features = model.features
        self.everything = (1 << len(self.features)) - 1
        ranges = [extremes(feature, budget) for feature in polled(self.features, budget)]
        self.score = model.score.at(row.values)
        self.positive = model.is_positive(self.score)
        self.wins_ties = model.is_positive(0) == self.positive
        self.terms = [f.term(value) for f, value in zip(self.features, row.values, strict=True)]
        self.worst = [low if self.positive else high for low, high in ranges]

        exact = [model.score.bias, *self.terms, *(extreme.term for extreme in self.worst)]
        self._sign = 1 if self.positive else -1
        self.bias, *signed = (self._sign * number for number in common_integers(exact)[0])
        self.own, self.floors = signed[: len(self.features)], signed[len(self.features) :]
        self.swings = [own - floor for own, floor in zip(self.own, self.floors, strict=True)]
        self.all_worst = self.bias + sum(self.floors)

    def flipped(self, score: int) -> bool:
        return self.row.model.is_positive(self._sign * score) != self.positive

    def score_with(self, fixed: int) -> int:
        return self.all_worst + sum(select(self.swings, fixed))

    def flips(self, released: int) -> bool:
        return self.flipped(self.score_with(self.everything ^ released))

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

    def point(self, released: int) -> dict[str, str | None]:
        """The witness as a row of cells."""
        cells = {f.name: f.write(v) for f, v in zip(self.features, self.row.values, strict=True)}
        return cells | self.changes(released)

    def changes(self, released: int) -> dict[str, str | None]:
        return {self.features[i].name: self.worst[i].cell for i in members(released)}

    def point_flips(self, cells: Mapping[str, str | None]) -> bool:
        model = self.row.model
        score = model.score.at([feature.read(cells[feature.name]) for feature in self.features])
        return model.is_positive(score) != self.positive
