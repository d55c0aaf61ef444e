"""The domain of a question, in words."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise

from xlcverify.claims.properties import (
    Among,
    Between,
    Condition,
    Independent,
    Monotone,
    conditions_of,
)
from xlcverify.claims.property_text import condition_text
from xlcverify.engine.properties.cells import Cell, Column
from xlcverify.engine.properties.space import Space
from xlcverify.model.categorical import Categorical
from xlcverify.model.numeric import Numeric
from xlcverify.model.rows import bounds_text
from xlcverify.model.text.words import most_times, terms_by_name, text_columns
from xlcverify.results.base import shortened
from xlcverify.support.text import literal

_MOST_NAMED = 40


def _end_text(column: Column, cell: Cell, *, is_lower: bool) -> tuple[str | None, bool]:
    """As the model or the user wrote it, where that is shorter."""
    cut, value = (cell.start, cell.low) if is_lower else (cell.stop, cell.high)
    assert column.grid is not None
    if cut is None:
        return None, False
    is_open = cut.after == is_lower
    if not column.grid.discrete:
        return column.grid.text(cut.number), is_open
    closed = str(column.write(value))
    may_stay_open = is_open and column.grid.holds(cut.number) and not column.grid.integer
    if may_stay_open and len(own := column.grid.text(cut.number)) < len(closed):
        return own, True
    return closed, False


def condition_for(column: Column, first: Cell, last: Cell) -> Condition:
    """From one cell to another, where they are numbers, or else just the one."""
    if not isinstance(first.low, Fraction):
        return Condition(column.name, (Among((first.low,)),))
    lower, lower_open = _end_text(column, first, is_lower=True)
    upper, upper_open = _end_text(column, last, is_lower=False)
    return Condition(column.name, (Between(lower, upper, lower_open, upper_open),))


def _is_a_gap(column: Column, cell: Cell, following: Cell) -> bool:
    grid = column.grid
    if grid is None or not grid.discrete:
        return cell.stop != following.start
    return grid.beside(cell.ends[1], 1, strictly=True) != following.low


def _disputed_values(column: Column) -> Iterator[str]:
    """The listed categories and the runs of numbers."""
    numbers = [cell for cell in column.disputed if isinstance(cell.low, Fraction)]
    first = None
    for cell, following in pairwise([*numbers, None]):
        assert cell is not None
        first = first or cell
        if following is None or _is_a_gap(column, cell, following):
            yield condition_text(condition_for(column, first, cell))
            first = None
    for cell in column.disputed:
        if cell.low in column.listed:
            yield condition_text(condition_for(column, cell, cell))


def _names(names: Iterable[str]) -> str:
    return shortened([literal(name) for name in names], ", ", _MOST_NAMED)


def _has_fractions_in_one(space: Space, name: str) -> bool:
    features = (side.features.get(name) for side in space.sides)
    return len({own.grid.integer for own in features if isinstance(own, Numeric)}) > 1


def _left_out(space: Space) -> Iterator[str]:
    columns = space.columns.values()
    values = [text for column in columns for text in _disputed_values(column)]
    if values:
        yield shortened(values, "; ", _MOST_NAMED)
    disputed = {own.name: {cell.low for cell in own.disputed} for own in columns}
    kinds = {
        "fractions of": [name for name in disputed if _has_fractions_in_one(space, name)],
        "missing values of": [name for name, own in disputed.items() if None in own],
        "unlisted categories of": [
            own.name for own in columns if own.unlisted and own.unlisted in disputed[own.name]
        ],
        "numbers that are no category of": [
            own.name for own in columns if own.grid is None and own.unlisted is None
        ],
    }
    yield from (f"{words} {_names(names)}" for words, names in kinds.items() if names)


def _comparison(space: Space) -> Iterator[str]:
    yield "every row that both models take, with columns matched by name"
    first, second = (side.features for side in space.sides)
    for word, own, other in (("this", first, second), ("the other", second, first)):
        if alone := [name for name in own if name not in other]:
            yield f"only {word} model uses {_names(alone)}"
    yield from (f"left out, as only one model takes them: {text}" for text in _left_out(space))


def _constraints(space: Space) -> Iterator[str]:
    claim, side = space.claim, space.sides[0]
    if isinstance(claim, Independent) and side.model.is_constrained:
        yield "links and exclusions are set aside, since they could hide a column behind another"
        return
    if isinstance(claim, Monotone) and claim.column in side.model.dependence.linked_columns:
        yield f"the link of {literal(claim.column)} is set aside, so that it can rise alone"
    if space.links or any(own.exclusions for own in space.sides):
        yield "only rows that the declared links and exclusions allow"


def _aside(space: Space, claim: Monotone) -> Iterator[str]:
    feature, name = space.sides[0].features[claim.column], literal(claim.column)
    if len(space.sides[0].model.classes) > 2:
        yield f"the score for {literal(claim.label)} is here its lead over each other class"
    if isinstance(feature, Categorical):
        listed = len(claim.order or feature.weights)
        if listed < len(feature.weights) or {feature.other, feature.missing} != {None}:
            yield f"values of {name} that are not in its order are left out"
    elif feature.special or feature.missing is not None:
        yield f"missing values and special codes of {name} are left out"


def categories_left_out(space: Space) -> list[str]:
    """Those that one of two models lists and the other does not take. Each may be many applicants."""
    return [
        condition_text(condition_for(column, cell, cell))
        for column in space.columns.values()
        for cell in column.disputed
        if cell.low in column.listed
    ]


def _bounds_of_named_columns(space: Space) -> Iterator[str]:
    """A claim about ``income > 95000`` reads as if it had no upper end."""
    named = [*space.changed, *(own.column for own in conditions_of(space.claim))]
    stored = {own.name for side in space.sides for own in side.stored.features}
    ranges = []
    for name in dict.fromkeys(named):
        for side in space.sides:
            feature = side.features.get(name)
            if name in stored and isinstance(feature, Numeric) and feature.bounds.lower is not None:
                ranges.append("{} from {} to {}".format(literal(name), *bounds_text(feature)))
    if ranges:
        yield f"the bounds have {shortened([*dict.fromkeys(ranges)], '; ', _MOST_NAMED)}"


def domain_lines(space: Space) -> Iterator[str]:
    if len(space.sides) > 1:
        yield from _comparison(space)
    else:
        yield "every combination of the model's categories, and of numbers within its bounds"
    yield from _bounds_of_named_columns(space)
    yield from _constraints(space)
    if isinstance(space.claim, Monotone):
        yield from _aside(space, space.claim)
    if narrowed := [own.column for own in space.claim.where if own.column in space.changed]:
        names = _names(dict.fromkeys(narrowed))
        yield f"the conditions on {names} are met both before and after the change"
    limits = {
        most_times(columns[counted.place], counted.term)
        for side in space.sides
        if (columns := text_columns(side.stored))
        for counted in terms_by_name(side.stored).values()
    }
    if limits:
        often = f"{limits.pop():,} times" if len(limits) == 1 else "as often as the model allows"
        yield f"each term of a document occurs up to {often}"
