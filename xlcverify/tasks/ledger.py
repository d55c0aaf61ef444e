"""All that the oracles have found about one subject, and all that was left open."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from xlcverify.claims.statements import Claim
from xlcverify.claims.subjects import RowSubject
from xlcverify.claims.tree_splits import Guidance
from xlcverify.claims.verdicts import Obligation
from xlcverify.oracles.findings import Findings
from xlcverify.support.budget import Budget


class Ledger:
    """``obligations`` decide the verdict. ``findings`` hold the claims that a record may state."""

    def __init__(self, subject: RowSubject, budget: Budget, *, check: bool) -> None:
        self._subject, self._budget, self._check = subject, budget, check
        self.guidance: Guidance | None = None
        self.obligations: list[Obligation] = []
        self.findings: list[Findings] = []

    def _ask(self, claims: Sequence[Claim], share: float = 1) -> Findings:
        from xlcverify.oracles.confirm import confirm  # An unchecked run never loads the oracles.

        return confirm(self._subject, claims, self._budget.share(share), self.guidance)

    def _enter(self, obligation: Obligation) -> None:
        if obligation not in self.obligations:
            self.obligations.append(obligation)

    def _record(self, findings: Findings) -> Findings:
        self.findings.append(findings)
        for obligation in findings.obligations:
            self._enter(obligation)
        return findings

    def confirm(self, claims: Sequence[Claim]) -> Findings:
        """Put the claims to the oracles, unless the checks are off."""
        return self._record(self._ask(claims)) if self._check else Findings()

    def confirm_or_withdraw(self, claims: Sequence[Claim], share: float) -> Findings | None:
        """In a share of the time left. Claims that are left open, with none refuted, are as if never made."""
        findings = self._ask(claims, share)
        statuses = {obligation.status for obligation in findings.obligations}
        return None if statuses - {"confirmed"} == {"unknown"} else self._record(findings)

    def confirm_or_weaken(
        self, claims: Sequence[Claim], weaker: Sequence[Claim], doubtful: str
    ) -> bool:
        """If the obligation named ``doubtful`` stays unknown, the weaker claims are tried.

        Returns whether it is confirmed for them, in which case they are entered instead.
        """

        def is_open(findings: Findings) -> bool:
            return any(o.claim == doubtful and o.status == "unknown" for o in findings.obligations)

        if not self._check:
            return False
        findings = self._ask(claims)
        if is_open(findings) and self._budget.remaining() > 0:
            second = self._ask(weaker)
            if second.confirmed(doubtful):
                self._record(second)
                return True
        self._record(findings)
        return False

    def confirm_sample(self, claims: Sequence[Claim]) -> Findings:
        """A sample's obligations are named apart, since they speak for no other explanation."""
        if not self._check:
            return Findings()
        findings = self._ask(claims)
        for found in findings.obligations:
            named = replace(
                found, claim=f"sample-{found.claim}", detail=f"in a sample, {found.detail}"
            )
            self._enter(found if found.claim == "prediction" else named)
        return findings

    def establishes(self, claims: Sequence[Claim], share: float = 1) -> bool:
        """Whether the oracles confirm facts that other claims will be compared with. Nothing is entered."""
        return len(self._ask(claims, share).upheld) == len(claims)

    def settle(self, claim: str, oracle: str, check: Callable[[], str]) -> None:
        """Enter a comparison with such facts."""
        findings = Findings()
        findings.settle(claim, oracle, check)
        self.obligations += findings.obligations

    def leave_open(self, claim: str, why: str) -> None:
        """Enter that something asked for was not done, which rules out ``certified``."""
        self.obligations.append(Obligation(claim, "unknown", None, why))
