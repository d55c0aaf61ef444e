"""Linked columns as one categorical feature, whose values are their combinations.

The feature is named ``(a, b)`` and a value is labelled ``(1, x)``, so that a condition reads
``(a, b) = (1, x)``. A label can be taken apart again, so any combination has one.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache

from xlcverify.model.categorical import Categorical
from xlcverify.model.dependence import Link
from xlcverify.model.numeric import ZERO, Numeric
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

_Part = Categorical | Numeric
_Value = str | Fraction | None

_MISSING = "missing"
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|[^", ][^",]*')


def _word(cell: str | None) -> str:
    if cell is None:
        return _MISSING
    is_bare = cell not in ("", _MISSING) and cell[0] != " " and not {'"', ","}.intersection(cell)
    return cell if is_bare else json.dumps(cell, ensure_ascii=False)


def joined(cells: Iterable[str | None]) -> str:
    """The name of a link from its columns, or the label of a combination from its cells."""
    return f"({', '.join(map(_word, cells))})"


def _cell(word: str) -> str | None:
    if word == _MISSING:
        return None
    return str(json.loads(word)) if word.startswith('"') else word


def taken_apart(text: str) -> list[str | None]:
    """What was ``joined`` to give the text. It is empty if nothing gives that."""
    try:
        cells = [_cell(word) for word in _WORD.findall(text[1:-1])]
    except ValueError:
        return []
    return cells if joined(cells) == text else []


def cells_of(name: str, changes: Mapping[str, str | None]) -> dict[str, str | None]:
    """Of some cells by column, those of one feature, which may be a link."""
    columns = [name] if name in changes else taken_apart(name)
    return {column: changes[column] for column in columns if column and column in changes}


def value_in(part: _Part, cell: str | None) -> _Value:
    """The value of a cell that is spelt as a record spells it."""
    return cell if isinstance(part, Categorical) else part.read(cell)


def _term(parts: Sequence[_Part], values: Sequence[_Value]) -> Fraction:
    return sum((part.term(value) for part, value in zip(parts, values, strict=True)), ZERO)


@dataclass(frozen=True, eq=False)
class Linked(Categorical):
    """``parts`` are the columns, and ``combinations`` has their values for each listed label."""

    parts: tuple[_Part, ...] = ()
    combinations: Mapping[str, tuple[_Value, ...]] = field(default_factory=dict)

    @cached_property
    def _labels(self) -> dict[tuple[_Value, ...], str]:
        return {values: label for label, values in self.combinations.items()}

    def label_for(self, values: Sequence[_Value]) -> str:
        if (listed := self._labels.get(tuple(values))) is not None:
            return listed
        return joined(part.write(value) for part, value in zip(self.parts, values, strict=True))

    def values_in(self, label: str) -> tuple[_Value, ...]:
        if label in self.combinations:
            return self.combinations[label]
        cells = taken_apart(label)
        if len(cells) != len(self.parts):
            example = quoted(next(iter(self.weights)))
            raise InputError(f"{quoted(label)} is not a combination; write one like {example}")
        return tuple(map(value_in, self.parts, cells))

    def term(self, value: _Value) -> Fraction:
        """A table of marginals may have a combination that is not listed. Its columns score it."""
        if value in self.weights:
            return self.weights[str(value)]
        return _term(self.parts, self.values_in(str(value)))

    def moves(self, before: str, after: str) -> dict[str, tuple[str | None, str | None]]:
        """The old and the new cell of each column that differs between two combinations."""
        values = zip(self.values_in(before), self.values_in(after), strict=True)
        cells = zip(taken_apart(before), taken_apart(after), strict=True)
        return {
            part.name: pair
            for part, (old, new), pair in zip(self.parts, values, cells, strict=True)
            if old != new
        }


def is_beyond_bounds(part: _Part, value: _Value) -> bool:
    if isinstance(part, Numeric) and isinstance(value, Fraction):
        return part.covering(value) is not part
    return False


def _listed_value(part: _Part, cell: str | None) -> _Value:
    with located(f"column {quoted(part.name)}"):
        value = value_in(part, cell)
        part.term(value)
        if isinstance(part, Categorical) and cell is not None and part.read(cell) != cell:
            raise InputError(f"{quoted(cell)} is not spelt as the model spells it; correct it")
        if is_beyond_bounds(part, value):
            raise InputError(f"{cell} is outside the bounds; widen them, or drop the combination")
    return value


@lru_cache(maxsize=256)  # A row that widens another feature makes the model anew.
def linked_feature(link: Link, parts: tuple[_Part, ...]) -> Linked:
    """Raises InputError if a combination is repeated, or is outside its columns' domains."""
    combinations: dict[str, tuple[_Value, ...]] = {}
    seen = set()
    for cells in link.combinations:
        label = joined(cells)
        with located(f"the combination {quoted(label)}"):
            if len(cells) != len(parts):
                raise InputError(f"give one cell for each of the {len(parts)} columns")
            values = tuple(map(_listed_value, parts, cells))
            if values in seen:
                raise InputError("it is listed twice; keep one")
        seen.add(values)
        combinations[label] = values
    weights = {label: _term(parts, values) for label, values in combinations.items()}
    return Linked(joined(link.columns), weights, parts=parts, combinations=combinations)
