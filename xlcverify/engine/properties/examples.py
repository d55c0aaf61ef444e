"""Making a counterexample one that a person can use: clear of rounding, with ordinary and round values."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from xlcverify.claims.case_splits import Cut, Variable
from xlcverify.engine.properties.boxes import Box, Cells, Point, box_at
from xlcverify.engine.properties.cells import Cell, Column, cell_between
from xlcverify.engine.properties.groups import Vector
from xlcverify.engine.properties.search import search
from xlcverify.engine.properties.space import Space
from xlcverify.engine.properties.systems import System
from xlcverify.engine.properties.walking import Walker
from xlcverify.model.numeric import Numeric
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import approximate
from xlcverify.support.polling import polled

Found = tuple[System, Point]

_MOST_DIVISIONS = 150
_MOST_TRIES = 8
_MOST_FIGURES = 17
_MOST_COMPARED = 2000


def is_clear(system: System, sums: Vector) -> bool:
    """Whether the float models, too, meet the inequalities."""
    return system.is_met_by(sums) and all(
        total > band or not band for total, band in zip(sums, system.bands, strict=True)
    )


def _is_ordinary(space: Space, column: Column, cell: Cell) -> bool:
    if cell.low is None or cell.low == column.unlisted:
        return False
    return not any(
        side.seen(column.name, cell.low) in feature.special
        for side in space.sides
        if isinstance(feature := side.features.get(column.name), Numeric)
    )


def _up_to(most: int, column: Column, cells: Cells) -> Iterator[Cell | None]:
    assert column.grid is not None
    stop = Cut(Fraction(most), after=True)
    for cell in cells:
        yield cell_between(column.grid, cell.start, min(stop, cell.stop or stop), cell.place)


def ordinary_box(space: Space, most: Mapping[str, int]) -> Box:
    """Without missing values, codes, unlisted categories and counts past ``most``, if anything else is left."""
    box = {}
    for variable, cells in space.whole.items():
        column = space.columns[variable.column]
        kept = tuple(cell for cell in cells if _is_ordinary(space, column, cell))
        if column.name in most:
            kept = tuple(filter(None, _up_to(most[column.name], column, kept)))
        box[variable] = kept or cells
    return box


def _is_within(point: Point, box: Box) -> bool:
    return all(
        any(
            cell.place == own.place and (not cell.is_wide or own.ends[0] <= cell.ends[1])
            for cell in box[variable]
        )
        for variable, own in point.items()
    )


def improved(found: Found, systems: Sequence[System], ordinary: Box, budget: Budget) -> Found:
    """The best that a short search finds: clear and ordinary, or else clear, or else ordinary."""
    own, point = found
    has_band = any(own.bands)
    for needs_room, box in ((True, ordinary), (True, own.space.whole), (False, ordinary)):
        if (is_clear(own, own.at(point)) or not needs_room) and _is_within(point, box):
            break
        if needs_room or has_band:
            for system in dict.fromkeys([own, *systems[:2]]):
                demanding = system.demanding(2 * needs_room * band for band in system.bands)
                if better := search(demanding, box, budget, _MOST_DIVISIONS).point:
                    return system, better
    return found


def nearest_row(point: Point, rows: Sequence[Point]) -> int | None:
    """The place of the one that is in the most of the point's cells."""

    def distance(place: int) -> int:
        return sum(cell.place != point[variable].place for variable, cell in rows[place].items())

    return min(range(min(len(rows), _MOST_COMPARED)), key=distance, default=None)


def _rounder(column: Column, own: Cell) -> Iterator[Cell | None]:
    if not isinstance(own.low, Fraction) or column.grid is None:
        return
    if (own.start is None) != (
        own.stop is None
    ):  # Trees have seen nothing far beyond their last edge.
        low, high = column.cells[own.place].ends
        if (end := high if own.start is None else low).denominator == 1:
            yield column.holding(end)
    for figures in range(1, _MOST_FIGURES):
        shorter = column.grid.rounded(Fraction(approximate(own.low, figures)))
        if shorter == own.low:
            return
        yield column.holding(shorter)


def _is_long(cell: Cell) -> bool:
    return isinstance(cell.low, Fraction) and cell.low.denominator > 1


def with_one_long_number(found: Found, budget: Budget) -> Point:
    """Near a tie no number can be rounded alone. So all but one are, and that one is found again."""
    system, point = found
    space, was_clear = system.space, is_clear(system, system.at(point))
    long = [variable for variable, cell in point.items() if _is_long(cell)]
    rounded = dict(point)
    for variable in long:
        column, own = space.columns[variable.column], point[variable]
        low, high = column.cells[own.place].ends
        whole = column.holding(Fraction(round(own.ends[0]))) if high - low >= 1 else None
        rounded[variable] = next(filter(None, [whole, *_rounder(column, own)]), own)
    for variable in long[:_MOST_TRIES] if len(long) > 1 else ():
        box = box_at(rounded) | {variable: space.whole[variable]}
        better = search(system, box, budget, _MOST_TRIES, walks=False).point
        if better is not None and is_clear(system, system.at(better)) >= was_clear:
            return better
    return point


def simplified(found: Found, model_row: Mapping[Variable, Cell], budget: Budget) -> Point:
    """Each value moves to the ``model_row``'s, or else to a rounder number, where that loses nothing."""
    system, start = found
    walker, space = Walker(system, start), system.space
    was_clear = is_clear(system, walker.sums)

    def accepts(sums: Vector) -> bool:
        return is_clear(system, sums) if was_clear else system.is_met_by(sums)

    for variable in polled(sorted(start, key=lambda own: own.point), budget, 16):
        own = walker.point[variable]
        wanted = (
            walker.point[Variable(variable.column)] if variable.point else model_row.get(variable)
        )
        if wanted is not None and wanted.low == own.low:
            continue
        options = filter(None, [wanted, *_rounder(space.columns[variable.column], own)])
        any(walker.move({variable: cell}, accepts) for cell in options)
    return walker.point
