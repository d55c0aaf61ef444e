"""Features whose values are numbers: real, binned and piecewise linear. ``curves`` has a fourth kind.

All come down to *pieces*: disjoint intervals, in ascending order, on each of which the term is
monotone, and here even linear. Special codes and the missing value win over the pieces.
"""

import math
import numbers
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import ClassVar, Literal, Protocol, Self

from xlcverify.model.grid import Grid
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import approximate, format_number, parse_number
from xlcverify.support.text import quoted

ZERO = Fraction(0)
MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?"})
_TRUTH_WORDS = {"true": Fraction(1), "false": ZERO}


@dataclass(frozen=True)
class Interval:
    """An end that is None is unbounded."""

    lower: Fraction | None = None
    upper: Fraction | None = None
    lower_open: bool = False
    upper_open: bool = False

    def __contains__(self, value: Fraction) -> bool:
        lower, upper = self.lower, self.upper
        return (lower is None or lower < value or (lower == value and not self.lower_open)) and (
            upper is None or value < upper or (value == upper and not self.upper_open)
        )


class Monotone(Protocol):
    """A part of a term that never falls (``trend`` 1), never rises (-1), or is level (0)."""

    @property
    def interval(self) -> Interval: ...

    @property
    def trend(self) -> int: ...

    def at(self, value: Fraction) -> Fraction: ...


@dataclass(frozen=True)
class Piece:
    """``weight * x + offset`` on an interval, which is closed and bounded unless weight is 0."""

    interval: Interval
    weight: Fraction
    offset: Fraction

    @property
    def trend(self) -> int:
        return (self.weight.numerator > 0) - (self.weight.numerator < 0)

    def at(self, value: Fraction) -> Fraction:
        if not self.weight or not value:
            return self.offset
        return self.weight * value + self.offset if self.offset else self.weight * value


def number_of(cell: object, grid: Grid) -> Fraction | None:
    """A cell as a value of the grid, or None if it is missing.

    Under decimal inputs a float means the decimal that it prints as, so that a frame and the
    CSV file it came from give the same answer.
    """
    if isinstance(cell, str):
        word = cell.strip().lower()
        if word in MISSING_WORDS:
            return None
        value = _TRUTH_WORDS[word] if word in _TRUTH_WORDS else parse_number(cell.strip())
    elif cell is None:
        return None
    elif isinstance(cell, numbers.Rational):
        value = Fraction(int(cell.numerator), int(cell.denominator))
    elif isinstance(cell, numbers.Real) and math.isfinite(cell) and grid.inputs != "decimal":
        value = Fraction(float(cell))
    else:
        return number_of(str(cell), grid)
    value = grid.rounded(value)
    if grid.integer and value.denominator != 1:
        raise InputError(f"{quoted(cell)} is not a whole number; this feature takes only integers")
    return value


_recent_number_of = lru_cache(maxsize=4096, typed=True)(number_of)  # Tables repeat themselves.


