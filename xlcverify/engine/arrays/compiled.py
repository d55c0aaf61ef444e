"""A model as arrays. Each feature's domain is cut into *stretches*, on which its term is level or is one line.

If the terms are all level, and are small whole numbers of some unit, floats of that unit are exact, and ties
are settled here. Otherwise ``error`` bounds every sum. Let M be the size of the bias, plus twice each term's
greatest size. A term or a gap takes at most five roundings of numbers no larger than M, and a sum of n of them
at most n more, each off by at most 2**-53 of M. The bound is over twice that, to cover a difference of two sums.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlcverify.claims.case_splits import Cut
from xlcverify.engine.properties.cells import cell_between
from xlcverify.engine.threshold.reduction import term_range
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Model, Value
from xlcverify.model.float_values import first_double, value_of
from xlcverify.model.numeric import ZERO, Numeric, Piece
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import common_integers

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

UNUSUAL = -1
_MOST_STRETCHES = 20_000
_MOST_EXACT = 2**26  # The product of two such numbers is exact too.
_LEAST_SIZE, _MOST_SIZE = Fraction(1, 10**100), 10**100


class UnsuitableError(Exception):
    """The model's numbers are too many, or too far from 1, for arrays."""


class Stretch(NamedTuple):
    """Some values of the feature at ``place``. ``value`` is one of them, and ``term`` is its term."""

    place: int
    value: Value
    term: Fraction
    slope: Fraction = ZERO

    @property
    def intercept(self) -> Fraction:
        return (
            self.term - self.slope * self.value if isinstance(self.value, Fraction) else self.term
        )


@dataclass(frozen=True)
class Points:
    """By row and feature: the stretch, and the number, which is NaN if there is none."""

    stretches: Indices
    numbers: Floats

    def of_rows(self, rows: Indices) -> "Points":
        return Points(self.stretches[rows], self.numbers[rows])


class _Slots(NamedTuple):
    """A number's stretch is the one after the last of the ``cuts`` that it reaches."""

    cuts: Floats
    stretches: Indices
    missing: int


def as_floats(numbers: Iterable[Fraction], scale: int) -> Floats:
    return np.array([float(number * scale) for number in numbers])


def blurred(numbers: Sequence[Fraction], scale: int) -> Flags:
    """Which of them, apart from 0, become the same float as 0 or as another of them does."""
    floats = Counter(as_floats({ZERO, *numbers}, scale).tolist())
    return np.array([bool(number) and floats[float(number * scale)] > 1 for number in numbers])


