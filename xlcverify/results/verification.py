"""The result of ``verify``."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from xlcverify.results.answers import Answers
from xlcverify.results.base import Result, RowError
from xlcverify.results.collection import Results
from xlcverify.results.precision import percentage
from xlcverify.support.text import escaped

if TYPE_CHECKING:
    from xlcverify.results.flat import Layout


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification(Result):
    """One claim's verdict. ``claim`` counts from 1, and ``prediction`` is the model's own.

    ``answers`` is what was found of its reasons, if it has any.
    ``anchor_precision`` has bounds on the true precision of a rule with ranges, if any were found.
    ``_notes`` are those of the warnings that are about how the claim was read.
    """

    claim: int
    answers: Answers | None = None
    anchor_precision: tuple[float, float] | None = None
    _place: str
    _distribution: str = ""
    _notes: tuple[str, ...] = ()

    def _fields(self) -> dict[str, Any]:
        measured = self.anchor_precision
        fields: dict[str, Any] = {"claim": self.claim}
        fields |= {"answers": self.answers.to_dict()} if self.answers else {}
        return fields | ({"anchor_precision": list(measured)} if measured else {})

    def _body(self) -> Iterator[str]:
        source = "" if self._place == f"claim {self.claim}" else f", from {escaped(self._place)}"
        yield f"Claim {self.claim}{source}"
        if self.answers:
            yield from self.answers._lines()
        if self.anchor_precision is not None:
            share = percentage(self.anchor_precision, None)
            yield f"True precision of the rule: {share} ({escaped(self._distribution)})"


def without_repeated_notes(
    results: Iterable[Verification | RowError],
) -> Iterator[Verification | RowError]:
    """For a person to read. A tool writes the same keys in every record, and once is enough to say so."""
    told: set[str] = set()
    for result in results:
        if isinstance(result, RowError):
            yield result
            continue
        yield replace(result, warnings=tuple(w for w in result.warnings if w not in told))
        told.update(result._notes)


class Verifications(Results[Verification]):
    """One result per claim, in the claims' order. ``unclaimed`` are the rows that have none."""

    _noun = "claim"

    def __init__(
        self,
        results: Iterable[Verification | RowError],
        unclaimed: Iterable[int],
        *,
        _layout: "Layout | None" = None,
    ) -> None:
        super().__init__(results, _layout=_layout)
        self.unclaimed = tuple(unclaimed)
