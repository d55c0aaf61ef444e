"""What the engine says about a row. Nothing here is believed until an oracle confirms it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.distribution import Distribution

Kind = Literal["axp", "cxp"]
KIND_NAMES: dict[Kind, str] = {"axp": "AXp", "cxp": "CXp"}
Minimality = Literal["local", "subset", "smallest"]
Rank = Literal["gap", "ffa", "shortfall"]
ActionOutcome = Literal["change", "impossible", "borderline"]


@dataclass(frozen=True)
class Listing:
    """Distinct explanations of one kind: perhaps all there are, or of the smallest size."""

    sets: Sequence[int]
    complete: bool = False
    smallest: bool = False


@dataclass(frozen=True)
class Sizes:
    """How many explanations there are, and their extreme sizes (None if there are none)."""

    count: int
    smallest: int | None
    largest: int | None


@dataclass(frozen=True)
class Shares:
    """The number of AXps, and each feature's FFA and WFFA in the model's order."""

    count: int
    ffa: Sequence[Fraction]
    wffa: Sequence[Fraction]


@dataclass(frozen=True)
class Probable:
    """A set's precision is within [lower, upper]; with ``delta``, it is a PAXp as well.

    ``conditions`` is as in :class:`Claims`.
    """

    fixed: int
    lower: Fraction
    upper: Fraction
    distribution: Distribution
    delta: Fraction | None = None
    minimal: Minimality | None = None
    conditions: Mapping[int, str] | None = None


@dataclass(frozen=True)
class Inflated:
    """A sufficient rule whose conditions cannot be wider, except by as much as they were ``narrowed``."""

    conditions: Mapping[int, str]
    narrowed: Mapping[int, Fraction]


@dataclass(frozen=True)
class Action:
    """The fewest allowed changes that flip the prediction by more than the model's rounding error.

    No multiple of a feature's step that is nearer the row's value would do. That is not
    claimed if a number has no step. ``before`` are cells said to be the row's.
    """

    constraints: Constraints
    outcome: ActionOutcome
    changes: Mapping[int, str] = field(default_factory=dict)
    steps: Mapping[int, Fraction] = field(default_factory=dict)
    before: Mapping[int, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Ranking:
    """The ``top`` features' scores, in order, and a smallest ``addition`` that makes them sufficient.

    ``ffa`` is every feature's, and is a claim of its own.
    """

    rank: Rank
    top: int
    scores: Mapping[int, Fraction]
    addition: int
    conditions: Mapping[int, str]
    reference: Distribution
    ffa: Sequence[Fraction]


@dataclass(frozen=True)
class Claims:
    """Everything in one record that can be true or false.

    ``conditions`` is the printed condition of each feature that occurs in a listed AXp, if the
    record prints rules.
    """

    prediction: str
    listings: Mapping[Kind, Listing] = field(default_factory=dict)
    conditions: Mapping[int, str] | None = None
    sizes: Mapping[Kind, Sizes] = field(default_factory=dict)
    shares: Shares | None = None
    probable: Probable | None = None
    inflated: Sequence[Inflated] = ()
    action: Action | None = None
    ranking: Ranking | None = None
