"""The values of one feature that a rule's conditions admit.

A range admits a special code that lies in it, as a comparison of the cell would, and never the
missing value. On a categorical feature it admits the labels that spell a number in it.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import count
from typing import NamedTuple

from xlcverify.claims.anchors import Among, Between, Condition
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.grids import DOWN, UP
from xlcverify.oracles.meaning.intervals import Interval, places_meeting
from xlcverify.oracles.meaning.links import Linked
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.values import Value
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_number, parse_number

_TRUTHS = {"false": Fraction(0), "true": Fraction(1)}


def overlap(one: Interval, other: Interval) -> Interval:
    """It may be empty."""
    both = one, other
    lower = max((each.lower for each in both if each.lower is not None), default=None)
    upper = min((each.upper for each in both if each.upper is not None), default=None)
    return Interval(
        lower,
        upper,
        lower_open=any(each.lower_open for each in both if each.lower == lower),
        upper_open=any(each.upper_open for each in both if each.upper == upper),
    )


def is_empty(interval: Interval) -> bool:
    if interval.lower is None or interval.upper is None:
        return False
    return not interval.holds((interval.lower + interval.upper) / 2)


def _interval_of(condition: Between) -> Interval:
    return Interval(condition.lower, condition.upper, condition.lower_open, condition.upper_open)


def _number_in(value: Value) -> Fraction | None:
    if not isinstance(value, str):
        return value
    word = value.strip().lower()
    try:
        return _TRUTHS[word] if word in _TRUTHS else parse_number(word)
    except InputError:
        return None


def _passes(condition: Condition, value: Value) -> bool:
    if isinstance(condition, Among):
        return (value in condition.labels) != condition.negated
    assert isinstance(condition, Between)
    number = _number_in(value)
    return number is not None and _interval_of(condition).holds(number)


def _numbers_inside(interval: Interval) -> Iterator[Fraction]:
    """Ever more of them, without end, unless the interval has only one or none."""
    lower, upper = interval.lower, interval.upper
    if lower is not None and upper is not None:
        if lower < upper:
            yield from (lower + (upper - lower) / 2**halvings for halvings in count(1))
        elif interval.holds(lower):
            yield lower
    elif upper is not None:
        yield from (upper - step for step in count(1))
    else:
        yield from ((lower or Fraction(0)) + step for step in count(1))


class Part(NamedTuple):
    """The admitted ordinary numbers in the interval at some ``place`` of a feature. There are some.

    A closed end of ``numbers`` is one of them. On a discrete grid, both ends are closed.
    """

    place: int
    numbers: Interval


class Admitted:
    """Without conditions, that is the feature's whole domain. ``own`` is the row's value."""

    def __init__(self, feature: Feature, own: Value, conditions: Sequence[Condition]) -> None:
        self.feature, self.own, self.conditions = feature, own, conditions
        ranges = (_interval_of(each) for each in conditions if isinstance(each, Between))
        self.range = reduce(overlap, ranges, Interval())

    def _value_tested(self, condition: Condition, value: Value) -> Value:
        if not isinstance(self.feature, Linked):
            return value
        (column,) = (each for each in self.feature.columns if each.name == condition.column)
        return column.read(self.feature.cells_of(value)[column.name])

    def failed_by(self, value: Value) -> Condition | None:
        for condition in self.conditions:
            if not _passes(condition, self._value_tested(condition, value)):
                return condition
        return None

    def admits(self, value: Value) -> bool:
        return self.failed_by(value) is None

    def _unlisted_label(self, feature: Categorical) -> Value:
        """One that is admitted, if any is."""
        if self.own is not None and self.own not in feature.weights:
            return self.own
        if self.range == Interval():
            return feature.unlisted_label
        listed = set(map(_number_in, feature.weights))
        free = (number for number in _numbers_inside(self.range) if number not in listed)
        return next(map(format_number, free), feature.unlisted_label)

    @cached_property
    def singles(self) -> list[Value]:
        """The admitted values that are no ordinary numbers. One label stands for all unlisted ones."""
        feature = self.feature
        values: list[Value] = []
        if isinstance(feature, Categorical):
            values += feature.weights
            values += [] if feature.other is None else [self._unlisted_label(feature)]
        elif isinstance(feature, Numeric):
            values += feature.special
        values += [] if feature.missing is None else [None]
        return list(filter(self.admits, values))

    @cached_property
    def ordinary(self) -> Interval | None:
        """The range, as far as it can have ordinary numbers. None if it cannot."""
        if not isinstance(self.feature, Numeric):
            return None
        if any(isinstance(each, Among) for each in self.conditions):  # It is missing, then.
            return None
        return _without_codes_at_ends(self.feature, self.range)

    @cached_property
    def parts(self) -> list[Part]:
        feature, ordinary = self.feature, self.ordinary
        if ordinary is None:
            return []
        assert isinstance(feature, Numeric)
        parts = []
        for place in places_meeting(feature.intervals, ordinary):
            numbers = _without_codes_at_ends(feature, overlap(feature.intervals[place], ordinary))
            if numbers is not None:
                parts.append(Part(place, numbers))
        return parts

    def number_in(self, part: Part) -> Fraction:
        """The row's own, or else a whole one if that is easy to find."""
        feature, numbers = self.feature, part.numbers
        assert isinstance(feature, Numeric)
        if isinstance(self.own, Fraction) and self.is_in(part, self.own):
            return self.own
        wholes = (Fraction(end // 1 + step) for end in numbers.ends() for step in (0, 1))
        for tried in (wholes, numbers.ends(), _numbers_inside(numbers)):
            if (found := next((x for x in tried if self.is_in(part, x)), None)) is not None:
                return found
        raise RuntimeError("a part of a range has no number")

    def is_in(self, part: Part, number: Fraction) -> bool:
        feature = self.feature
        assert isinstance(feature, Numeric)
        is_ordinary = feature.grid.holds(number) and not feature.is_code(number)
        return is_ordinary and part.numbers.holds(number)

    def cases(self) -> list[Value]:
        """One value of each admitted category, bin and code, and the missing value if it is admitted."""
        return [*map(self.number_in, self.parts), *self.singles]


def _without_codes_at_ends(feature: Numeric, interval: Interval) -> Interval | None:
    """The same ordinary numbers, or None if there are none."""
    grid = feature.grid
    if not grid.discrete:
        interval = Interval(
            interval.lower,
            interval.upper,
            interval.lower_open or feature.is_code(interval.lower),
            interval.upper_open or feature.is_code(interval.upper),
        )
        return None if is_empty(interval) else interval
    closed = grid.closed(interval)
    lower, upper = closed.lower, closed.upper
    while lower is not None and feature.is_code(lower):
        lower = grid.first_from(lower, UP, strictly=True)
    while upper is not None and feature.is_code(upper):
        upper = grid.first_from(upper, DOWN, strictly=True)
    return None if is_empty(Interval(lower, upper)) else Interval(lower, upper)


def admitted_by(
    conditions: Iterable[Condition], features: Sequence[Feature], values: Sequence[Value]
) -> list[Admitted]:
    """For each feature of a row."""
    places = {}
    for place, feature in enumerate(features):
        for column in feature.columns if isinstance(feature, Linked) else [feature]:
            places[column.name] = place
    by_feature: list[list[Condition]] = [[] for _ in features]
    for condition in conditions:
        by_feature[places[condition.column]].append(condition)
    return list(map(Admitted, features, values, by_feature))
