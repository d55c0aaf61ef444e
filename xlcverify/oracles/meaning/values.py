"""A feature's values, the cells that spell them, and sets of them."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.support.errors import InputError

Value = str | Fraction | None
"""A category's label, a number, or None for the missing value."""

Cell = str | None
"""A value as a record prints it."""


class OutsideDomainError(InputError):
    """The model gives this value no term."""


@dataclass(frozen=True)
class Rule:
    """One feature's allowed values: those listed, and the interval less the excluded codes."""

    listed: tuple[Value, ...] = ()
    interval: Interval | None = None
    excluded: tuple[Fraction, ...] = ()

    @cached_property
    def _listed(self) -> frozenset[Value]:
        return frozenset(self.listed)

    @cached_property
    def _excluded(self) -> frozenset[Fraction]:
        return frozenset(self.excluded)

    def allows(self, value: Value) -> bool:
        if self.interval is None or not isinstance(value, Fraction):
            return value in self._listed
        if self.excluded and value in self._excluded:
            return False
        return self.interval.holds(value)
