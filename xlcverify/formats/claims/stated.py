"""What a claim says, once it has been read. Features are by their places in the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.statements import Action, Inflated, Kind, Listing, Minimality
from xlcverify.formats.claims.stated_reasons import StatedReasons
from xlcverify.model.classifier import Value
from xlcverify.model.rows import RawRow

Cells = Mapping[int, str | None]


class Ends(NamedTuple):
    lower: Fraction
    upper: Fraction


@dataclass(frozen=True)
class StatedWitness:
    changes: Cells
    prediction: str | None


@dataclass(frozen=True)
class StatedLists:
    """Explanations, with the cells that are said to make each CXp change the prediction."""

    listings: Mapping[Kind, Listing] = field(default_factory=dict)
    changes: Cells = field(default_factory=dict)
    witnesses: Sequence[StatedWitness] = ()


@dataclass(frozen=True)
class StatedSizes:
    """``numbers`` has any of ``count``, ``smallest`` and ``largest``.

    They speak ``of_all`` the explanations, or else of some ``count`` of them.
    """

    kind: Kind
    numbers: Mapping[str, int]
    of_all: bool


@dataclass(frozen=True)
class StatedShares:
    """Attributions by key and feature. An ``estimate`` is not said to be any nearer than its ``margin``."""

    by_key: Mapping[str, Mapping[int, Fraction]]
    estimate: bool
    margin: Fraction | None


@dataclass(frozen=True)
class StatedRoles:
    """The features in every AXp and those in none. Of the ``undecided``, nothing is said."""

    necessary: int | None
    irrelevant: int | None
    undecided: int


@dataclass(frozen=True)
class Forbid:
    """The policy that a feature is in no AXp, said to be ``kept`` or breached."""

    feature: int
    kept: bool


@dataclass(frozen=True)
class MaxSize:
    """The policy that some AXp has at most so many features, said to be ``kept`` or breached."""

    most: int
    kept: bool


@dataclass(frozen=True)
class StatedNoFlip:
    """Whether changing only the named columns ``flips`` the decision, perhaps with a change that does.

    The model lacks those that are ``unused``. ``flips`` is None for an undecided policy, of which
    only the names are looked up, and ``derived`` is None if it is not stated.
    """

    names: tuple[str, ...]
    unused: tuple[str, ...]
    flips: bool | None
    witness: StatedWitness | None = None
    derived: Mapping[str, str | None] | None = None


@dataclass(frozen=True)
class StatedPrecision:
    """``distribution`` and ``fingerprint`` are None where the record leaves them to the user."""

    fixed: int
    interval: Ends | None
    exact: Fraction | None
    delta: Fraction | None
    minimal: Minimality | None
    distribution: str | None
    fingerprint: str | None


@dataclass(frozen=True)
class StatedAnchor:
    """A rule with ranges. Its conditions are still text, since they may name the terms of its row."""

    conditions: Sequence[str]
    precision: Fraction | None
    threshold: Fraction | None
    sufficient: bool


@dataclass(frozen=True)
class StatedCounterfactual:
    """New cells by the places of their columns, or else the ``whole`` changed row."""

    changes: Mapping[int, object] = field(default_factory=dict)
    whole: RawRow | None = None
    label: str | None = None
    minimal: Minimality | None = None


@dataclass(frozen=True, kw_only=True)
class Stated:
    """One claim as it was written. ``row`` is None for an ``Expl:`` line, which names no row.

    ``values`` has, for each feature of an ``Expl:`` line, the values that its text can stand for.
    ``error`` is why this claim alone cannot be judged. ``notes`` name what was skipped.
    If it ``is_unconstrained``, it is about the model without its links and exclusions.
    If it ``is_from_table``, it may have an ``id`` and no ``row`` until its row has been found.
    """

    number: int
    place: str
    row: int | None
    id: str | None = None
    error: str | None = None
    values: Mapping[int, frozenset[Value]] = field(default_factory=dict)
    bounds: Mapping[int, Ends] | None = None
    prediction: str | None = None
    versus: str | None = None
    lists: StatedLists = field(default_factory=StatedLists)
    conditions: Mapping[int, str] = field(default_factory=dict)
    inflated: Sequence[Inflated] = ()
    action: Action | None = None
    anchor: StatedAnchor | None = None
    counterfactual: StatedCounterfactual | None = None
    sizes: StatedSizes | None = None
    shares: StatedShares | None = None
    roles: StatedRoles | None = None
    policies: Sequence[Forbid | MaxSize] = ()
    no_flips: Sequence[StatedNoFlip] = ()
    precision: StatedPrecision | None = None
    reasons: StatedReasons | None = None
    is_from_table: bool = False
    is_gathered_by_id: bool = False  # It should have all of its applicant's lines.
    is_in_turn: bool = False  # It named no row, and has that of its place among the claims.
    notes: tuple[str, ...] = ()
    is_unconstrained: bool = False

    @property
    def listings(self) -> Mapping[Kind, Listing]:
        return self.lists.listings
