"""Finding a feature's pieces and codes by bisection, so that many ranges cost no more than one pass.

An end of an interval becomes a key that sorts as the end lies: an open one just inside its value.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

from xlcverify.model.numeric import Interval, Numeric, Piece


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


def pieces_meeting(feature: Numeric, interval: Interval) -> range:
    """The places of the pieces that share a value with the interval."""
    first = bisect_left(feature.pieces, _start(interval), key=lambda piece: _end(piece.interval))
    past = bisect_right(feature.pieces, _end(interval), key=lambda piece: _start(piece.interval))
    return range(first, past)


def piece_holding(feature: Numeric, value: Fraction) -> Piece | None:
    places = pieces_meeting(feature, Interval(value, value))
    return feature.pieces[places[0]] if places else None


class _Code(NamedTuple):
    value: Fraction
    place: int


_ascending_codes: WeakKeyDictionary[Numeric, list[_Code]] = WeakKeyDictionary()


def codes_in(feature: Numeric, interval: Interval) -> list[Fraction]:
    """The special codes inside the interval, in the model's order."""
    if not feature.special:
        return []
    if (codes := _ascending_codes.get(feature)) is None:
        codes = sorted(_Code(value, place) for place, value in enumerate(feature.special))
        _ascending_codes[feature] = codes
    first = bisect_left(codes, _start(interval), key=lambda code: _Key(code.value))
    past = bisect_right(codes, _end(interval), key=lambda code: _Key(code.value))
    return [code.value for code in sorted(codes[first:past], key=lambda code: code.place)]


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

    def __contains__(self, value: Fraction) -> bool:
        return self.meets(Interval(value, value))
