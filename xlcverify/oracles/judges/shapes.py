"""Lemmas for the many features of a wide model that have one domain, and differ only in their weights.

A term is linear on each interval of its domain, so on a stretch of one it is nowhere worse than at
the stretch's ends. Z3 proves once, for the domain and a rule, that all allowed values lie in some
such stretches. Each feature's lemma is then that its term at their ends is no worse than its bound,
which is a comparison of stored numbers. A lemma that does not follow in this way is put to Z3 as usual.
"""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.numeric import Straight
from xlcverify.oracles.meaning.values import Cell, Rule, Value
from xlcverify.oracles.solvers.lemmas import outside_stretches
from xlcverify.oracles.solvers.z3_runner import first_satisfiable
from xlcverify.support.budget import Budget

WIDE = 256
"""From this many features or lemmas on, sharing the work pays."""

_MOST_INTERVALS = 64
_MOST_REMEMBERED = 4096


class Mark(NamedTuple):
    """A value in the interval at ``place``, as it is read from its ``cell``."""

    place: int
    value: Fraction
    cell: Cell


class Shape:
    """A domain without codes or a missing value. ``example`` is any feature that has it."""

    def __init__(self, example: Straight) -> None:
        self._example = example
        self.marks = self._marks(list(example.candidates()))
        self._proved: dict[Rule | None, list[Mark] | None] = {}

    def _marks(self, values: Sequence[Value]) -> list[Mark]:
        marks = []
        for value in dict.fromkeys(values):
            assert isinstance(value, Fraction)
            cell = self._example.write(value)
            read = self._example.read(cell)
            assert isinstance(read, Fraction)
            place = self._example.place_of(read)
            assert place is not None
            marks.append(Mark(place, read, cell))
        return marks

    def _prove(self, rule: Rule | None, budget: Budget) -> list[Mark] | None:
        example, marks = self._example, self.marks
        if rule is not None:
            candidates = example.candidates_under(rule, budget)
            marks = self._marks([value for value in candidates if rule.allows(value)])
        ends: dict[int, list[Fraction]] = {}
        for mark in marks:
            ends.setdefault(mark.place, []).append(mark.value)
        query = outside_stretches(example, rule, ends)
        return marks if first_satisfiable(query, 1, budget) is None else None

    def ends_under(self, rule: Rule | None, budget: Budget) -> list[Mark] | None:
        """The ends of stretches that hold every allowed value, if Z3 proves that they do."""
        if rule not in self._proved:
            if len(self._proved) >= _MOST_REMEMBERED:
                self._proved.clear()
            self._proved[rule] = self._prove(rule, budget)
        return self._proved[rule]


_shapes: dict[Hashable, Shape] = {}


def shape_of(feature: Feature) -> Shape | None:
    if not isinstance(feature, Straight) or feature.special or feature.missing is not None:
        return None
    key = feature.domain_key
    if (shape := _shapes.get(key)) is None and len(feature.intervals) <= _MOST_INTERVALS:
        if len(_shapes) >= _MOST_REMEMBERED:
            _shapes.clear()
        shape = _shapes[key] = Shape(feature)
    return shape


def holds_at(feature: Straight, ends: Sequence[Mark], bound: Fraction, *, positive: bool) -> bool:
    """Is the term no worse than the bound at any of these?"""
    for place, value, _ in ends:
        term = feature.line(place).at(value)
        if term is not bound and (term < bound if positive else term > bound):
            return False
    return True
