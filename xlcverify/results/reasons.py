"""The result of ``reasons``."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xlcverify.claims.statements import Rank
from xlcverify.results.action import Change
from xlcverify.results.base import Result, shortened
from xlcverify.results.certificate import Evidence
from xlcverify.results.collection import Results
from xlcverify.results.precision import percentage, precision_fields
from xlcverify.support.numbers import format_ratio
from xlcverify.support.text import escaped, plural, prose


@dataclass(frozen=True)
class Reason:
    """``score`` is what it was ranked by. ``code`` and ``text`` are the user's, if there are any."""

    feature: str
    condition: str
    score: float
    score_exact: Fraction | None
    code: str | None
    text: str | None

    def __str__(self) -> str:
        words = " ".join(prose(part) for part in (self.code, self.text) if part)
        return f"{words}  ({self.condition})" if words else self.condition


@dataclass(frozen=True, kw_only=True, repr=False)
class Reasons(Result):
    """A row's top reasons, how much they explain, and what would change the outcome.

    ``addition`` is a smallest set that makes them sufficient, and ``conditions`` covers both.
    ``precision`` is as in ``Precision``, or None if it was not asked for.
    If ``counted``, they are ranked by an FFA that was confirmed without a list of the AXps.
    """

    rank: Rank
    top: int
    reasons: tuple[Reason, ...]
    addition: tuple[str, ...]
    conditions: Mapping[str, str]
    action: Change
    precision: tuple[float, float] | None = None
    precision_exact: Fraction | None = None
    distribution: str | None = None
    distribution_sha256: str | None = None
    reference: str | None = None
    counted: bool = False
    _evidence: Evidence | None = None

    @property
    def sufficient(self) -> bool:
        return not self.addition

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "rank": self.rank,
            "top": self.top,
            "reasons": [
                vars(r) | {"score_exact": r.score_exact and format_ratio(r.score_exact)}
                for r in self.reasons
            ],
            "sufficient": self.sufficient,
            "addition": list(self.addition),
            "conditions": dict(self.conditions),
            "action": self.action.to_dict(),
        }
        fields |= {"reference": self.reference} if self.reference else {}
        fields |= {"counted": True} if self.counted else {}
        return fields | (precision_fields(self) if self.precision else {})

    def _ranked_by(self) -> str:
        if self.rank == "gap":
            return f"gap to the best value for {self.action._other}"
        return "FFA" if self.rank == "ffa" else f"shortfall against {escaped(self.reference or '')}"

    def _body(self) -> Iterator[str]:
        if not self.reasons and self.sufficient:
            yield f"No reasons: it is {self._outcome} whatever the features are."
            return
        if not self.reasons:
            needed = shortened([self.conditions[name] for name in self.addition], " and ", 12)
            yield f"No feature alone has a {self._ranked_by()}, so none is ranked."
            yield f"A guarantee of {self._outcome} needs: {needed}"
            yield from self.action._lines()
            return
        yield f"{plural(len(self.reasons), 'reason')}, ranked by {self._ranked_by()}:"
        yield from (f"  {place}. {reason}" for place, reason in enumerate(self.reasons, 1))
        yield from self._how_much_they_explain()
        yield from self.action._lines()

    def _how_much_they_explain(self) -> Iterator[str]:
        is_one = len(self.reasons) == 1
        these = "this reason" if is_one else "these reasons"
        if self.precision and self.precision_exact != 1:
            share, law = percentage(self.precision, self.precision_exact), self.distribution or ""
            yield (
                f"With {these} alone, {share} of cases get {self._outcome} "
                f"(other features independent, {escaped(law)})."
            )
        if self.sufficient:
            verb = "guarantees" if is_one else "guarantee"
            yield f"{these.capitalize()} {verb} {self._outcome}, whatever the rest is."
            return
        conditions = plural(len(self.reasons) + len(self.addition), "condition")
        added = shortened([self.conditions[name] for name in self.addition], " and ", 12)
        yield (
            f"{these.capitalize()} {'is' if is_one else 'are'} {len(self.reasons):,} of {conditions} "
            f"that together guarantee {self._outcome}."
        )
        yield f"The guarantee also needs: {added}"

    def _what_is_confirmed(self) -> str:
        share = ", the share of cases" if self.precision and self.precision_exact != 1 else ""
        return f": the decision, the ranking{share}, the guarantee and the advice"


class NoRows(Results[Reasons]):
    """Every row was read, and none has the class that was asked for. That is no error."""

    @property
    def exit_code(self) -> int:
        return 0
