"""A feature with a weight for each category."""

import math
import numbers
import re
import unicodedata
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from xlcverify.model.category_types import CategoryType, Family, family_of, key_of, moment_key
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import digits
from xlcverify.support.text import quoted, some, suggestion

# No leading zeros: 007 is a code, not the number 7.
_NUMERAL = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,39})(?:\.[0-9]{1,40})?(?:e[+-]?[0-9]{1,3})?")


def spelling_key(text: str) -> str | Decimal:
    """What stays the same when a spreadsheet or a person respells a name or category."""
    key = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return Decimal(key) if _NUMERAL.fullmatch(key) else key


def _label_key(text: str) -> Hashable:
    """A spreadsheet also turns text that looks like a date into a date and time."""
    return moment_key(text.strip()) or spelling_key(text)


def label_of(cell: object) -> str | None:
    """A cell as a category label, or None if it is missing."""
    if isinstance(cell, str):
        return str(cell)
    if cell is None or (
        isinstance(cell, numbers.Real)
        and not isinstance(cell, numbers.Rational)
        and math.isnan(cell)
    ):
        return None
    return digits(cell) if type(cell) is int else str(cell)


@dataclass(frozen=True, eq=False)
class Categorical:
    """Its values are labels, and None for an empty cell.

    ``other`` and ``missing`` are the weights of any unlisted label and of None; where they are
    absent, those values are outside the domain. ``types`` keeps the original type of labels
    that were not strings, and ``columns`` the one-hot column of each label that has one.
    """

    kind: ClassVar[str] = "categorical"

    name: str
    weights: Mapping[str, Fraction]
    other: Fraction | None = None
    missing: Fraction | None = None
    types: Mapping[str, CategoryType] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.weights:
            raise InputError("there are no categories; give at least one weight")
        if self.missing is not None and self.weights.get("", self.missing) != self.missing:
            raise InputError(
                "an empty cell could be the empty category or missing; give them one weight, or drop one"
            )
        for key, labels in (("types", self.types), ("columns", self.columns)):
            if unknown := [label for label in labels if label not in self.weights]:
                raise InputError(
                    f"'{key}' names {some(unknown)}, which 'weights' lacks; list the same categories"
                )

    def term(self, value: str | Fraction | None) -> Fraction:
        weight = self.missing if value is None else self.weights.get(str(value), self.other)
        if weight is not None:
            return weight
        known = some(list(self.weights))
        if not value:
            raise InputError(
                f"the cell is empty and the model has no 'missing' weight; use one of {known}"
            )
        raise InputError(
            f"unknown category {quoted(value)}{suggestion(str(value), self.weights)}; use one of {known}"
        )

    def read(self, cell: object) -> str | None:
        """The listed label that the cell spells; failing that, its own text."""
        label = label_of(cell)
        if label is not None and label in self.weights:
            return label
        if label is None or not label.strip():
            return (
                "" if "" in self.weights and (label is not None or self.missing is None) else None
            )
        for family in self.families:
            if (listed := self.with_value(label, family)) is not None:
                return listed
        matches = self._by_spelling.get(_label_key(label), [label])
        if len(matches) > 1 and label.strip() in matches:
            return label.strip()
        if len(matches) > 1:
            raise InputError(
                f"{quoted(label)} could be any of {some(matches)}; spell it as the model does"
            )
        return matches[0]

    def with_value(self, text: str, family: Family) -> str | None:
        """The listed label of the family that has the value which the text spells."""
        return self._by_value.get((family, key_of(text, family)))

    def family_of(self, label: str) -> Family:
        return family_of(self.types.get(label, "str"))

    @cached_property
    def families(self) -> tuple[Family, ...]:
        return tuple(dict.fromkeys(map(self.family_of, self.weights)))

    def write(self, value: str | Fraction | None) -> str | None:
        return None if value is None else str(value)

    @cached_property
    def is_constant(self) -> bool:
        """Does it take any value at all, and give them all the same weight?"""
        return {self.other, self.missing} == set(
            self.weights.values()
        ) and self.other == self.missing

    @cached_property
    def unlisted_label(self) -> str:
        """A label that gets the ``other`` weight."""
        label = "(other)"
        while spelling_key(label) in self._by_spelling:
            label = f"({label})"
        return label

    @cached_property
    def _by_spelling(self) -> dict[Hashable, list[str]]:
        groups: dict[Hashable, list[str]] = {}
        for label in self.weights:
            groups.setdefault(_label_key(label), []).append(label)
        return groups

    @cached_property
    def _by_value(self) -> dict[tuple[Family, Hashable], str]:
        """A value that several labels have is left out, since it settles nothing."""
        groups: dict[tuple[Family, Hashable], list[str]] = {}
        for label in self.types:
            family = self.family_of(label)
            if (key := key_of(label, family)) is not None:
                groups.setdefault((family, key), []).append(label)
        return {value: labels[0] for value, labels in groups.items() if len(labels) == 1}
