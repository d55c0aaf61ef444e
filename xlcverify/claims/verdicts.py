"""Obligations, and the one place that turns them into a verdict and an exit code."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["confirmed", "refuted", "unknown"]
Verdict = Literal["certified", "refuted", "inconclusive", "unchecked", "error"]

EXIT_REFUTED = 1
EXIT_BAD_INPUT = 2
EXIT_INCONCLUSIVE = 3
EXIT_FAULT = 70
EXIT_INTERRUPTED = 130


@dataclass(frozen=True)
class Obligation:
    """One claim in a record, and what an oracle found.

    A refuted one has a ``counterexample``; ``docs/verdicts.md`` lists its keys.
    """

    claim: str
    status: Status
    oracle: str | None
    detail: str
    counterexample: Mapping[str, Any] | None = None


def verdict_of(
    obligations: Sequence[Obligation], *, checked: bool, basis: str = "prediction"
) -> Verdict:
    """``certified`` needs every obligation confirmed, and among them the one that the rest build on.

    For a row, that ``basis`` is its prediction.
    """
    statuses = {obligation.status for obligation in obligations}
    if "refuted" in statuses:
        return "refuted"
    if statuses - {"confirmed"}:
        return "inconclusive"
    if not checked:
        return "unchecked"
    return "certified" if any(o.claim == basis for o in obligations) else "inconclusive"


def exit_code(verdicts: Iterable[Verdict]) -> int:
    seen = set(verdicts)
    if "refuted" in seen:
        return EXIT_REFUTED
    if "error" in seen or not seen:
        return EXIT_BAD_INPUT
    return EXIT_INCONCLUSIVE if "inconclusive" in seen else 0
