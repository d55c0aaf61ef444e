"""A point as rows in the user's own columns."""

from collections.abc import Mapping

from xlcverify.engine.properties.boxes import Point
from xlcverify.engine.properties.sides import Side
from xlcverify.engine.properties.space import Space
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Value
from xlcverify.model.derived import derived_cell
from xlcverify.model.text.feature import Text
from xlcverify.model.text.words import terms_by_name, text_columns

Cells = Mapping[str, str | None]

_MOST_TIMES_IN_AN_EXAMPLE = 3


def counts_for_examples(space: Space) -> dict[str, int]:
    """A short document is easier to read, and one of single words can be written with just its counts."""
    most = {}
    for side in space.sides:
        columns = text_columns(side.stored)
        for name, counted in terms_by_name(side.stored).items() if columns else ():
            is_phrase = columns[counted.place].rules.analyzer == "word" and " " in counted.term
            most[name] = 0 if is_phrase else _MOST_TIMES_IN_AN_EXAMPLE
    return most


def _document(space: Space, name: str, values: Mapping[str, Value]) -> str:
    """An unknown word between each two keeps them from making a phrase. The oracle reads it all back."""
    times: dict[str, int] = {}
    joint = " "
    for side in space.sides:
        for place, column in text_columns(side.stored).items():
            if column.name == name:
                terms = (own for own in terms_by_name(side.stored).values() if own.place == place)
                times |= {own.term: int(values[own.name] or 0) for own in terms}
                joint = " " if column.rules.terms_are_words else " xxxx "
    return joint.join(term for term, count in times.items() for _ in range(count))


def _derived_cells(side: Side, values: Mapping[str, Value], cells: Cells) -> Cells:
    derived = side.stored.dependence.derived
    if not derived:
        return {}
    seen = {**cells, **{name: side.seen(name, values[name]) for name in side.features}}
    return {name: derived_cell(formula, seen) for name, formula in derived.items()}


def _row(space: Space, values: Mapping[str, Value], usual: Cells) -> Cells:
    cells: dict[str, str | None] = {}
    for feature in (own for side in space.sides for own in side.stored.features):
        name = feature.name
        if isinstance(feature, Text):
            cells[name] = _document(space, name, values)
        elif name in values:
            cells[name] = space.columns[name].write(values[name])
        else:
            assert isinstance(feature, Categorical)
            cells[name] = usual.get(name, next(iter(feature.weights)))
    for side in space.sides:
        cells |= _derived_cells(side, values, cells)
    return cells


def rows_at(space: Space, point: Point, usual: Cells | None = None) -> list[Cells]:
    """A column that no model uses has its ``usual`` cell, or else any."""
    values = (
        {name: point[space.variable(name, which)].low for name in space.columns}
        for which in space.points
    )
    return [_row(space, own, usual or {}) for own in values]