@dataclass(frozen=True, eq=False, kw_only=True)
class Numeric:
    """Its values are fractions, and None for an empty cell."""

    kind: ClassVar[str]

    name: str
    grid: Grid = field(default_factory=Grid)
    missing: Fraction | None = None
    special: Mapping[Fraction, Fraction] = field(default_factory=dict)

    @cached_property
    def pieces(self) -> tuple[Monotone, ...]:
        raise NotImplementedError

    def piece_at(self, value: Fraction) -> Monotone:
        raise NotImplementedError

    @property
    def bounds(self) -> Interval:
        return Interval(self.pieces[0].interval.lower, self.pieces[-1].interval.upper)

    def covering(self, value: Fraction) -> Self:
        """This feature, or a copy whose bounds are widened to reach the value."""
        return self

    def term(self, value: str | Fraction | None) -> Fraction:
        if not isinstance(value, Fraction):
            if self.missing is None:
                raise InputError(
                    "the value is missing and the model has no 'missing' weight; fill in a number"
                )
            return self.missing
        if self.special and value in self.special:
            return self.special[value]
        return self._ordinary_term(value)

    def _ordinary_term(self, value: Fraction) -> Fraction:
        return self.piece_at(value).at(value)

    def has_place_for(self, value: Fraction | None) -> bool:
        """Is the number in one of the pieces, as they stand?"""
        return value is not None and any(value in piece.interval for piece in self.pieces)

    def whole_runs(self, interval: Interval) -> list[tuple[Fraction, Fraction]]:
        """The first and last of each run of whole numbers between the codes in a closed interval."""
        lower, upper = interval.lower or ZERO, interval.upper or ZERO
        cuts = [lower - 1, *sorted(code for code in self.special if code in interval), upper + 1]
        return [(before + 1, after - 1) for before, after in pairwise(cuts) if after - before > 1]

    def read(self, cell: object) -> Fraction | None:
        if type(cell) in (int, float) or (type(cell) is str and len(cell) < 40):
            return _recent_number_of(cell, self.grid)
        return number_of(cell, self.grid)

    def write(self, value: str | Fraction | None) -> str | None:
        return self.grid.text(value) if isinstance(value, Fraction) else None

    def _require_on_grid(self, what: str, value: Fraction) -> None:
        if self.grid.rounded(value) != value:
            nearest = format_number(self.grid.rounded(value))
            raise InputError(
                f"{what} {approximate(value, 20)} is not a {self.grid.inputs} value; "
                f'write the nearest one, {nearest}, or set "inputs": "decimal"'
            )
        if not self.grid.holds(value):
            raise InputError(
                f"{what} {approximate(value)} is not a whole number; round it or drop 'integer'"
            )

    def _require_closed_interval(self, lower: Fraction, upper: Fraction) -> None:
        if lower > upper:
            raise InputError(
                f"lower ({approximate(lower, 17)}) is above upper ({approximate(upper, 17)}); swap them"
            )
        for bound in (lower, upper):
            self._require_on_grid("the bound", bound)
            if self.special and bound in self.special:
                raise InputError(
                    f"the special code {approximate(bound)} is exactly on a bound; move the bound past it"
                )

    def _require_ascending_intervals(self, intervals: Sequence[tuple[Fraction, Fraction]]) -> None:
        if not intervals:
            raise InputError("there are no pieces; give at least one")
        for lower, upper in intervals:
            self._require_closed_interval(lower, upper)
        for place, ((_, end), (start, _)) in enumerate(pairwise(intervals), 1):
            if end >= start:
                raise InputError(
                    f"pieces {place} and {place + 1} touch or overlap; list disjoint ones in ascending order"
                )

    def __post_init__(self) -> None:
        for code in self.special:
            self._require_on_grid("the special code", code)


@dataclass(frozen=True, eq=False, kw_only=True)
class Real(Numeric):
    """``weight * x`` on a closed interval."""

    kind = "real"

    weight: Fraction
    lower: Fraction
    upper: Fraction

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_closed_interval(self.lower, self.upper)

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return (Piece(Interval(self.lower, self.upper), self.weight, ZERO),)

    def piece_at(self, value: Fraction) -> Piece:
        return self.pieces[0]

    def covering(self, value: Fraction) -> Self:
        if self.lower <= value <= self.upper or value in self.special:
            return self
        return replace(self, lower=min(self.lower, value), upper=max(self.upper, value))


@dataclass(frozen=True)
class Segment:
    """``weight * x + offset`` on a closed interval."""

    lower: Fraction
    upper: Fraction
    weight: Fraction
    offset: Fraction


