"""A column's *raw* values, which each model reads in its own way, parted into *cells*.

A cell is one label, or the missing value, or the numbers between two cuts. The evidence may give
cuts, but the checker adds its own at each end of a piece, a bin, a code, the limits, a test or a link's
value, and at each turn of a curve. So any one value of a cell shows how all of it is treated, and
every term is monotone on it.

Raw numbers are those of the finest `inputs`. A model with coarser ones rounds them, which keeps order.
So the raw numbers that it reads as beyond some end are themselves those beyond an end.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.checker.arithmetic import BELOW_ANY_SPACING, End, Grid
from xlcverify.checker.blocks import UNLISTED_LABEL
from xlcverify.checker.features import CategoricalFeature, Cell, NumericFeature, Value
from xlcverify.checker.findings import UNCONFIRMED, need
from xlcverify.checker.questions import Question
from xlcverify.checker.value_tests import RangeTest, ValueTest
from xlcverify.checker.whole_models import TRUTH_NUMBERS, ScoreTerms, WholeModel, is_numeral

NO_ROUNDING = Grid((), False)
WHOLE_IN_ANY_FLOAT = 2**24

Ends = tuple[End, End]
LeadsByModel = Mapping[WholeModel, Collection[ScoreTerms]]


class RawCell(NamedTuple):
    """Numbers have `ends`, and no `label`. `samples` has each model's reading of one of its values."""

    label: Cell
    ends: Ends | None
    samples: Mapping[WholeModel, Value]


def just_past(upper: End) -> End:
    return End(upper.at, upper.side + 1)


def just_short_of(lower: End) -> End:
    return End(lower.at, lower.side - 1)


def before_rounding(lower: End, rounding: Grid) -> End:
    """Where the numbers start that are rounded to `lower` or beyond: halfway between two floats."""
    for float_format in reversed(rounding.formats):
        floats = Grid((float_format,), False)
        first = floats.first_value(lower, 1, ())
        previous = floats.first_value(just_short_of(first), -1, ())
        halfway = Fraction(first.at + previous.at) / 2
        goes_up = floats.rounded(halfway, may_overflow=True) == first.at
        lower = End(halfway, 0 if goes_up else 1)
    return lower


def after_rounding(end: End, rounding: Grid) -> Fraction:
    """At an open end, that of the numbers next to it. No halfway point is nearer than this nudge."""
    number = Fraction(end.at)
    if end.side and rounding.formats:
        number += end.side * BELOW_ANY_SPACING / number.denominator
    return rounding.rounded(number, may_overflow=True)


def number_between(lower: End, upper: End) -> Fraction:
    """Only exact numbers have open ends, or none."""
    finite = [end for end in (lower, upper) if isinstance(end.at, Fraction)]
    for end in finite:
        if not end.side:
            return Fraction(end.at)
    if len(finite) == 2:
        return Fraction(lower.at + upper.at) / 2
    return Fraction(finite[0].at + finite[0].side) if finite else Fraction(0)


