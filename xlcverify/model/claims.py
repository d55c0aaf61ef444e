"""What the engine says about a row. Nothing here is believed until an oracle confirms it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from xlcverify.model.distribution import Distribution
from xlcverify.model.sets import Kind

Minimality = Literal["local", "subset", "smallest"]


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
