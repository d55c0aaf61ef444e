"""What the engine or another tool says. Nothing here is believed until an oracle confirms it.

Each kind of ``Claim`` has its check in ``oracles/checks``. Features are indexes, and sets of
them are bit sets.
"""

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
ActionOutcome = Literal["change", "impossible", "borderline", "deletion", "undecided"]


class Claim:
    """Something that is true or false of a subject."""


@dataclass(frozen=True)
class Prediction(Claim):
    """The row's class. ``bounds`` has, by name, the intervals that were widened to take in the row.

    With text, ``counts`` has the features that are terms, in their order, and ``text_domain`` says
    how they may vary.
    """

    label: str
    bounds: Mapping[str, tuple[str, str]]
    counts: Mapping[str, int] = field(default_factory=dict)
    text_domain: str | None = None


@dataclass(frozen=True)
class Listing:
    """Distinct explanations of one kind: perhaps all there are, or of the smallest size."""

    sets: Sequence[int]
    complete: bool = False
    smallest: bool = False


@dataclass(frozen=True)
class Explanations(Claim):
    """Lists of AXps, of CXps, or of both, which then help to confirm each other.

    If rules are printed, ``conditions`` has the text for each feature of a listed AXp.
    """

    listings: Mapping[Kind, Listing]
    conditions: Mapping[int, str] | None = None


@dataclass(frozen=True)
class Flip:
    """A whole row of cells that gets another class: ``label``, if that is stated."""

    cells: Sequence[str | None]
    label: str | None


@dataclass(frozen=True)
class Flips(Claim):
    """Another tool's witnesses for its CXps."""

    flips: Sequence[Flip]


@dataclass(frozen=True)
class NoFlip(Claim):
    """Changing only the named features never alters the decision, unless ``flipping`` is given.

    Then changing those does, and they are among the named ones. A name that is no feature of the
    row, such as a column that the model never uses, changes nothing.
    """

    names: tuple[str, ...]
    flipping: int | None


@dataclass(frozen=True)
class Breach:
    """The oracles' witness for a ``NoFlip`` that flips: cells, their class, and the derived cells that follow."""

    changes: Mapping[str, str | None]
    label: str
    derived: Mapping[str, str | None]


@dataclass(frozen=True)
class Sizes:
    """How many explanations there are, and their extreme sizes (None if there are none)."""

    count: int
    smallest: int | None
    largest: int | None


@dataclass(frozen=True)
class Count(Claim):
    """The sizes of a list that is claimed before it."""

    kind: Kind
    sizes: Sizes


@dataclass(frozen=True)
class Shares(Claim):
    """The number of AXps, and each feature's FFA and WFFA in the model's order.

    It is confirmed from the complete list of AXps that is claimed before it.
    """

    count: int
    ffa: Sequence[Fraction]
    wffa: Sequence[Fraction]


@dataclass(frozen=True)
class UnlistedCount(Count):
    """The sizes of all the explanations of a binary additive model's row, with no list of them."""


@dataclass(frozen=True)
class UnlistedShares(Shares):
    """The shares of a binary additive model's row, with no list of its AXps."""


@dataclass(frozen=True)
class Probable(Claim):
    """A set's precision is within [lower, upper]; with ``delta``, it is a PAXp as well.

    ``conditions`` is as in :class:`Explanations`.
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
class InflatedRules(Claim):
    rules: Sequence[Inflated]


@dataclass(frozen=True)
class Action(Claim):
    """The fewest allowed changes that flip the prediction by more than the model's rounding error.

    No multiple of a feature's step that is nearer the row's value would do. That is not
    claimed if a number has no step. ``before`` are cells said to be the row's.

    ``edited`` has, by column, documents that carry the changes out. For a ``deletion`` there are no
    changes: the documents lack the ``deleted`` words and flip the prediction, and fewer may do too.
    ``undecided`` claims nothing.

    ``derived``, unless it is None, has the new cell of just those derived columns that the changes move.

    An ``impossible`` one ``comes_close`` if allowed changes bring the score within the rounding error
    of the boundary. That is for a warning, and is no claim.
    """

    constraints: Constraints
    outcome: ActionOutcome
    changes: Mapping[int, str] = field(default_factory=dict)
    steps: Mapping[int, Fraction] = field(default_factory=dict)
    before: Mapping[int, str | None] = field(default_factory=dict)
    edited: Mapping[str, str] = field(default_factory=dict)
    deleted: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    derived: Mapping[str, str | None] | None = None
    comes_close: bool = False


@dataclass(frozen=True)
class Ranking(Claim):
    """The ``top`` features' scores, in order, and a smallest ``addition`` that makes them sufficient.

    ``ffa`` is every feature's, and is a claim of its own. ``wording`` is the user's table of codes
    and texts, by feature name, value and class, where ``...`` stands for any value or class.
    """

    rank: Rank
    top: int
    scores: Mapping[int, Fraction]
    addition: int
    conditions: Mapping[int, str]
    reference: Distribution
    ffa: Sequence[Fraction]
    wording: Mapping[tuple[str, object, object], tuple[str | None, str | None]] = field(
        default_factory=dict
    )
