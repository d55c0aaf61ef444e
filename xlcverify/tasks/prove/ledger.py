"""The obligations of one property. What the engine offers and the oracle does not accept is unknown, not false."""

from collections.abc import Iterator
from contextlib import contextmanager

from xlcverify.claims.verdicts import Obligation, Status
from xlcverify.oracles.meaning.values import OutsideDomainError
from xlcverify.oracles.properties.parties import UnconvincedError
from xlcverify.support.budget import OutOfBudgetError


class Ledger:
    def __init__(self) -> None:
        self.obligations: list[Obligation] = []

    def enter(
        self, claim: str, oracle: str | None, detail: str, status: Status = "confirmed"
    ) -> None:
        self.obligations.append(Obligation(claim, status, oracle, detail))

    @contextmanager
    def attempting(self, claim: str) -> Iterator[None]:
        try:
            yield
        except OutOfBudgetError as error:
            self.enter(claim, None, str(error), "unknown")
        except (UnconvincedError, OutsideDomainError) as error:
            self.enter(claim, None, f"the oracle did not accept what was found: {error}", "unknown")
