"""Random properties, each with the way to judge it by trying every point."""

import operator
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

from xlcverify.formats.properties.requests import Kind
from xlcverify.fuzzing.specimen import Cell
from xlcverify.fuzzing.whole.reference import (
    Reference,
    Row,
    cells_to_try,
    is_categorical,
    labels_of,
)

_ORDERS: dict[str, Callable[[Fraction, Fraction], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Condition(NamedTuple):
    name: str
    sign: str
    value: str

    @property
    def text(self) -> str:
        return f"{self.name} {self.sign} {self.value}"

    def is_met(self, reader: Reference, row: Row) -> bool:
        cell = row[self.name]
        if self.value == "missing":
            return cell is None
        if cell is None or is_categorical(reader.entries[self.name]):
            return (self.sign == "!=") if cell != self.value else (self.sign == "=")
        own, number = (reader.number(self.name, text) for text in (cell, self.value))
        if self.sign in _ORDERS:
            return not reader.is_code(self.name, cell) and _ORDERS[self.sign](own, number)
        return (own == number) == (self.sign == "=")


def random_condition(draw: random.Random, reference: Reference) -> Condition:
    name, entry = draw.choice(list(reference.entries.items()))
    if reference.takes(name, None) and draw.random() < 0.2:
        return Condition(name, "is", "missing")
    if is_categorical(entry):
        return Condition(name, draw.choice(["=", "=", "!="]), draw.choice(labels_of(entry)))
    number = draw.choice(["-1", "0", "1", "2", *([] if entry.get("integer") else ["0.7"])])
    return Condition(name, draw.choice([*_ORDERS, *_ORDERS, "=", "!="]), number)


@dataclass
class Question:
    """``moving`` are the columns that may differ between two rows, and ``order`` has any categories."""

    kind: Kind
    references: Sequence[Reference]
    conditions: Sequence[Condition] = ()
    moving: Sequence[str] = ()
    order: Sequence[str] = ()
    label: str = ""
    _is_monotone: bool = field(init=False)

    def __post_init__(self) -> None:
        self._is_monotone = self.kind in ("increasing", "decreasing")
        self._rank = cache(self._rank_of)

    def _rank_of(self, cell: Cell) -> Fraction | None:
        first, (name,) = self.references[0], self.moving
        if self.order:
            return Fraction(self.order.index(cell)) if cell in self.order else None
        return None if cell is None or first.is_code(name, cell) else first.number(name, cell)

    def has(self, row: Row) -> bool:
        """Is the row in the domain?"""
        freed = self.moving[0] if self._is_monotone else None
        constrained = self.kind != "independent_of"
        return (
            all(
                own.is_possible(row, constrained=constrained, freed=freed)
                for own in self.references
            )
            and all(condition.is_met(self.references[0], row) for condition in self.conditions)
            and (freed is None or self._rank(row[freed]) is not None)
        )

    def goes_with(self, one: Row, other: Row) -> bool:
        if any(one[name] != other[name] for name in one if name not in self.moving):
            return False
        if not self._is_monotone:
            return True
        before, after = (self._rank(row[self.moving[0]]) for row in (one, other))
        return before is not None and after is not None and before < after

    def rows(self) -> list[Row]:
        names = list(self.references[0].entries)
        cells = product(*(cells_to_try(self.references, name) for name in names))
        return [row for own in cells if self.has(row := dict(zip(names, own, strict=True)))]

    def examples(self, rows: Sequence[Row]) -> Iterator[tuple[Row, ...]]:
        if not self.moving:
            yield from zip(rows)
            return
        alike = defaultdict(list)
        for row in rows:
            alike[tuple(cell for name, cell in row.items() if name not in self.moving)].append(row)
        for group in alike.values():
            yield from (pair for pair in product(group, repeat=2) if self.goes_with(*pair))

    def swing(self, example: Sequence[Row]) -> Fraction:
        first, last = self.references[0].leads(example[0]), self.references[-1].leads(example[-1])
        assert first is not None and last is not None
        rivals = [label for label in self.references[0].classes if label != self.label]
        if self.kind == "rules":
            return max(first[rival, self.label] for rival in rivals)
        if not self._is_monotone:
            return max(first[pair] - last[pair] for pair in first)
        sign = 1 if self.kind == "increasing" else -1
        return max(sign * (first[self.label, own] - last[self.label, own]) for own in rivals)

    def fails_at(self, example: Sequence[Row]) -> bool:
        if self._is_monotone:
            return self.swing(example) > 0
        label = self.references[-1].label(example[-1])
        return label != (self.label or self.references[0].label(example[0]))


def random_question(draw: random.Random, kind: Kind, references: Sequence[Reference]) -> Question:
    first = references[0]
    count = draw.choice([1, 2, 2, 3] if kind == "rules" else [0, 0, 1, 1, 2])
    question = Question(kind, references, [random_condition(draw, first) for _ in range(count)])
    names = list(first.entries)
    if kind == "independent_of":
        few = [name for name in names[1:] if is_categorical(first.entries[name])][:1]
        question.moving = draw.choice(
            [names[:1], names[:1], draw.sample(names, 1), names[:1] + few]
        )
    elif kind == "rules":
        rows = question.rows()  # Most are then nearly true.
        question.label = first.label(draw.choice(rows)) if rows else first.classes[0]
    elif kind != "same_as":
        question.moving, question.label = draw.sample(names, 1), draw.choice(first.classes)
        if is_categorical(entry := first.entries[question.moving[0]]):
            labels = labels_of(entry)
            is_numeral = labels[0].isdigit()
            question.order = (
                sorted(labels, key=int) if is_numeral else draw.sample(labels, len(labels))
            )
    return question
