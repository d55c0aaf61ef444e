"""Linked columns as one categorical feature, whose values are their listed combinations.

The feature is named `(a, b)`, and a combination is labelled `(1, x)`. Its term is the sum of its
columns' terms, so every possible row keeps its score.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from xlcverify.checker.features import CategoricalFeature, Cell, Feature, Value
from xlcverify.checker.findings import MALFORMED, need, typed, without_repeats
from xlcverify.checker.labels import Labels

WORD_IN_A_LABEL = re.compile(r'"(?:[^"\\]|\\.)*"|[^", ][^",]*')
NO_OTHER_SPELLINGS = Labels((), {}, ())

Combination = tuple[Value, ...]


def word_for(cell: Cell) -> str:
    if cell is None:
        return "missing"
    needs_quotes = cell in ("", "missing") or cell.startswith(" ") or "," in cell or '"' in cell
    return json.dumps(cell, ensure_ascii=False) if needs_quotes else cell


def cell_for(word: str) -> Cell:
    if word == "missing":
        return None
    return str(json.loads(word)) if word.startswith('"') else word


def link_text(cells: Iterable[Cell]) -> str:
    """A link's name from those of its columns, or a label from a combination's cells."""
    return f"({', '.join(map(word_for, cells))})"


class LinkedFeature(CategoricalFeature):
    """`combinations` has, for each label, a value of each of the `columns`."""

    def __init__(
        self,
        columns: Sequence[Feature],
        combinations: Mapping[str, Combination],
        terms: Mapping[str, Fraction],
    ) -> None:
        self.columns = columns
        self.names = [column.name for column in columns]
        self.combinations = combinations
        self.label_by_values = without_repeats((v, label) for label, v in combinations.items())
        super().__init__(link_text(self.names), None, terms, None, NO_OTHER_SPELLINGS)

    def label_in(self, cells: Mapping[str, Cell]) -> str:
        """That of these cells' combination, whether it is listed or not."""
        own = [cells[name] for name in self.names]
        values = tuple(column.value_of(cell) for column, cell in zip(self.columns, own))
        return self.label_by_values.get(values) or link_text(own)

    def widened_to(self, value: Value) -> LinkedFeature:
        """A combination that is not listed joins the listed ones, for that row alone."""
        label = typed(value, str)
        if label in self.terms:
            return self
        cells = [cell_for(word) for word in WORD_IN_A_LABEL.findall(label[1:-1])]
        is_valid = link_text(cells) == label and len(cells) == len(self.columns)
        need(is_valid, f"{self.name}: {label} is no combination", MALFORMED)
        readings = [column.read(cell) for column, cell in zip(self.columns, cells)]
        return LinkedFeature(
            [reading.domain for reading in readings],
            {**self.combinations, label: tuple(reading.value for reading in readings)},
            {**self.terms, label: Fraction(sum(reading.term for reading in readings))},
        )


def link_of(columns: Sequence[Feature], listed: Sequence[Sequence[Cell]]) -> LinkedFeature:
    """Refuses a combination that is repeated, or that is outside its columns' domains."""
    is_whole = all(len(cells) == len(columns) for cells in listed)
    need(len(columns) > 1 and listed and is_whole, "a link is not valid", MALFORMED)
    combinations = without_repeats(
        (link_text(cells), tuple(column.value_of(cell) for column, cell in zip(columns, cells)))
        for cells in listed
    )
    terms = {
        label: Fraction(sum(column.term(value) for column, value in zip(columns, values)))
        for label, values in combinations.items()
    }
    return LinkedFeature(columns, combinations, terms)


def columns_of(feature: Feature) -> Sequence[Feature]:
    return feature.columns if isinstance(feature, LinkedFeature) else [feature]
