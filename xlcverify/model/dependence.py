"""What a model knows of how its columns depend on each other, beyond its blocks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from xlcverify.model.blocks.formulas import Formula


@dataclass(frozen=True)
class Link:
    """These columns are one feature. Its domain is the ``combinations``, each with a cell for each column."""

    columns: tuple[str, ...]
    combinations: tuple[tuple[str | None, ...], ...]


@dataclass(frozen=True)
class Suspicion:
    """A dependence that the import found in the data, and that nobody declared.

    ``finding`` says it in words, and ``option`` is what would declare it.
    """

    columns: tuple[str, ...]
    finding: str
    option: str


@dataclass(frozen=True)
class Dependence:
    """A ``derived`` column is computed from others by its formula.

    It keeps its place among the features, as one that has no effect: what it adds to the score is
    part of other features' terms, or a joint term.
    """

    links: tuple[Link, ...] = ()
    derived: Mapping[str, Formula] = field(default_factory=dict)
    suspected: tuple[Suspicion, ...] = ()

    @cached_property
    def linked_columns(self) -> frozenset[str]:
        return frozenset(name for link in self.links for name in link.columns)

    def __bool__(self) -> bool:
        return bool(self.links or self.derived or self.suspected)