class RawColumn:
    """`cells` are those of the domain, with numbers ascending. A column of labels has no `grid`.

    It `is_disputed` if one model takes a value that is left out for the other's sake.
    """

    def __init__(
        self, question: Question, name: str, cuts: Sequence[End], leads: LeadsByModel
    ) -> None:
        self.question = question
        self.name = name
        self.users = question.users_of(name)
        self.conditions = [own for own in question.conditions if own[1].column == name]
        features = {model: model.domains[name] for model in self.users}
        self.numeric = {m: f for m, f in features.items() if isinstance(f, NumericFeature)}
        self.grid: Grid | None = None
        self.labels: set[str] = set()
        if len(self.numeric) == len(features):
            grids = [feature.grid for feature in self.numeric.values()]
            finest = min((grid.formats for grid in grids), key=len)
            self.grid = Grid(finest, any(grid.integer for grid in grids))
            self.is_disputed = not all(grid.integer == self.grid.integer for grid in grids)
            cells = [*self.number_cells(self.grid, cuts, leads), self.label_cell(None)]
        else:
            self.is_disputed = False
            cells = self.label_cells()
        self.cells = [cell for cell in cells if self.is_in_domain(cell)]

    def rounding_for(self, model: WholeModel, ends: Ends | None = None) -> Grid:
        """What the model does to a raw number, or to one between these ends."""
        assert self.grid is not None
        is_small = ends is not None and max(-ends[0].at, ends[1].at) <= WHOLE_IN_ANY_FLOAT
        if is_small and self.grid.integer:
            return NO_ROUNDING
        return Grid(self.numeric[model].grid.formats[len(self.grid.formats) :], False)

    def linked_values(self, model: WholeModel) -> set[Value]:
        return {
            values[link.names.index(self.name)]
            for owner, link in self.question.links
            if owner is model and self.name in link.names
            for values in link.combinations.values()
        }

    def ranges_told_apart(self, model: WholeModel, leads: Collection[ScoreTerms]) -> Iterator[Ends]:
        feature = self.numeric[model]
        for own in {feature, *(terms.features.get(self.name, feature) for terms in leads)}:
            assert isinstance(own, NumericFeature)
            yield from ((piece.lower, piece.upper) for piece in own.pieces)
        limits = model.stored.model.limits.get(self.name, ())
        for number in (*feature.codes, *limits, *self.linked_values(model)):
            if isinstance(number, Fraction):
                yield End(number), End(number)

        tests: list[ValueTest] = []
        for reader, condition in self.conditions:
            tests += condition.tests if reader is model else []
        for owner, exclusion in self.question.exclusions:
            tests += [exclusion[self.name]] if owner is model and self.name in exclusion else []
        yield from ((test.lower, test.upper) for test in tests if isinstance(test, RangeTest))

    def number_cells(self, grid: Grid, cuts: Sequence[End], leads: LeadsByModel) -> list[RawCell]:
        starts = set(cuts)
        for model in self.users:
            own: set[End] = set()
            for lower, upper in self.ranges_told_apart(model, leads[model]):
                own.update(end for end in (lower, just_past(upper)) if isinstance(end.at, Fraction))
            starts.update(before_rounding(end, self.rounding_for(model)) for end in own)
        least, greatest = End(-grid.largest()), End(grid.largest())
        firsts = {grid.first_value(start, 1, ()) for start in starts}
        lowers = [least, *sorted(first for first in firsts if least < first <= greatest)]
        uppers = [*(grid.first_value(just_short_of(end), -1, ()) for end in lowers[1:]), greatest]

        cells = []
        for ends in zip(lowers, uppers):
            number = End(number_between(*ends))
            samples = {m: after_rounding(number, self.rounding_for(m)) for m in self.users}
            cells.append(RawCell(None, ends, samples))
        return cells

    def label_cell(self, label: Cell) -> RawCell:
        return RawCell(label, None, {m: m.reading_of(self.name, label) for m in self.users})

    def label_cells(self) -> list[RawCell]:
        """A link may have a label that its column does not list. That is then a cell of its own."""
        labels: list[str] = []
        for model in self.users:
            feature = model.domains[self.name]
            if isinstance(feature, CategoricalFeature):
                labels += feature.terms
                labels += sorted(x for x in self.linked_values(model) if isinstance(x, str))
        self.labels.update(labels)
        if self.name == self.question.rising:
            return [self.label_cell(label) for label in self.question.order]
        if self.numeric:
            are_numbers = all(label in TRUTH_NUMBERS or is_numeral(label) for label in labels)
            need(are_numbers, f"{self.name}: it has numbers in only one model", UNCONFIRMED)
        else:
            need(UNLISTED_LABEL not in labels, f"{self.name}: a label is reserved", UNCONFIRMED)
            labels.append(UNLISTED_LABEL)
        return [*map(self.label_cell, dict.fromkeys(labels)), self.label_cell(None)]

    def overflows(self, cell: RawCell) -> bool:
        numbers = ((cell.samples[model], feature) for model, feature in self.numeric.items())
        return any(isinstance(x, Fraction) and abs(x) > f.grid.largest() for x, f in numbers)

    def is_in_domain(self, cell: RawCell) -> bool:
        if not all(own.is_met_by(cell.samples[reader]) for reader, own in self.conditions):
            return False
        taken = [model.takes(self.name, value) for model, value in cell.samples.items()]
        if any(taken) and not all(taken) and not self.overflows(cell):
            self.is_disputed = True
        if self.name == self.question.rising and self.numeric:
            first = self.question.first
            return all(taken) and self.numeric[first].ordinary(cell.samples[first]) is not None
        return all(taken)
