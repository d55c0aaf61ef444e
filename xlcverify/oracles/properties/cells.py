"""The question's domain as cells. The engine says where to cut the numbers, and any cuts cover them all.

A cell is kept unless it is shown to be outside. It must be *uniform*: wholly inside or wholly outside each
piece, code, test and split that it is held against. If it is not, the cuts are too coarse to convince.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

from xlcverify.claims.case_splits import Cut
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.curves.feature import Curved
from xlcverify.oracles.meaning.grids import Grid, grid_of
from xlcverify.oracles.meaning.intervals import Interval, places_meeting
from xlcverify.oracles.meaning.joints import Test
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.values import Value
from xlcverify.oracles.properties.parties import Party, UnconvincedError
from xlcverify.oracles.properties.question import Question

UNLISTED = "\0unlisted"
_BY_FINENESS = ["decimal", "float64", "float32"]
_BELOW_ANY_FLOAT = Fraction(1, 2**1100)

Seen = Value | Interval
"""What a party makes of a cell: one value, or an interval with several."""


def overlap(one: Interval, other: Interval) -> Interval | None:
    """None if they share no rational."""
    lowers = [(own.lower, own.lower_open) for own in (one, other) if own.lower is not None]
    uppers = [(own.upper, not own.upper_open) for own in (one, other) if own.upper is not None]
    if lowers and uppers and max(lowers) >= min(uppers):
        return None
    lower, lower_open = max(lowers) if lowers else (None, False)
    upper, upper_closed = min(uppers) if uppers else (None, True)
    return Interval(lower, upper, lower_open, not upper_closed)


def is_inside(seen: Interval, interval: Interval) -> bool:
    shared = overlap(seen, interval)
    if shared is not None and shared != overlap(seen, Interval()):
        raise UnconvincedError("a cell straddles an edge of the model or of a condition")
    return shared is not None


def _rounded_end(grid: Grid, end: Fraction | None, inward: int) -> Fraction | None:
    """For an open end, the step is too small to pass any point at which the rounding changes."""
    return None if end is None else grid.rounded(end + inward * _BELOW_ANY_FLOAT / end.denominator)


@dataclass(frozen=True, eq=False)
class Cell:
    """A label or None, or numbers of the ``grid``. A part of a cell has that cell's ``place``."""

    column: str
    place: int
    content: str | Interval | None
    grid: Grid | None = None
    _seen: dict[Party, Seen] = field(default_factory=dict)

    def within(self, interval: Interval) -> "Cell | None":
        assert isinstance(self.content, Interval) and self.grid is not None
        shared = overlap(self.content, self.grid.closed(interval))
        return None if shared is None else Cell(self.column, self.place, shared, self.grid)

    def seen_by(self, party: Party) -> Seen:
        if party not in self._seen:
            self._seen[party] = self._read_by(party)
        return self._seen[party]

    def _read_by(self, party: Party) -> Seen:
        numbers, feature = self.content, party.feature(self.column)
        if not isinstance(numbers, Interval):
            return party.read(self.column, numbers)
        assert isinstance(feature, Numeric) and self.grid is not None
        if feature.grid.inputs != self.grid.inputs:
            lower = _rounded_end(feature.grid, numbers.lower, int(numbers.lower_open))
            upper = _rounded_end(feature.grid, numbers.upper, -int(numbers.upper_open))
            numbers = Interval(lower, upper)
        if numbers.lower is not None and numbers.lower == numbers.upper:
            return numbers.lower
        if feature.codes_in(numbers):
            raise UnconvincedError("a cell has a special code among other numbers")
        return numbers

    def passes(self, party: Party, test: Test) -> bool:
        seen = self.seen_by(party)
        if not isinstance(seen, Interval):
            return party.passes(test, {self.column: seen})
        return test.negated if test.interval is None else is_inside(seen, test.interval)


def stretch_holding(feature: Numeric, seen: Interval) -> int | None:
    """The place of its piece, or of a curve's section. None if it is outside them all."""
    stretches = feature.stretches if isinstance(feature, Curved) else feature.intervals
    places = [own for own in places_meeting(stretches, seen) if is_inside(seen, stretches[own])]
    return places[0] if places else None


def _is_taken(party: Party, cell: Cell) -> bool:
    seen, feature = cell.seen_by(party), party.feature(cell.column)
    if not isinstance(seen, Interval):
        return party.takes(cell.column, seen)
    assert isinstance(feature, Numeric)
    is_within_limits = is_inside(seen, party.whole.limits.get(cell.column, Interval()))
    return is_within_limits and stretch_holding(feature, seen) is not None


def _labels_in_links(name: str, users: Sequence[Party]) -> set[str]:
    values = (
        combination[columns.index(name)]
        for party in users
        for columns, combinations in party.links.items()
        if name in columns
        for combination in combinations
    )
    return {value for value in values if isinstance(value, str)}


def _all_cells(name: str, users: Sequence[Party], cuts: Sequence[Cut]) -> Iterator[Cell | None]:
    features = [party.feature(name) for party in users]
    categorical = [feature for feature in features if isinstance(feature, Categorical)]
    if categorical:
        labels = list(dict.fromkeys(label for own in categorical for label in own.weights))
        labels += [label for label in _labels_in_links(name, users) if label not in labels]
        if UNLISTED in labels:
            raise UnconvincedError("a category has the name that stands for the unlisted ones")
        labels += [UNLISTED] if len(categorical) == len(features) else []
        yield from (Cell(name, 0, label) for label in labels)
    else:
        grids = [feature.grid for feature in features if isinstance(feature, Numeric)]
        inputs = min((grid.inputs for grid in grids), key=_BY_FINENESS.index)
        numbers = Cell(name, 0, Interval(), grid_of(inputs, any(grid.integer for grid in grids)))
        for start, stop in pairwise([None, *sorted(cuts), None]):
            above = numbers if start is None else numbers.within(from_cut(start))
            yield above if above is None or stop is None else above.within(up_to_cut(stop))
    yield Cell(name, 0, None)


def from_cut(cut: Cut) -> Interval:
    return Interval(lower=cut.number, lower_open=cut.after)


def up_to_cut(cut: Cut) -> Interval:
    return Interval(upper=cut.number, upper_open=not cut.after)


def _ascending(question: Question, cells: Sequence[Cell]) -> list[Cell]:
    if (order := question.order()) is not None:
        return [cell for label in order for cell in cells if cell.content == label]
    (party,) = question.parties
    numbers = ((cell, cell.seen_by(party)) for cell in cells if cell.content is not None)
    return [
        cell
        for cell, seen in numbers
        if isinstance(seen, Interval) or not party.is_code(cell.column, seen)
    ]


def cells_of(question: Question, name: str, cuts: Sequence[Cut]) -> list[Cell]:
    users = question.users[name]
    kept = [
        cell
        for cell in filter(None, _all_cells(name, users, cuts))
        if all(_is_taken(party, cell) for party in users)
        and all(
            any(cell.passes(users[0], test) for test in tests)
            for tests in question.conditions.get(name, ())
        )
    ]
    if name == question.rising:
        kept = _ascending(question, kept)
    return [replace(cell, place=place) for place, cell in enumerate(kept)]
