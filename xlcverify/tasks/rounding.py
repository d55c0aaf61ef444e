"""Warnings about claims that lie within the float model's rounding error.

Claims are proved about the exact model. Near its boundary, the original estimator may differ.
"""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile

from xlcverify.claims.statements import KIND_NAMES, Kind, Listing
from xlcverify.engine.search import Search
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.numbers import approximate
from xlcverify.support.text import plural


class RoundingBand:
    """Its methods add to ``warnings``. A model without a rounding ``error`` gets none."""

    def __init__(
        self, error: Fraction | None, search: Search, budget: Budget, warnings: list[str]
    ) -> None:
        self.error = error or Fraction(0)
        self._search, self._budget, self._warnings = search, budget, warnings

    @property
    def _named(self) -> str:
        return f"the float model's rounding error ({approximate(self.error, 2)})"

    def warn_of_prediction(self, classes: int) -> None:
        if self.error and self._search.is_close_call(self.error):
            other = "the other class" if classes == 2 else "another class"
            self._warnings.append(
                f"the score is within {self._named} of the boundary, "
                f"so the original estimator may predict {other}"
            )

    def warn_of_near_change(self) -> None:
        self._warnings.append(
            f"allowed changes bring the score within {self._named} of the boundary, "
            "so they may be enough for the original estimator"
        )

    def warn_of_slack(self, what: str, slack: Fraction) -> None:
        if self.error and slack <= self.error:
            self._warnings.append(
                f"the slack of {what} is within {self._named}, so the original estimator may differ there"
            )

    def warn_of_rule(self, what: str, sufficient: int) -> None:
        with suppress(OutOfBudgetError):
            if self.error and self._search.is_tight(
                "axp", sufficient, self.error, self._budget.share(0.2)
            ):
                self.warn_of_slack(what, Fraction(0))

    def warn_of_lists(self, listings: Mapping[Kind, Listing]) -> None:
        if not self.error:
            return
        for kind, listing in listings.items():
            if tight := self._tight_sets(kind, listing):
                self.warn_of_slack(plural(tight, KIND_NAMES[kind]), Fraction(0))
        if self._budget.remaining() <= 0 and any(listing.sets for listing in listings.values()):
            self._warnings.append(
                "the budget ran out, so a claim within the float model's rounding error may have been missed"
            )

    def _tight_sets(self, kind: Kind, listing: Listing) -> int:
        tight = 0
        with suppress(OutOfBudgetError):
            for mask in takewhile(lambda _: self._budget.remaining() > 0, listing.sets):
                tight += self._search.is_tight(kind, mask, self.error, self._budget)
        return tight
