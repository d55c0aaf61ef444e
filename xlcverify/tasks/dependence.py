"""What a change to a row means for its columns: linked, derived, and suspected of depending on others."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from xlcverify.model.blocks.formulas import names_in
from xlcverify.model.classifier import Model
from xlcverify.model.derived import derived_cell
from xlcverify.model.derived_edges import is_at_an_edge
from xlcverify.model.links import Linked, value_in
from xlcverify.model.rows import Row
from xlcverify.model.view import places_of_columns
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.text import escaped


class Moves(NamedTuple):
    """The old and the new cell of each column that changes."""

    before: dict[str, str | None]
    after: dict[str, str]


def moves_by_column(row: Row, changes: Mapping[int, str]) -> Moves:
    """The row is in the view. A linked column that keeps its value is left out."""
    moves = Moves({}, {})
    for index, cell in changes.items():
        feature = row.model.features[index]
        own = feature.write(row.values[index])
        pairs: Mapping[str, tuple[str | None, str | None]] = {feature.name: (own, cell)}
        if isinstance(feature, Linked):
            pairs = feature.moves(str(own), cell)
        for name, (old, new) in pairs.items():
            moves.before[name] = old
            moves.after[name] = str(new)
    return moves


def derived_after(model: Model, row: Row, changes: Mapping[str, str]) -> dict[str, str | None]:
    """The new cell of each derived column that the changes move. The row is by column."""
    if not model.dependence.derived:
        return {}
    columns = dict(zip(model.feature_names, row.values, strict=True))
    changed = {f.name: value_in(f, changes[f.name]) for f in model.features if f.name in changes}
    cells = {
        name: derived_cell(formula, columns | changed)
        for name, formula in model.dependence.derived.items()
        if changed.keys() & names_in(formula)
    }
    return {name: cell for name, cell in cells.items() if cell != columns[name]}


def derived_at_edges(model: Model, row: Row, changes: Mapping[str, str | None]) -> list[str]:
    """The derived columns that the changes take to where the last digits decide their terms."""
    columns = dict(zip(model.feature_names, row.values, strict=True))
    columns |= {f.name: value_in(f, changes[f.name]) for f in model.features if f.name in changes}
    return [
        name
        for name in model.dependence.derived
        if is_at_an_edge(model, name, columns, moved=changes.keys())
    ]


def suspicion_warnings(model: Model, view: Model, moved: Sequence[int], what: str) -> Iterator[str]:
    """One for each suspicion that has a feature of one of the ``moved`` sets.

    Moving all of its features is no safer than moving one, since each moves on its own.
    """
    places = places_of_columns(view)
    for suspicion in model.dependence.suspected:
        together = mask_of({places[name] for name in suspicion.columns if name in places})
        if together.bit_count() > 1 and any(features & together for features in moved):
            yield (
                f"{what} may not be possible, since it moves columns independently that seem to "
                f"depend on each other: {escaped(suspicion.finding)}; "
                f"if they do, import with {escaped(suspicion.option)}"
            )
