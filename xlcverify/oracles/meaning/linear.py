"""A term that is linear on each of some closed intervals. A real feature has one, and no offset."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

from xlcverify.oracles.meaning.features import Feature, Stretch
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.numeric import Line, NumericKeys, Straight
from xlcverify.oracles.meaning.values import Value
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import format_number


class Piece(NamedTuple):
    lower: Fraction
    upper: Fraction
    line: Line


class Linear(Straight):
    """The gaps between the pieces are outside the domain. A row can extend the outer two."""

    def __init__(self, keys: NumericKeys, pieces: Sequence[Piece]) -> None:
        super().__init__(keys)
        self.pieces = pieces

    @cached_property
    def intervals(self) -> Sequence[Interval]:
        return [Interval(piece.lower, piece.upper) for piece in self.pieces]

    @property
    def domain_key(self) -> Hashable:
        ends = [
            end.as_integer_ratio() for piece in self.pieces for end in (piece.lower, piece.upper)
        ]
        return Linear, self.grid, *ends

    def line(self, place: int) -> Line:
        return self.pieces[place].line

    def _ordinary_term(self, number: Fraction) -> Fraction:
        last = len(self.pieces) - 1
        place = bisect_left(self.pieces, number, hi=last, key=lambda piece: piece.upper)
        if place > 0 and number < self.pieces[place].lower:
            raise self._outside(format_number(number))
        return self.pieces[place].line.at(number)

    def _landmarks(self, place: int) -> Sequence[Fraction]:
        return self.pieces[place].lower, self.pieces[place].upper

    def bounds(self) -> tuple[Fraction, Fraction]:
        return self.pieces[0].lower, self.pieces[-1].upper

    def covering(self, value: Value) -> Feature:
        super().covering(value)
        if not isinstance(value, Fraction) or self.is_code(value):
            return self
        first, last = self.pieces[0], self.pieces[-1]
        if value < first.lower:
            return Linear(self.keys, [first._replace(lower=value), *self.pieces[1:]])
        if value > last.upper:
            return Linear(self.keys, [*self.pieces[:-1], last._replace(upper=value)])
        return self

    def less(self, rival: Self) -> "Linear":
        pieces = []
        for own, other in zip(self.pieces, rival.pieces, strict=True):
            line = Line(own.line.weight - other.line.weight, own.line.offset - other.line.offset)
            pieces.append(Piece(own.lower, own.upper, line))
        return Linear(self.keys.less(rival.keys), pieces)

    def uniform(self, budget: Budget) -> list[Stretch]:
        """By length, or over the whole numbers. Codes and the missing value have no weight."""
        if self.grid.integer:
            return [run for piece in self.pieces for run in self._whole_runs(piece)]
        by_length = [
            Stretch(line.at(lower), line.at(upper), upper - lower)
            for lower, upper, line in self.pieces
            if lower < upper
        ]
        return by_length or self.counted(((piece.lower, 1) for piece in self.pieces), budget)

    def _whole_runs(self, piece: Piece) -> list[Stretch]:
        """The piece's whole numbers, from one special code to the next."""
        codes = sorted(self.codes_in(Interval(piece.lower, piece.upper)))
        runs = []
        for before, after in pairwise([piece.lower - 1, *codes, piece.upper + 1]):
            first, last = before + 1, after - 1
            if first <= last:
                size = last - first + 1
                runs.append(Stretch(piece.line.at(first), piece.line.at(last), size, whole=True))
        return runs
