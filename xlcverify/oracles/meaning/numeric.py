"""What all features of numbers share: a grid, special codes, and a domain made of intervals."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Self

from xlcverify.oracles.meaning.features import Feature, difference
from xlcverify.oracles.meaning.grids import Grid
from xlcverify.oracles.meaning.intervals import Interval, just, places_meeting
from xlcverify.oracles.meaning.values import Cell, Rule, Value
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import format_number
from xlcverify.support.polling import polled


class Line(NamedTuple):
    """The term ``weight * x + offset``."""

    weight: Fraction
    offset: Fraction

    def at(self, number: Fraction) -> Fraction:
        if not self.weight or not number:
            return self.offset
        product = self.weight * number
        return product + self.offset if self.offset else product


class NumericKeys(NamedTuple):
    """The keys that every numeric kind has in a model file."""

    name: str
    grid: Grid
    missing: Fraction | None
    special: Mapping[Fraction, Fraction]

    def less(self, rival: Self) -> "NumericKeys":
        special = {code: self.special[code] - rival.special[code] for code in self.special}
        return NumericKeys(self.name, self.grid, difference(self.missing, rival.missing), special)


class _Code(NamedTuple):
    value: Fraction
    place: int


class Numeric(Feature):
    """Its *ordinary* values are those of the grid that lie in an interval and are no special code."""

    def __init__(self, keys: NumericKeys) -> None:
        super().__init__(keys.name, keys.missing)
        self.keys, self.grid, self.special = keys, keys.grid, keys.special

    @property
    @abstractmethod
    def intervals(self) -> Sequence[Interval]:
        """They are disjoint, and ascend. The term is monotone on each."""

    @abstractmethod
    def _ordinary_term(self, number: Fraction) -> Fraction: ...

    @abstractmethod
    def _landmarks(self, place: int) -> Sequence[Fraction]:
        """The candidates in one of the intervals."""

    def is_code(self, value: Value) -> bool:
        return bool(self.special) and value in self.special  # Hashing a fraction is slow.

    def term(self, value: Value) -> Fraction:
        if value is None:
            return self._missing_term()
        if isinstance(value, str):
            raise self._outside(value)
        if self.is_code(value):
            return self.special[value]
        return self._ordinary_term(value)

    def covering(self, value: Value) -> Feature:
        if isinstance(value, Fraction) and not self.grid.holds(value):
            raise self._outside(format_number(value))
        return self

    def read(self, cell: Cell) -> Value:
        if cell is None:
            return None
        number = self.grid.read(cell)
        if not self.grid.holds(number):
            raise self._outside(cell)
        return number

    def write(self, value: Value) -> Cell:
        assert not isinstance(value, str)
        return None if value is None else self.grid.write(value)

    def candidates(self) -> Iterator[Value]:
        for place in range(len(self.intervals)):
            yield from self._landmarks(place)
        yield from self.special
        if self.missing is not None:
            yield None

    def candidates_under(self, rule: Rule, budget: Budget) -> list[Value]:
        """The candidates that the rule might allow, in their order, and then the rule's own ends."""
        missing: list[Value] = [] if self.missing is None else [None]
        if rule.interval is None:
            return missing
        places = polled(places_meeting(self.intervals, rule.interval), budget)
        landmarks = [number for place in places for number in self._landmarks(place)]
        ends = [end for end in rule.interval.ends() if self.has_place_for(end)]
        return [*landmarks, *self.codes_in(rule.interval), *missing, *ends]

    def place_of(self, number: Fraction) -> int | None:
        """That of the interval which holds the number."""
        places = places_meeting(self.intervals, just(number))
        return places[0] if places else None

    def has_place_for(self, number: Fraction) -> bool:
        """Is it on the grid, and in one of the intervals?"""
        return self.grid.holds(number) and self.place_of(number) is not None

    @cached_property
    def _ascending_codes(self) -> list[_Code]:
        return sorted(_Code(code, place) for place, code in enumerate(self.special))

    @cached_property
    def _code_intervals(self) -> list[Interval]:
        return [just(code.value) for code in self._ascending_codes]

    def codes_in(self, interval: Interval) -> list[Fraction]:
        """The special codes inside the interval, in the model's order."""
        if not self.special:
            return []
        places = places_meeting(self._code_intervals, interval)
        inside = self._ascending_codes[places.start : places.stop]
        return [code.value for code in sorted(inside, key=lambda code: code.place)]


class Straight(Numeric):
    """A feature whose term is linear on each interval."""

    is_flat = False
    """Whether every line of this kind of feature has the weight 0."""

    @property
    @abstractmethod
    def domain_key(self) -> Hashable:
        """Features with equal keys are of one kind, and have the same grid and intervals."""

    @abstractmethod
    def line(self, place: int) -> Line:
        """The term on one of the intervals."""
