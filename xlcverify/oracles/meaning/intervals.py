"""Intervals of numbers. They are searched by bisection, so that many cost no more than one pass.

An end of an interval becomes a key that sorts as the end lies: an open one just inside its value.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple


@dataclass(frozen=True)
class Interval:
    """An end that is None is unbounded."""

    lower: Fraction | None = None
    upper: Fraction | None = None
    lower_open: bool = False
    upper_open: bool = False

    def holds(self, value: Fraction) -> bool:
        if self.lower is not None:
            too_low = value <= self.lower if self.lower_open else value < self.lower
            if too_low:
                return False
        if self.upper is None:
            return True
        return value < self.upper if self.upper_open else value <= self.upper

    def ends(self) -> list[Fraction]:
        return [end for end in (self.lower, self.upper) if end is not None]


def just(value: Fraction) -> Interval:
    return Interval(value, value)


class _Key(NamedTuple):
    value: Fraction | float
    side: int = 0


def _start(interval: Interval) -> _Key:
    if interval.lower is None:
        return _Key(-math.inf)
    return _Key(interval.lower, 1 if interval.lower_open else 0)


def _end(interval: Interval) -> _Key:
    if interval.upper is None:
        return _Key(math.inf)
    return _Key(interval.upper, -1 if interval.upper_open else 0)


def places_meeting(ascending: Sequence[Interval], interval: Interval) -> range:
    """Among disjoint intervals, the places of those that share a value with this one."""
    first = bisect_left(ascending, _start(interval), key=_end)
    past = bisect_right(ascending, _end(interval), key=_start)
    return range(first, past)


class Cover:
    """The union of some intervals, which may overlap and come in any order."""

    def __init__(self, intervals: Iterable[Interval]) -> None:
        ordered = sorted(intervals, key=_start)
        self._starts = [_start(interval) for interval in ordered]
        self._farthest_ends = list(accumulate(map(_end, ordered), max))

    def meets(self, interval: Interval) -> bool:
        """Of those that start before it ends, does one end after it starts?"""
        started = bisect_right(self._starts, _end(interval))
        return started > 0 and self._farthest_ends[started - 1] >= _start(interval)

    def holds(self, value: Fraction) -> bool:
        return self.meets(just(value))
