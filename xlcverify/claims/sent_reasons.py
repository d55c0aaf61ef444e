"""Reasons that somebody else gave for a decision, and what the oracles find of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from xlcverify.claims.distribution import Distribution
from xlcverify.claims.statements import Claim, Rank

SharedCodes = Literal["best", "sum"]
"""How a code that covers several features is scored: as the best of them, or as their sum."""

WordingLines = Mapping[tuple[str, object, object], tuple[str | None, str | None]]
"""A code and a text by feature name, value and class, where ``...`` stands for any value or class."""


@dataclass(frozen=True)
class SentReason:
    """It stands for its ``feature``, or else for every feature that has its code or text in this row.

    A lower ``place`` comes first, and reasons may share one.
    """

    place: int
    feature: str | None = None
    code: str | None = None
    text: str | None = None

    @property
    def label(self) -> str:
        return self.code or self.feature or self.text or ""


@dataclass(frozen=True)
class SentReasons(Claim):
    """The reasons fit the row, none is in the applicant's favour, and none that is left out outranks one.

    They are sorted by place, and if ``is_ordered`` their scores never rise from one place to the next.
    If a number was ``due``, there are that many, or all that the row has.
    ``ffa`` is every feature's, and is a claim of its own.
    """

    reasons: Sequence[SentReason]
    rank: Rank
    reference: Distribution
    ffa: Sequence[Fraction]
    wording: WordingLines
    shared_codes: SharedCodes
    due: int | None
    is_ordered: bool


@dataclass(frozen=True)
class Weighed:
    """One reason, with the set of ``features`` that it stands for."""

    label: str
    features: int
    score: Fraction
    in_favour: bool


@dataclass(frozen=True)
class Appraisal:
    """The oracles' own answers, which hold whether or not the claim does.

    ``rank`` is gap in place of shortfall if no feature falls short of its mean.
    ``fixed`` has the features of all the reasons. ``sufficient`` is None if it was not settled.
    """

    rank: Rank
    reasons: Sequence[Weighed]
    fixed: int
    are_top: bool
    in_order: bool
    sufficient: bool | None = None
