"""The result of ``verify``."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from xlcverify.model.text import escaped
from xlcverify.results.base import Result, RowError
from xlcverify.results.collection import Results


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification(Result):
    """One claim's verdict. ``claim`` counts from 1, and ``prediction`` is the model's own."""

    claim: int
    _place: str

    def _fields(self) -> dict[str, Any]:
        return {"claim": self.claim}

    def _body(self) -> Iterator[str]:
        yield f"Claim {self.claim}, from {escaped(self._place)}"


class Verifications(Results[Verification]):
    """One result per claim, in the claims' order. ``unclaimed`` are the rows that have none."""

    _noun = "claim"

    def __init__(
        self, results: Iterable[Verification | RowError], unclaimed: Iterable[int]
    ) -> None:
        super().__init__(results)
        self.unclaimed = tuple(unclaimed)