class Compiled:
    """Arrays by stretch are in units of 1 / ``scale``. Those with two lines have the negative class first."""

    def __init__(self, model: Model) -> None:
        self.model, self.features = model, model.features
        self.stretches: list[Stretch] = []
        self._lookups = [
            self._add_labels(place, feature)
            if isinstance(feature, Categorical)
            else self._add_numbers(place, feature)
            for place, feature in enumerate(model.features)
        ]
        self._set_units()
        scale, stretches = self.scale, self.stretches
        self.bias = float(model.score.bias * scale)
        self.intercepts = as_floats((own.intercept for own in stretches), scale)
        self.slopes = as_floats((own.slope for own in stretches), scale)
        self.is_sloped = np.array([bool(own.slope) for own in stretches])
        exact = [
            [self.exact_gap(own.place, own.term, side) for own in stretches] for side in (0, 1)
        ]
        self.gaps = np.array([as_floats(line, scale) for line in exact])
        self.blurred_gaps = np.array([blurred(line, scale) | self.is_sloped for line in exact])
        ranges = [term_range(feature) for feature in model.features]
        self.worst = np.array([as_floats((own[side] for own in ranges), scale) for side in (1, 0)])

    def _add(self, stretch: Stretch) -> int:
        if len(self.stretches) >= _MOST_STRETCHES:
            raise UnsuitableError
        self.stretches.append(stretch)
        return len(self.stretches) - 1

    def _add_missing(self, place: int) -> int:
        term = self.features[place].missing
        return UNUSUAL if term is None else self._add(Stretch(place, None, term))

    def _add_labels(self, place: int, feature: Categorical) -> Indices:
        listed = [self._add(Stretch(place, *pair)) for pair in feature.weights.items()]
        return np.array([*listed, self._add_missing(place)])

    def _add_between(
        self, place: int, feature: Numeric, start: Cut | None, stop: Cut | None
    ) -> int:
        if (cell := cell_between(feature.grid, start, stop)) is None:
            return UNUSUAL
        value = cell.ends[0]
        try:
            self.model.reading.require_within_limits(feature, value)
            term = feature.term(value)
        except InputError:
            return UNUSUAL
        if feature.covering(value) is not feature:
            return UNUSUAL
        piece = feature.piece_at(value) if cell.is_wide else None
        return self._add(
            Stretch(place, value, term, piece.weight if isinstance(piece, Piece) else ZERO)
        )

    def _add_numbers(self, place: int, feature: Numeric) -> _Slots:
        ends = [end for own in feature.pieces for end in (own.interval.lower, own.interval.upper)]
        ends += [*self.model.reading.limits.get(feature.name, ()), *feature.special]
        cuts = sorted(
            {Cut(end, after) for end in ends if end is not None for after in (False, True)}
        )
        between = [
            self._add_between(place, feature, *pair) for pair in pairwise([None, *cuts, None])
        ]
        doubles = [first_double(cut.number, feature.grid, strictly=cut.after) for cut in cuts]
        return _Slots(np.array(doubles), np.array(between), self._add_missing(place))

    def _sizes(self) -> Iterator[Fraction]:
        """Of each feature: the most that its term, or a part of that, is from 0."""
        for feature in self.features:
            sizes = [*map(abs, term_range(feature))]
            for piece in () if isinstance(feature, Categorical) else feature.pieces:
                if isinstance(piece, Piece) and piece.weight:
                    reach = max(
                        abs(piece.interval.lower or ZERO), abs(piece.interval.upper or ZERO)
                    )
                    if not _LEAST_SIZE < abs(piece.weight) < _MOST_SIZE:
                        raise UnsuitableError
                    sizes.append(abs(piece.weight) * reach + abs(piece.offset))
            yield max(sizes)

    def _set_units(self) -> None:
        bias, band = self.model.score.bias, self.model.rounding_error or ZERO
        size = abs(bias) + 2 * sum(self._sizes()) + band
        if not _LEAST_SIZE < size < _MOST_SIZE:
            raise UnsuitableError
        levels = [bias, *(own.term for own in self.stretches)]
        levels += [end for feature in self.features for end in term_range(feature)]
        _, unit = common_integers(levels)
        is_level = not any(own.slope for own in self.stretches)
        self.is_exact = is_level and size * unit < _MOST_EXACT
        self.scale = unit if self.is_exact else 1
        self.rounding = (len(self.features) + 8) * float(size * self.scale) / 2**51
        self.error = 0.0 if self.is_exact else self.rounding
        self.band = math.nextafter(float(band * self.scale), math.inf) if band else 0.0

    def exact_gap(self, place: int, term: Fraction, positive: int) -> Fraction:
        least, greatest = term_range(self.features[place])
        return term - least if positive else greatest - term

    def exact_value(self, points: Points, row: int, place: int) -> Value:
        feature, stretch = self.features[place], self.stretches[points.stretches.item(row, place)]
        if isinstance(feature, Categorical) or stretch.value is None:
            return stretch.value
        return value_of(points.numbers.item(row, place), feature.grid)

    def points(self, columns: Sequence[Floats], usual: Flags) -> tuple[Points, Flags]:
        """A column of categories has each label's place in its list, or the next for the missing value.

        Returns the points of the rows that are still usual, and which those are.
        """
        stretches = np.empty((len(usual), len(columns)), np.intp, order="F")
        numbers = np.full(stretches.shape, np.nan, order="F")
        for place, (lookup, column) in enumerate(zip(self._lookups, columns, strict=True)):
            if isinstance(lookup, _Slots):
                found = lookup.stretches[np.searchsorted(lookup.cuts, column, "right")]
                stretches[:, place] = np.where(np.isnan(column), lookup.missing, found)
                numbers[:, place] = column
            else:
                stretches[:, place] = lookup[column.astype(np.intp)]
        usual = usual & (stretches != UNUSUAL).all(axis=1)
        kept = (np.ascontiguousarray(own[usual]) for own in (stretches, numbers))
        return Points(*kept), usual
