"""What can be claimed of a whole model. Every value here is a cell, spelt as a record spells it."""

from dataclasses import dataclass
from typing import NamedTuple

Cell = str | None


class Among(NamedTuple):
    """The value is one of these, or if ``negated``, is none. Of a number, only codes and None are listed."""

    cells: tuple[Cell, ...]
    negated: bool = False


class Between(NamedTuple):
    """The value is a number between these ends, and no special code. ``codes`` are those between them."""

    lower: str | None = None
    upper: str | None = None
    lower_open: bool = False
    upper_open: bool = False
    codes: tuple[str, ...] = ()


class Condition(NamedTuple):
    """A value meets it by passing any of the tests. The first model that uses the column reads them."""

    column: str
    tests: tuple[Among | Between, ...]


@dataclass(frozen=True, kw_only=True)
class Independent:
    """Changing only these columns never changes the decision."""

    columns: tuple[str, ...]
    where: tuple[Condition, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Monotone:
    """As the column rises, the lead of ``label`` over each rival never falls, or unless ``rising``, never rises.

    ``order`` has categories from the lowest to the highest. Without it, they are numerals.
    A move the wrong way is allowed if it is no more than any ``tolerance``.
    """

    column: str
    rising: bool
    label: str
    order: tuple[str, ...] = ()
    tolerance: str | None = None
    where: tuple[Condition, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SameAs:
    """Another model decides alike. ``other`` is the SHA-256 of its file, and ``other_name`` is for people."""

    other: str
    other_name: str
    where: tuple[Condition, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Every point that meets the conditions gets this class."""

    conditions: tuple[Condition, ...]
    label: str
    where: tuple[Condition, ...] = ()


Property = Independent | Monotone | SameAs | Rule


def conditions_of(claim: Property) -> tuple[Condition, ...]:
    """All that narrow the domain."""
    return (*claim.conditions, *claim.where) if isinstance(claim, Rule) else claim.where


def changed_columns(claim: Property) -> tuple[str, ...]:
    """Those in which the two rows of a counterexample may differ."""
    if isinstance(claim, Independent):
        return claim.columns
    return (claim.column,) if isinstance(claim, Monotone) else ()
