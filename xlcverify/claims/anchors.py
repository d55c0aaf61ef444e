"""Another tool's rule with ranges, such as Anchor's. It speaks of every point that meets its conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from xlcverify.claims.distribution import Distribution
from xlcverify.claims.statements import Claim


@dataclass(frozen=True, kw_only=True)
class Condition:
    """A test of one column, which may be part of a link. ``text`` is how it was written."""

    text: str
    column: str


@dataclass(frozen=True, kw_only=True)
class Among(Condition):
    """The category is one of these, or if ``negated``, none of them. None is the missing value."""

    labels: tuple[str | None, ...]
    negated: bool = False


@dataclass(frozen=True, kw_only=True)
class Between(Condition):
    """The value is a number in this range, or a category that spells one. An end of None is unbounded."""

    lower: Fraction | None = None
    upper: Fraction | None = None
    lower_open: bool = False
    upper_open: bool = False


@dataclass(frozen=True)
class Anchor(Claim):
    """The row meets the conditions, and if it ``suffices``, every point that does gets its class.

    Unless ``least`` is None, at least that share of those points does, under the distribution.
    """

    conditions: Sequence[Condition]
    suffices: bool
    least: Fraction | None
    distribution: Distribution
