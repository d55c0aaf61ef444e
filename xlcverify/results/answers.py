"""What ``verify`` answers about reasons that somebody else gave."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xlcverify.claims.statements import Rank
from xlcverify.results.precision import percentage, precision_fields
from xlcverify.support.numbers import approximate, format_ratio
from xlcverify.support.text import escaped, literal


def yes_or_no(answer: bool | None) -> str:
    return "not settled" if answer is None else "yes" if answer else "no"


@dataclass(frozen=True)
class WeighedReason:
    """``reason`` is its code, or else its feature or text. It stands for the ``features``."""

    reason: str
    features: tuple[str, ...]
    score_exact: Fraction
    in_favour: bool

    def __str__(self) -> str:
        names = ", ".join(map(literal, self.features))
        covers = "" if self.features in ((), (self.reason,)) else f" ({names})"
        return f"{literal(self.reason)}{covers}: {approximate(self.score_exact)}"


@dataclass(frozen=True, kw_only=True)
class Answers:
    """The oracles confirmed each of these, even if the verdict is ``refuted``.

    ``sufficient`` and ``precision`` are None if they did not, or if no precision was taken.
    """

    rank: Rank
    reasons: tuple[WeighedReason, ...]
    are_top: bool
    in_order: bool
    sufficient: bool | None
    precision: tuple[float, float] | None = None
    precision_exact: Fraction | None = None
    distribution: str | None = None
    distribution_sha256: str | None = None
    _knows_favour: bool = True

    @property
    def in_favour(self) -> tuple[str, ...]:
        """The reasons that are in the applicant's favour."""
        return tuple(reason.reason for reason in self.reasons if reason.in_favour)

    def to_dict(self) -> dict[str, Any]:
        reasons = [
            {
                "reason": reason.reason,
                "features": list(reason.features),
                "score_exact": format_ratio(reason.score_exact),
            }
            for reason in self.reasons
        ]
        return {
            "rank": self.rank,
            "reasons": reasons,
            "are_top": self.are_top,
            "in_order": self.in_order,
            "in_favour": list(self.in_favour),
            "sufficient": self.sufficient,
        } | (precision_fields(self) if self.precision else {})

    def _lines(self) -> Iterator[str]:
        measure = "FFA" if self.rank == "ffa" else self.rank
        yield f"Reasons given, each with its {measure}:" if self.reasons else "No reason was given."
        yield from (f"  {place}. {reason}" for place, reason in enumerate(self.reasons, 1))
        disorder = ", but in another order" if self.are_top and not self.in_order else ""
        yield f"The top ones: {yes_or_no(self.are_top)}{disorder}"
        if self._knows_favour:
            yield f"In the applicant's favour: {', '.join(map(literal, self.in_favour)) or 'none'}"
        yield f"Sufficient: {yes_or_no(self.sufficient)}"
        if self.precision:
            share, law = percentage(self.precision, self.precision_exact), self.distribution or ""
            yield f"Precision: {share} (other features independent, {escaped(law)})"
