"""A feature with a weight for each category."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Self

from xlcverify.oracles.meaning.features import Feature, difference
from xlcverify.oracles.meaning.values import Cell, Rule, Value
from xlcverify.support.budget import Budget


class Categorical(Feature):
    """``other`` is the term for any unlisted label, or None if those are outside the domain."""

    def __init__(
        self,
        name: str,
        missing: Fraction | None,
        weights: Mapping[str, Fraction],
        other: Fraction | None,
    ) -> None:
        super().__init__(name, missing)
        self.weights, self.other = weights, other

    def term(self, value: Value) -> Fraction:
        if value is None:
            return self._missing_term()
        weight = self.weights.get(value, self.other) if isinstance(value, str) else None
        if weight is None:
            raise self._outside(str(value))
        return weight

    def read(self, cell: Cell) -> Value:
        return cell

    def write(self, value: Value) -> Cell:
        assert value is None or isinstance(value, str)
        return value

    @cached_property
    def unlisted_label(self) -> str:
        """It stands for all unlisted labels, and is no listed one in another case or spacing."""
        taken = {unicodedata.normalize("NFC", label).strip().casefold() for label in self.weights}
        label = "(other)"
        while label in taken:
            label = f"({label})"
        return label

    def standing_for(self, value: Value) -> Value:
        """The candidate that the model cannot tell from this value."""
        return value if value is None or value in self.weights else self.unlisted_label

    def candidates(self) -> Iterator[Value]:
        yield from self.weights
        if self.other is not None:
            yield self.unlisted_label
        if self.missing is not None:
            yield None

    def candidates_under(self, rule: Rule, budget: Budget) -> Iterable[Value]:
        return self.candidates()

    def meets(self, value: Value, alternatives: Sequence[Rule]) -> bool:
        candidate = self.standing_for(value)
        return any(rule.allows(value) or rule.allows(candidate) for rule in alternatives)

    def less(self, rival: Self) -> "Categorical":
        weights = {label: self.weights[label] - rival.weights[label] for label in self.weights}
        missing = difference(self.missing, rival.missing)
        return Categorical(self.name, missing, weights, difference(self.other, rival.other))
