"""Concrete points, scored exactly by the model.

A claim that something *can* happen needs no solver, only a point where it does. For each
feature this tries the values at which a term can be extreme, each written as a cell and read
back, and keeps the one that hurts the prediction most. A witness takes the row's values on the
fixed features and these on the others. That they really are the worst is never assumed: the
range lemmas prove it before any claim of sufficiency leans on it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from weakref import WeakKeyDictionary

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numbers import common_integers
from xlcverify.model.numeric import Binned, Numeric
from xlcverify.model.rows import Row
from xlcverify.model.sets import members, select
from xlcverify.oracles.rules import Rule


@dataclass(frozen=True)
class Extreme:
    cell: str | None
    term: Fraction


_extremes: WeakKeyDictionary[Feature, tuple[Extreme, Extreme]] = WeakKeyDictionary()


def candidates(feature: Feature) -> list[Value]:
    """Ordinary values come first, so that they win ties against missing and special ones."""
    values: list[Value]
    if isinstance(feature, Categorical):
        values = [*feature.weights, *([] if feature.other is None else [feature.unlisted_label])]
    elif isinstance(feature, Binned):
        values = [*(feature.point_in(piece.interval) for piece in feature.pieces), *feature.special]
    else:
        ends = (end for p in feature.pieces for end in (p.interval.lower, p.interval.upper))
        values = [*ends, *feature.special]
    return values if feature.missing is None else [*values, None]


def extremes(feature: Feature) -> tuple[Extreme, Extreme]:
    """The cells that give the lowest and the highest term."""
    if (known := _extremes.get(feature)) is None:
        values = candidates(feature)
        cells = [feature.write(choose(values, key=feature.term)) for choose in (min, max)]
        low, high = (Extreme(cell, feature.term(feature.read(cell))) for cell in cells)
        _extremes[feature] = known = low, high
    return known


def worst_allowed(feature: Feature, rule: Rule, own: Value, *, positive: bool) -> Extreme:
    """The worst of the row's own cell and those that the rule allows among the candidates and its ends."""
    values = candidates(feature)
    if rule.interval is not None and isinstance(feature, Numeric):
        ends = (rule.interval.lower, rule.interval.upper)
        values += [
            end
            for end in ends
            if end is not None
            and feature.grid.holds(end)
            and any(end in p.interval for p in feature.pieces)
        ]
    allowed = [own, *filter(rule.allows, values)]
    cell = feature.write((min if positive else max)(allowed, key=feature.term))
    return Extreme(cell, feature.term(feature.read(cell)))


class Witnesses:
    """One row's terms and worst terms, as integers signed so that more favours the prediction."""

    def __init__(self, row: Row) -> None:
        model = row.model
        self.row = row
        self.features = model.features
        self.everything = (1 << len(self.features)) - 1
        self.score = model.score.at(row.values)
        self.positive = model.is_positive(self.score)
        self.wins_ties = model.is_positive(0) == self.positive
        self.terms = [f.term(value) for f, value in zip(self.features, row.values, strict=True)]
        self.worst = [extremes(feature)[not self.positive] for feature in self.features]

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