@dataclass(frozen=True, eq=False, kw_only=True)
class Piecewise(Numeric):
    """Linear on each of several closed intervals. The gaps between them are outside the domain."""

    kind = "piecewise"

    segments: tuple[Segment, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_ascending_intervals([(s.lower, s.upper) for s in self.segments])

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return tuple(Piece(Interval(s.lower, s.upper), s.weight, s.offset) for s in self.segments)

    def piece_at(self, value: Fraction) -> Piece:
        place = max(0, bisect_right(self.segments, value, key=lambda s: s.lower) - 1)
        if place + 1 < len(self.segments) and value > self.segments[place].upper:
            raise InputError(
                f"{approximate(value, 17)} falls between two pieces; correct it, or extend a piece"
            )
        return self.pieces[place]

    def covering(self, value: Fraction) -> Self:
        first, last = self.segments[0], self.segments[-1]
        if first.lower <= value <= last.upper or value in self.special:
            return self
        if value < first.lower:
            return replace(self, segments=(replace(first, lower=value), *self.segments[1:]))
        return replace(self, segments=(*self.segments[:-1], replace(last, upper=value)))


@lru_cache(maxsize=16)  # The features of a wide model often share their edges.
def _bins(edges: tuple[Fraction, ...], closed: str, grid: Grid) -> tuple[Interval, ...]:
    """The bins, with their ends moved onto the grid, which changes no value's bin.

    Ends stay open under float64, where a raw input is already on the grid. Under float32 a
    raw input just below an edge can round up to it, so only closed ends print truthfully.
    """
    left = closed == "left"
    stay_open = grid.inputs != "float32" and not grid.integer
    uppers: list[Fraction | None] = []
    lowers: list[Fraction | None] = [None]
    for edge in edges:
        inside = outside = edge
        if grid.discrete:
            inside = grid.beside(edge, 1 if left else -1, strictly=False)
            outside = inside if stay_open else grid.beside(edge, -1 if left else 1, strictly=True)
        uppers.append(outside if left else inside)
        lowers.append(inside if left else outside)
    return tuple(
        Interval(lower, upper, stay_open and not left, stay_open and left)
        for lower, upper in zip(lowers, [*uppers, None], strict=True)
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Binned(Numeric):
    """A weight for each bin. The outer bins are unbounded; ``closed`` is the side a bin includes."""

    kind = "binned"

    edges: tuple[Fraction, ...]
    weights: tuple[Fraction, ...]
    closed: Literal["left", "right"] = "left"

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.weights) != len(self.edges) + 1:
            raise InputError(
                f"{len(self.edges)} edges need {len(self.edges) + 1} weights, not {len(self.weights)}"
            )
        if any(left >= right for left, right in pairwise(self.edges)):
            raise InputError("the edges do not ascend; sort them and drop repeats")
        # Both sides of a lone edge have values, unless it is near the largest float32.
        is_lone = len(self.edges) == 1 and not self.special and abs(int(self.edges[0])) < 10**38
        if self.grid.discrete and not is_lone:
            for piece in self.pieces:
                self.point_in(piece.interval)

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        bins = zip(_bins(self.edges, self.closed, self.grid), self.weights, strict=True)
        return tuple(Piece(interval, ZERO, weight) for interval, weight in bins)

    @cached_property
    def _whole_starts(self) -> list[int]:
        """Each later bin's first whole number. Comparing these is ten times as fast as fractions."""
        return [math.ceil(e) if self.closed == "left" else math.floor(e) + 1 for e in self.edges]

    def bin_of(self, value: Fraction) -> int:
        if value.denominator == 1:
            return bisect_right(self._whole_starts, value.numerator)
        return (bisect_right if self.closed == "left" else bisect_left)(self.edges, value)

    def piece_at(self, value: Fraction) -> Piece:
        return self.pieces[self.bin_of(value)]

    def _ordinary_term(self, value: Fraction) -> Fraction:
        return self.weights[self.bin_of(value)]

    def point_in(self, interval: Interval) -> Fraction:
        """A value of the grid inside the bin that is no special code; a whole one if possible."""
        direction = -1 if interval.lower is None and interval.upper is not None else 1
        end = (interval.lower if direction > 0 else interval.upper) or ZERO
        for grid in (replace(self.grid, integer=True), self.grid):
            point = end
            for step in range(len(self.special) + 2):
                if grid.discrete:
                    point = grid.beside(point, direction, strictly=step > 0)
                elif interval.upper is not None:
                    point = (point + interval.upper) / 2
                if point in interval and point not in self.special:
                    return point
        raise InputError(
            f"the bin from {approximate(end, 17)} holds no value that a row can have; drop an edge"
        )


Straight = Real | Piecewise | Binned
"""The kinds that are linear on each piece."""
