"""Linked columns as one categorical feature, whose term is the sum of theirs."""

import json
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Self

from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.values import Cell, Value

_DECODER = json.JSONDecoder()


def tuple_text(cells: Iterable[Cell]) -> str:
    """How a record writes a link's columns, or one of its combinations."""
    words = []
    for cell in cells:
        if cell is None:
            words.append("missing")
        elif cell in ("", "missing") or cell.startswith(" ") or "," in cell or '"' in cell:
            words.append(json.dumps(cell, ensure_ascii=False))
        else:
            words.append(cell)
    return "(" + ", ".join(words) + ")"


def _cells_in(text: str) -> list[Cell]:
    """Raises ValueError if it is no such text."""
    cells: list[Cell] = []
    rest = text[1:-1]
    while rest:
        if rest.startswith('"'):
            word, end = _DECODER.raw_decode(rest)
            cells.append(word)
            rest = rest[end:].removeprefix(", ")
        else:
            word, _, rest = rest.partition(", ")
            cells.append(None if word == "missing" else word)
    if tuple_text(cells) != text:
        raise ValueError(text)
    return cells


class Linked(Categorical):
    """Its domain is the ``combinations``. Any other has a term too, for a table of marginals."""

    def __init__(self, columns: Sequence[Feature], combinations: Sequence[Sequence[Cell]]) -> None:
        self.columns, self._combinations = columns, combinations
        self.values = {tuple_text(cells): self._read_all(cells) for cells in combinations}
        self._labels = {values: label for label, values in self.values.items()}
        weights = {label: self._sum(values) for label, values in self.values.items()}
        super().__init__(tuple_text(column.name for column in columns), None, weights, None)

    def _read_all(self, cells: Sequence[Cell]) -> tuple[Value, ...]:
        return tuple(column.read(cell) for column, cell in zip(self.columns, cells, strict=True))

    def _sum(self, values: Sequence[Value]) -> Fraction:
        terms = (column.term(value) for column, value in zip(self.columns, values, strict=True))
        return sum(terms, Fraction(0))

    def label_of(self, row: Mapping[str, Value]) -> str | None:
        """That of the combination which these columns' values make, if it is listed."""
        return self._labels.get(tuple(row[column.name] for column in self.columns))

    def cells_of(self, label: Value) -> dict[str, Cell]:
        try:
            names = (column.name for column in self.columns)
            return dict(zip(names, _cells_in(str(label)), strict=True))
        except ValueError:
            raise self._outside(str(label)) from None

    def term(self, value: Value) -> Fraction:
        if isinstance(value, str) and value in self.weights:
            return self.weights[value]
        return self._sum(self._read_all(list(self.cells_of(value).values())))

    def holds(self, value: Value) -> bool:
        return value in self.weights

    def less(self, rival: Self) -> "Linked":
        columns = [own.less(other) for own, other in zip(self.columns, rival.columns, strict=True)]
        return Linked(columns, self._combinations)


def by_column(features: Iterable[Feature], cells: Mapping[str, Cell]) -> dict[str, Cell]:
    """Cells by feature, with each link's replaced by those of its columns."""
    links = {feature.name: feature for feature in features if isinstance(feature, Linked)}
    found: dict[str, Cell] = {}
    for name, cell in cells.items():
        found |= links[name].cells_of(cell) if name in links else {name: cell}
    return found
