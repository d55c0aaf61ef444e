"""All that the oracles ask of one feature, whatever its kind: its domain, and its term there."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, Self

from xlcverify.oracles.meaning.values import Cell, OutsideDomainError, Rule, Value
from xlcverify.support.budget import Budget
from xlcverify.support.text import quoted


class Stretch(NamedTuple):
    """The term at each end of a stretch of values, and its weight. A single value has equal ends.

    A ``whole`` stretch is as many evenly spaced values as its weight. Unless it ``is_even``, nothing
    is known of how the weight lies between the ends.
    """

    one: Fraction
    other: Fraction
    weight: Fraction
    whole: bool = False
    is_even: bool = True


def difference(own: Fraction | None, rival: Fraction | None) -> Fraction | None:
    """Of a term that is optional, which every class has or none has."""
    return None if own is None or rival is None else own - rival


class Feature(ABC):
    """``missing`` is the term for an empty cell, or None if that is outside the domain."""

    def __init__(self, name: str, missing: Fraction | None) -> None:
        self.name, self.missing = name, missing

    @abstractmethod
    def term(self, value: Value) -> Fraction:
        """Raises OutsideDomainError if there is none, however far the bounds were widened."""

    @abstractmethod
    def read(self, cell: Cell) -> Value:
        """The value of a cell that is spelt as a record spells it."""

    @abstractmethod
    def write(self, value: Value) -> Cell:
        """No witness rests on this: its cells are read back before they are scored."""

    @abstractmethod
    def candidates(self) -> Iterator[Value]:
        """Values of the domain at which the term may be extreme. Only the lemmas prove that one is.

        Ordinary values come first, so that they win ties against special and missing ones.
        """

    @abstractmethod
    def candidates_under(self, rule: Rule, budget: Budget) -> Iterable[Value]:
        """The same for the part of the domain that a rule allows. It may not allow them all."""

    @abstractmethod
    def less(self, rival: Self) -> "Feature":
        """The same domain, with this term less the rival's."""

    def covering(self, value: Value) -> "Feature":
        """The feature as it is for a row with this value: itself, or else widened to reach it."""
        return self

    def bounds(self) -> tuple[Fraction, Fraction] | None:
        """The two ends that a row can widen, if there are any."""
        return None

    def growth_of_formulas(self, widened: "Feature") -> Fraction:
        """How many times as large its formulas get at a widened bound, if it has any."""
        return Fraction(1)

    def holds(self, value: Value) -> bool:
        """Is the value in the domain as it stands?"""
        try:
            self.term(value)
            return self.covering(value) is self
        except OutsideDomainError:
            return False

    def meets(self, value: Value, alternatives: Sequence[Rule]) -> bool:
        return any(rule.allows(value) for rule in alternatives)

    def uniform(self, budget: Budget) -> list[Stretch]:
        """The term under the uniform distribution. This is for kinds that have a value per case."""
        return self.counted(((value, 1) for value in self.candidates()), budget)

    def counted(self, counts: Iterable[tuple[Value, int]], budget: Budget) -> list[Stretch]:
        """The term when each value comes up so many times."""
        weights: Counter[Fraction] = Counter()
        for value, times in counts:
            budget.check()
            weights[self.term(value)] += times
        return [Stretch(term, term, Fraction(weight)) for term, weight in weights.items()]

    def _missing_term(self) -> Fraction:
        if self.missing is None:
            raise self._outside(None)
        return self.missing

    def _outside(self, cell: Cell) -> OutsideDomainError:
        shown = "an empty cell" if cell is None else quoted(cell)
        return OutsideDomainError(
            f"{shown} is outside the domain of {quoted(self.name)}; correct the value"
        )
