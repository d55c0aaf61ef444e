"""The domain of a question: the values that every model takes, and that meet the conditions.

Columns are matched by name. Where two models read a number with different precisions, the domain has
the finer numbers, and each model rounds them. An export that moves an edge by one float is then found.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise

from xlcverify.claims.case_splits import Cut
from xlcverify.claims.properties import Monotone, Property, conditions_of
from xlcverify.engine.properties.cells import FINEST_FIRST, Cell, Column, cell_between, raw_cut
from xlcverify.engine.properties.sides import Side
from xlcverify.model.blocks.exclusions import Test
from xlcverify.model.categorical import Categorical
from xlcverify.model.curves.feature import Curved
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Interval, Numeric
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import parse_number
from xlcverify.support.polling import polled


def _intervals_that_matter(side: Side, feature: Numeric) -> Iterator[Interval]:
    model, name = side.model, feature.name
    terms = [feature]
    if isinstance(feature, Curved):  # Each difference of two classes' curves has its own turns.
        leads = (side.lead(*pair)[1].terms[name] for pair in combinations(model.classes, 2))
        terms = [term for term in leads if isinstance(term, Numeric)]
    yield from (piece.interval for term in terms for piece in term.pieces)
    yield from (Interval(code, code) for code in feature.special)
    yield Interval(*model.reading.limits.get(name, (None, None)))
    for tests in side.exclusions:
        yield from (test.interval for test in tests if test.name == name and test.interval)
    for link in side.links:
        if name in link.columns:
            place = link.columns.index(name)
            values = {feature.read(cells[place]) for cells in link.combinations}
            yield from (Interval(value, value) for value in values)


def _cuts_at(interval: Interval) -> Iterator[Cut]:
    if interval.lower is not None:
        yield Cut(interval.lower, after=interval.lower_open)
    if interval.upper is not None:
        yield Cut(interval.upper, after=not interval.upper_open)


def _numbers(name: str, sides: Sequence[Side], tests: Sequence[Test]) -> Column:
    features = [f for side in sides if isinstance(f := side.features[name], Numeric)]
    finest = min((f.grid.inputs for f in features), key=FINEST_FIRST.index)
    grid = Grid(finest, any(f.grid.integer for f in features))
    found: set[Cut] = set()
    for side, feature in zip(sides, features, strict=True):
        intervals = list(_intervals_that_matter(side, feature))
        if side is sides[0]:
            intervals += [test.interval for test in tests if test.interval]
        own = {cut for interval in intervals for cut in _cuts_at(interval)}
        found.update(raw_cut(cut, feature.grid.inputs, finest) for cut in own)
    cuts = sorted(found)
    stretches = (cell_between(grid, *ends) for ends in pairwise([None, *cuts, None]))
    return Column(name, (*filter(None, stretches), Cell(0, None, None)), grid, cuts)


def _categories(name: str, sides: Sequence[Side]) -> Column:
    features = [f for side in sides if isinstance(f := side.features[name], Categorical)]
    labels = dict.fromkeys(label for feature in features for label in feature.weights)
    for side in sides:  # A link may have a label that its column does not list.
        for link in side.links:
            if name in link.columns and isinstance(side.features[name], Categorical):
                cells = (own[link.columns.index(name)] for own in link.combinations)
                labels |= dict.fromkeys(label for label in cells if label is not None)
    unlisted = None
    if len(features) == len(sides):  # To a model of numbers, unlisted labels are not all alike.
        unlisted = Categorical(name, dict.fromkeys(labels, Fraction(0))).unlisted_label
    values = [*labels, *([unlisted] if unlisted else []), None]
    each = tuple(Cell(0, value, value) for value in values)
    return Column(name, each, unlisted=unlisted, listed=frozenset(labels))


def _in_order(claim: Monotone, column: Column, side: Side, cells: Sequence[Cell]) -> list[Cell]:
    feature = side.features[column.name]
    if isinstance(feature, Numeric):
        return [cell for cell in cells if cell.low is not None and cell.low not in feature.special]
    order = claim.order or sorted(feature.weights, key=parse_number)
    by_label = {cell.low: cell for cell in cells}
    return [by_label[label] for label in order if label in by_label]


def _column(name: str, sides: Sequence[Side], claim: Property) -> Column:
    first = sides[0]
    conditions = [
        [first.test_of(name, test) for test in condition.tests]
        for condition in conditions_of(claim)
        if condition.column == name
    ]
    if all(isinstance(side.features[name], Numeric) for side in sides):
        column = _numbers(name, sides, [test for tests in conditions for test in tests])
    else:
        column = _categories(name, sides)
    cells: list[Cell] = []
    disputed: list[Cell] = []
    for cell in column.cells:
        takers = [side.takes(name, cell.low) for side in sides]
        if any(takers) and all(
            any(first.passes(test, cell.low) for test in tests) for tests in conditions
        ):
            (cells if all(takers) else disputed).append(cell)
    if isinstance(claim, Monotone) and claim.column == name:
        cells = _in_order(claim, column, first, cells)
    placed = tuple(replace(cell, place=place) for place, cell in enumerate(cells))
    return replace(column, cells=placed, disputed=disputed)


def columns_of(sides: Sequence[Side], claim: Property, budget: Budget) -> dict[str, Column]:
    names = dict.fromkeys(name for side in sides for name in side.features)
    return {
        name: _column(name, [side for side in sides if name in side.features], claim)
        for name in polled(names, budget, 16)
    }
