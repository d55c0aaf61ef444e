"""The list of obligations that the checks of one subject write to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from xlcverify.claims.sent_reasons import Appraisal
from xlcverify.claims.statements import Breach, Claim
from xlcverify.claims.verdicts import Obligation
from xlcverify.support.budget import OutOfBudgetError


class RefutedError(Exception):
    """A claim is false, and here is why."""

    def __init__(self, detail: str, **counterexample: Any) -> None:
        super().__init__(detail)
        self.counterexample = counterexample


@dataclass
class Findings:
    """``upheld`` are the claims whose every obligation was confirmed.

    ``changes`` is the witness's cell for each feature of a confirmed CXp. Where one cell does not
    serve every CXp, ``witnesses`` has each one's cells and their class. ``breach`` is the witness
    for a ``NoFlip`` that flips.
    ``appraisal`` is what was found of reasons that somebody else gave.
    ``precision`` has the bounds that were proved on that of a rule with ranges.
    ``escapes`` are the witnesses, by feature, which show that no smaller addition completes some reasons.
    """

    obligations: list[Obligation] = field(default_factory=list)
    upheld: list[Claim] = field(default_factory=list)
    changes: Mapping[str, str | None] = field(default_factory=dict)
    witnesses: Sequence[tuple[Mapping[str, str | None], str]] = ()
    breach: Breach | None = None
    appraisal: Appraisal | None = None
    precision: tuple[Fraction, Fraction] | None = None
    escapes: list[dict[str, str | None]] = field(default_factory=list)

    def confirmed(self, *claims: str) -> bool:
        return set(claims) <= {o.claim for o in self.obligations if o.status == "confirmed"}

    def settle(
        self, claim: str, oracle: str, check: Callable[[], str], needs: tuple[str, ...] = ()
    ) -> None:
        """Run a check, which returns what it confirmed. Any other ending is not a confirmation."""
        if lacking := [need for need in needs if not self.confirmed(need)]:
            outcome = Obligation(
                claim, "unknown", oracle, f"it rests on {lacking[0]}, which is not confirmed"
            )
        else:
            try:
                outcome = Obligation(claim, "confirmed", oracle, check())
            except RefutedError as error:
                outcome = Obligation(claim, "refuted", oracle, str(error), error.counterexample)
            except OutOfBudgetError as error:
                outcome = Obligation(claim, "unknown", oracle, str(error))
        self.obligations.append(outcome)
