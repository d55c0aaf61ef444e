"""A free feature's term as even spreads, from which a precision is counted or enclosed.

This defines the uniform distribution.

A curve is not even, so it is replaced by chords. Where its slope is between m and M over a length h, it
is within (M - m) h / 4 of its chord, by the mean value theorem from each end. Where it has no such slope,
an enclosure of its values may be narrow enough. Any other interval is halved, or left out once it is
too short to matter.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from xlcverify.checker.arithmetic import End
from xlcverify.checker.curves import USUAL, Curve, rounded_term
from xlcverify.checker.effort import need_within_limit
from xlcverify.checker.enclosures import hull
from xlcverify.checker.features import (
    BinnedFeature,
    Feature,
    NumericFeature,
    Piece,
    present,
)

MOST_CHORD_STEPS = 2**15  # For one feature on one grid.
NEGLIGIBLE_LENGTH = Fraction(1, 2**44)  # Of the feature's whole length.
TWO_TERM_ROUNDINGS = Fraction(2, 10**20)


class Spread(NamedTuple):
    """Terms that lie evenly from `start` to `stop`, which may be equal, with a relative probability.

    A `whole` spread is as many evenly spaced values as its mass.
    """

    start: Fraction
    stop: Fraction
    mass: Fraction | int
    whole: bool = False


class Outline(NamedTuple):
    """The term is within `stray` of the spreads. Mass that was left out still counts in the total."""

    spreads: list[Spread]
    total: Fraction | int
    stray: Fraction = Fraction(0)


def exact_outline(spreads: list[Spread]) -> Outline:
    return Outline(spreads, sum(spread.mass for spread in spreads))


def has_intervals(feature: Feature) -> bool:
    return isinstance(feature, NumericFeature) and not isinstance(feature, BinnedFeature)


def uniform_cases(feature: Feature) -> Outline:
    """Categories, bins, codes and the missing value count alike."""
    if isinstance(feature, BinnedFeature):
        terms = [*feature.codes.values(), *present(feature.missing)]
        terms += [piece.term_at(piece.lower.at) for piece in feature.pieces]
    else:
        terms = feature.extreme_terms()  # A categorical feature gives every one.
    return exact_outline([Spread(term, term, 1) for term in terms])


def ends_of_piece(piece: Piece) -> tuple[Fraction, Fraction]:
    return Fraction(piece.lower.at), Fraction(piece.upper.at)


def runs_of_whole_numbers(feature: NumericFeature) -> Iterator[Piece]:
    """Each number that is no code is in exactly one, although two pieces of a curve can share it."""
    codes = sorted(feature.codes)
    first = ends_of_piece(feature.pieces[0])[0]
    for piece in feature.pieces:
        lower, upper = ends_of_piece(piece)
        first = max(first, lower)
        for barrier in [*(code for code in codes if first <= code <= upper), upper + 1]:
            if first < barrier:
                yield Piece(End(first), End(barrier - 1), piece.term_at)
            first = barrier + 1
        first = upper + 1


class Intervals:
    """A feature that is uniform by length, or over its whole numbers, or over its few single values.

    Beside those, its codes and the missing value have probability 0.
    """

    def __init__(self, feature: NumericFeature) -> None:
        with_length = [piece for piece in feature.pieces if piece.lower.at < piece.upper.at]
        self.whole = feature.grid.integer or not with_length
        self.pieces = list(runs_of_whole_numbers(feature)) if feature.grid.integer else with_length
        if not self.pieces:
            singles = {piece.lower.at: piece for piece in feature.pieces}
            self.pieces = [piece for at, piece in singles.items() if at not in feature.codes]
        self.total = sum(map(self.mass_of, self.pieces))
        self.is_curved = any(
            isinstance(piece.term_at, Curve) and piece.lower.at < piece.upper.at
            for piece in self.pieces
        )

    def mass_of(self, piece: Piece) -> Fraction:
        lower, upper = ends_of_piece(piece)
        return upper - lower + self.whole

    def chord_of(self, piece: Piece) -> Spread:
        start, stop = map(piece.term_at, ends_of_piece(piece))
        return Spread(start, stop, self.mass_of(piece), self.whole)

    def straight(self) -> Outline:
        """Exact, unless the feature is curved."""
        return exact_outline(list(map(self.chord_of, self.pieces)))

    def value_by_value(self) -> list[Spread]:
        """For a feature that is whole."""
        spreads = []
        for piece in self.pieces:
            lower, upper = ends_of_piece(piece)
            for step in range(int(upper - lower) + 1):
                term = piece.term_at(lower + step)
                spreads.append(Spread(term, term, 1))
        return spreads

    def stray_from_chord(self, piece: Piece, allowed: Fraction) -> Fraction | None:
        """None unless it is shown to be within what is allowed."""
        lower, upper = ends_of_piece(piece)
        curve = piece.term_at
        if lower == upper or not isinstance(curve, Curve):
            return Fraction(0)
        x = hull(USUAL.constant(lower), USUAL.constant(upper))
        with suppress(ArithmeticError):
            slope = curve.series(x, 2)[1]
            if all(not end or abs(end.adjusted()) < 1000 for end in slope):  # Or it is too long.
                stray = (Fraction(slope.above) - Fraction(slope.below)) * (upper - lower) / 4
                if any(slope):
                    stray += TWO_TERM_ROUNDINGS
                if stray <= allowed:
                    return stray
        with suppress(ArithmeticError):
            least, most = (Fraction(rounded_term(end)) for end in curve.series(x, 1)[0])
            if most - least <= allowed:  # The term and its chord both stay between these.
                return most - least
        return None

    def halved(self, piece: Piece) -> list[Piece]:
        middle = sum(ends_of_piece(piece), Fraction(0)) / 2
        if not self.whole:
            return [piece._replace(upper=End(middle)), piece._replace(lower=End(middle))]
        last = Fraction(middle // 1)
        return [piece._replace(upper=End(last)), piece._replace(lower=End(last + 1))]

    def chords(self, allowed: Fraction) -> Outline:
        spreads = []
        most_stray = Fraction(0)
        waiting = list(self.pieces)
        steps = 0
        while waiting:
            steps += 1
            need_within_limit(steps, MOST_CHORD_STEPS, "precision: a curve needs too many chords")
            piece = waiting.pop()
            stray = self.stray_from_chord(piece, allowed)
            if stray is not None:
                spreads.append(self.chord_of(piece))
                most_stray = max(most_stray, stray)
            elif self.mass_of(piece) > self.total * NEGLIGIBLE_LENGTH:
                waiting += self.halved(piece)
        return Outline(spreads, self.total, most_stray)
