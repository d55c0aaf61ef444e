"""Explanations as sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from xlcverify.claims.condition_text import equality
from xlcverify.model.links import cells_of
from xlcverify.results.base import ReadOnly
from xlcverify.support.text import literal

MOST_LINES = 40


@dataclass(frozen=True)
class Witness:
    """Cells for a CXp's features, and the class that the row gets with them; under ``versus``, of the two."""

    changes: Mapping[str, str | None]
    prediction: str


def witnesses_of(found: Iterable[tuple[Mapping[str, str | None], str]]) -> tuple[Witness, ...]:
    return tuple(Witness(ReadOnly(changes), label) for changes, label in found)


def witness_fields(witnesses: Sequence[Witness]) -> dict[str, Any]:
    listed = [{"changes": dict(w.changes), "prediction": w.prediction} for w in witnesses]
    return {"witnesses": listed} if listed else {}


def witness_at(result: Any, place: int) -> tuple[Mapping[str, str | None], str]:
    """The cells and the class to print for a result's CXp."""
    if result.witnesses:
        witness = result.witnesses[place]
        return witness.changes, result._other if result.versus else literal(witness.prediction)
    return result.changes, result._other


def rule_lines(axp: Sequence[str], conditions: Mapping[str, str], outcome: str) -> Iterator[str]:
    if not axp:
        yield f"  ALWAYS {outcome}, whatever the features are"
        return
    for place, name in enumerate(axp[:MOST_LINES]):
        yield f"  {'AND ' if place else 'IF  '} {conditions[name]}"
    if len(axp) > MOST_LINES:
        yield f"  AND  {len(axp) - MOST_LINES:,} more conditions (the JSON record has them all)"
    yield f"  THEN {outcome}"


def change_text(name: str, changes: Mapping[str, str | None]) -> str:
    """A link's is that of each of its columns."""
    settings = [equality(column, cell) for column, cell in cells_of(name, changes).items()]
    return " and ".join(settings) or literal(name)


def change_lines(
    cxp: Sequence[str], changes: Mapping[str, str | None], other: str
) -> Iterator[str]:
    """With a witness's values if the oracles gave any, and otherwise with the names alone."""
    for place, name in enumerate(cxp[:MOST_LINES]):
        yield f"  {'AND ' if place else 'SET ' if changes else 'VARY'} {change_text(name, changes)}"
    if len(cxp) > MOST_LINES:
        yield f"  AND  {len(cxp) - MOST_LINES:,} more features (the JSON record has them all)"
    yield f"  {'GETS' if changes else 'CAN GET'} {other}"
