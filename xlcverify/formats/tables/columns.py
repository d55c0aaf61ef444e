"""Matching a table's columns to a model's features by name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from xlcverify.model.categorical import Categorical, spelling_key
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import number_of
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some, suggestion


def column_names(model: Model) -> list[str]:
    """Every name that a column of the model's may have."""
    one_hot = (c for f in model.features if isinstance(f, Categorical) for c in f.columns.values())
    return [*model.feature_names, *one_hot]


class Header:
    """Finds a column by its exact name, or else by its name in another case or spacing."""

    def __init__(self, names: Sequence[str], wanted: Collection[str]) -> None:
        self.names = names
        self._wanted = set(wanted)
        self._exact: dict[str, list[int]] = {}
        self._loose: dict[object, list[int]] | None = None
        self._taken: dict[int, str] = {}
        for place, name in enumerate(names):
            self._exact.setdefault(name, []).append(place)

    def find(self, name: str) -> int | None:
        places = self._exact.get(name)
        if places is None:
            if self._loose is None:
                self._loose = {}
                for place, other in enumerate(self.names):
                    if other not in self._wanted:
                        self._loose.setdefault(spelling_key(other), []).append(place)
            places = self._loose.get(spelling_key(name), [])
        if len(places) > 1:
            raise InputError(
                f"columns {places[0] + 1} and {places[1] + 1} are both {quoted(name)}; rename one"
            )
        if places and (rival := self._taken.setdefault(places[0], name)) != name:
            raise InputError(
                f"column {places[0] + 1} could be {quoted(rival)} or {quoted(name)}; spell it exactly"
            )
        return places[0] if places else None

    def left_over(self) -> tuple[str, ...]:
        """The columns that nothing has been found in."""
        return tuple(name for place, name in enumerate(self.names) if place not in self._taken)

    def lacking(self, names: Sequence[str]) -> InputError:
        hint = suggestion(names[0], (name for name in self.names if name not in self._wanted))
        return InputError(
            f"missing column {some(names)}{hint}; add it or rename one. The columns are {some(self.names)}"
        )

    def require(self, name: str) -> int:
        if (place := self.find(name)) is None:
            raise self.lacking([name])
        return place


@dataclass(frozen=True)
class _OneHot:
    feature: Categorical
    places: dict[str, int]

    def cell(self, cells: Sequence[object]) -> object:
        """The label whose column is 1. With none, the label that has no column."""
        hot = []
        for label, place in self.places.items():
            try:
                value = number_of(cells[place], Grid())
            except InputError:
                value = None
            if value not in (0, 1):
                if len(self.places) == 1 and cells[place] in self.feature.weights:
                    return cells[place]  # In an unnamed row, one column may be either form.
                column = quoted(self.feature.columns[label])
                raise InputError(
                    f"column {column} is one-hot and holds {quoted(cells[place])}; write 0 or 1"
                )
            hot += [label] if value else []
        cold = [label for label in self.feature.weights if label not in self.places]
        if self.feature.other is not None:
            cold.append(self.feature.unlisted_label)
        if len(hot) > 1 or not (hot or cold):
            raise InputError(
                f"{len(hot)} of the one-hot columns of {quoted(self.feature.name)} are 1; set exactly one"
            )
        return (hot or cold)[0]


class Binding:
    """Picks the model's cells, in its order, out of a table's row."""

    def __init__(self, model: Model, names: Sequence[str], id_column: str | None = None) -> None:
        header = Header(names, column_names(model))
        sources = [self._source(header, feature) for feature in model.features]
        if lacking := [
            f.name
            for f, source in zip(model.features, sources, strict=True)
            if source is None and f.name not in model.unused
        ]:
            raise header.lacking(lacking)
        self.sources = sources
        self.other_columns = header.left_over()
        self.derived_in_table = tuple(
            name
            for name, source in zip(model.feature_names, sources, strict=True)
            if source is not None and name in model.dependence.derived
        )
        self.one_hot_places = [
            place for s in sources if isinstance(s, _OneHot) for place in s.places.values()
        ]
        self._needs_sparse_rows = model.reading.sparse == "required" and bool(self.one_hot_places)
        self.id_place = None if id_column is None else Header(names, ()).require(id_column)

    @staticmethod
    def _source(header: Header, feature: Feature) -> int | _OneHot | None:
        if isinstance(feature, Categorical) and feature.columns:
            found = {label: header.find(column) for label, column in feature.columns.items()}
            places = {label: place for label, place in found.items() if place is not None}
            if len(places) == len(found):
                return _OneHot(feature, places)
            if places and header.find(feature.name) is None:
                raise header.lacking(
                    [feature.columns[label] for label in found if label not in places]
                )
        return header.find(feature.name)

    def cells(self, row: Sequence[object], *, is_sparse: bool = False) -> list[object]:
        if self._needs_sparse_rows and not is_sparse:
            raise InputError(
                "the model's one-hot groups were imported from sparse rows, and XGBoost reads a dense 0 "
                "differently; give sparse rows, or each group as one column of categories"
            )
        return [
            row[source] if isinstance(source, int) else source and source.cell(row)
            for source in self.sources
        ]
