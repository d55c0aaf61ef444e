"""What a record or a table says of a row's reasons, once it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from xlcverify.claims.sent_reasons import SentReason
from xlcverify.claims.statements import Rank

MOST_REASONS = 1000


@dataclass(frozen=True)
class StatedReason:
    """In an export only the ``condition`` says which feature the reason is about."""

    sent: SentReason
    condition: str | None = None
    score: Fraction | None = None
    score_exact: Fraction | None = None


@dataclass(frozen=True, kw_only=True)
class StatedReasons:
    """What is None is not stated.

    If it ``is_by_feature``, as this tool's own are, features that share a code were ranked apart.
    ``precision`` is an export's interval, which is over the user's distribution.
    """

    reasons: Sequence[StatedReason]
    is_ordered: bool
    is_by_feature: bool
    rank: Rank | None = None
    reference: str | None = None
    top: int | None = None
    sufficient: bool | None = None
    addition: int | None = None
    precision: tuple[Fraction, Fraction] | None = None
