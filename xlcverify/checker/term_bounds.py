"""The greatest that the terms of one variable can add up to in a box.

A bound is an End: a number, with the side -1 if it is only approached. On a cell each line and each
curve is monotone ("raw_cells"), so it is greatest at an end. Like terms are added up first, and may cancel.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from xlcverify.checker.arithmetic import BOTTOM, End, Grid
from xlcverify.checker.boxes import STEPS_FOR_A_CELL, Extent, Portion, QuestionSpace, can_rise
from xlcverify.checker.curves import Curve
from xlcverify.checker.features import Feature, Line, NumericFeature
from xlcverify.checker.raw_cells import Ends, RawCell, RawColumn, after_rounding
from xlcverify.checker.whole_models import WholeModel, piece_holding

LEAST_FLOAT32 = Fraction(1, 2**149)
NO_TERM = End(Fraction(0))

WeightedTerm = tuple[Fraction, WholeModel, Feature]


def sum_of_bounds(bounds: Iterable[End]) -> End:
    """It is reached only if each of them is."""
    listed = list(bounds)
    total = sum((bound.at for bound in listed), Fraction(0))
    return End(total, min((bound.side for bound in listed), default=0))


def top_of_line(slope: Fraction, ends: Ends, rounding: Grid | None = None) -> End:
    if not slope:
        return NO_TERM
    end = ends[1] if slope > 0 else ends[0]
    if rounding is not None and rounding.formats:
        return End(slope * after_rounding(end, rounding))
    return End(slope * Fraction(end.at), -abs(end.side))


def most_moved_by(rounding: Grid, ends: Ends) -> Fraction:
    """Twice what one rounding can move a number between these ends, which covers two in turn."""
    if not rounding.formats:
        return Fraction(0)
    reach = max(abs(Fraction(end.at)) for end in ends)
    return reach / Fraction(2) ** (rounding.formats[-1].bits - 1) + LEAST_FLOAT32


class CellTerm:
    """A constant, a slope for each way of rounding the raw number, and multiples of curves."""

    def __init__(self, column: RawColumn, cell: RawCell, terms: Sequence[WeightedTerm]) -> None:
        self.constant = Fraction(0)
        self.slopes: dict[Grid, Fraction] = defaultdict(Fraction)
        self.curves: dict[object, tuple[Fraction, Curve, Grid]] = {}
        for multiple, model, feature in terms:
            value = cell.samples[model]
            number = feature.ordinary(value) if isinstance(feature, NumericFeature) else None
            if number is None or cell.ends is None:
                self.constant += multiple * feature.term(value)
                continue
            assert isinstance(feature, NumericFeature)
            piece = piece_holding(feature, number)
            assert piece is not None
            rounding = column.rounding_for(model, cell.ends)
            if isinstance(piece.term_at, Curve):
                self.add_curve(multiple, piece.term_at, rounding)
            else:
                assert isinstance(piece.term_at, Line)
                self.constant += multiple * piece.term_at.offset
                self.slopes[rounding] += multiple * piece.term_at.weight

    def add_curve(self, multiple: Fraction, curve: Curve, rounding: Grid) -> None:
        """Halves round to even on both sides of 0, so a curve and its negative are like terms too."""
        numbers = [("", curve.offset), *sorted(curve.weights.items())]
        for sign in (1, -1):
            key = rounding, tuple((text, sign * number) for text, number in numbers if number)
            if key in self.curves:
                known, same_curve, _ = self.curves[key]
                self.curves[key] = known + sign * multiple, same_curve, rounding
                return
        key = rounding, tuple((text, number) for text, number in numbers if number)
        self.curves[key] = multiple, curve, rounding

    def top_of_lines(self, ends: Ends, sign: int) -> End:
        """Lines of differently rounded numbers nearly cancel. The lower of two bounds is taken."""
        slopes = self.slopes.items()
        apart = sum_of_bounds(top_of_line(sign * slope, ends, own) for own, slope in slopes)
        if sum(1 for _, slope in slopes if slope) < 2:
            return apart
        together = top_of_line(sign * sum(self.slopes.values(), Fraction(0)), ends)
        moved = sum(abs(slope) * most_moved_by(own, ends) for own, slope in slopes)
        return min(apart, End(together.at + moved, together.side))

    def top(self, ends: Ends | None, sign: int) -> End:
        """Of the term times the sign."""
        if ends is None:
            return End(sign * self.constant)
        total = sign * self.constant
        for multiple, curve, rounding in self.curves.values():
            if multiple:
                total += max(sign * multiple * curve(after_rounding(e, rounding)) for e in ends)
        lines = self.top_of_lines(ends, sign)
        return End(total + lines.at, lines.side)

    def never_falls(self, ends: Ends | None) -> bool:
        """Between the ends of its cell."""
        if any(slope < 0 for slope in self.slopes.values()):
            return False
        for multiple, curve, rounding in self.curves.values():
            first, last = (curve(after_rounding(end, rounding)) for end in ends or ())
            if multiple * (last - first) < 0:
                return False
        return True


class VariableTerm:
    """The weighted sum of one variable's terms."""

    def __init__(self, space: QuestionSpace, name: str, terms: Sequence[WeightedTerm]) -> None:
        self.space = space
        self.column = space.columns[name]
        self.terms = terms
        self.on_cells: dict[int, CellTerm] = {}
        self.greatest = lru_cache(maxsize=64)(self.greatest_in)

    def on_cell(self, place: int) -> CellTerm:
        if place not in self.on_cells:
            self.space.spend(STEPS_FOR_A_CELL)
            self.on_cells[place] = CellTerm(self.column, self.column.cells[place], self.terms)
        return self.on_cells[place]

    def top(self, portion: Portion, sign: int = 1) -> End:
        term = self.on_cell(portion.place)
        self.space.spend(STEPS_FOR_A_CELL * (1 + 10 * len(term.curves)))
        return term.top(portion.ends, sign)

    def greatest_in(self, extent: Extent) -> End:
        return max(map(self.top, extent.portions))

    def greatest_fall(self, starts: Extent, stops: Extent) -> End:
        """Of the term at a value of `starts`, less that at a higher one of `stops`. There is such a pair."""
        start_at = {portion.place: portion for portion in starts.portions}
        stop_at = {portion.place: portion for portion in stops.portions}
        highest_before = BOTTOM
        falls = []
        for place in sorted(start_at.keys() | stop_at.keys()):
            start, stop = start_at.get(place), stop_at.get(place)
            if stop is not None and highest_before != BOTTOM:
                falls.append(sum_of_bounds([highest_before, self.top(stop, -1)]))
            if start is not None and stop is not None and can_rise(start, stop):
                fall = sum_of_bounds([self.top(start), self.top(stop, -1)])
                never_falls = self.on_cell(place).never_falls(self.column.cells[place].ends)
                falls.append(min(fall, NO_TERM) if never_falls else fall)
            if start is not None:
                highest_before = max(highest_before, self.top(start))
        return max(falls)
