"""Explanations as sentences."""

from collections.abc import Iterator, Mapping, Sequence

from xlcverify.model.conditions import equality
from xlcverify.model.text import literal

MOST_LINES = 40


def rule_lines(axp: Sequence[str], conditions: Mapping[str, str], prediction: str) -> Iterator[str]:
    if not axp:
        yield f"  ALWAYS {literal(prediction)}, whatever the features are"
        return
    for place, name in enumerate(axp[:MOST_LINES]):
        yield f"  {'AND ' if place else 'IF  '} {conditions[name]}"
    if len(axp) > MOST_LINES:
        yield f"  AND  {len(axp) - MOST_LINES:,} more conditions (the JSON record has them all)"
    yield f"  THEN {literal(prediction)}"


def change_text(name: str, changes: Mapping[str, str | None]) -> str:
    return equality(name, changes[name]) if name in changes else literal(name)


def change_lines(
    cxp: Sequence[str], changes: Mapping[str, str | None], other: str
) -> Iterator[str]:
    """With a witness's values if the oracles gave any, and otherwise with the names alone."""
    for place, name in enumerate(cxp[:MOST_LINES]):
        yield f"  {'AND ' if place else 'SET ' if changes else 'VARY'} {change_text(name, changes)}"
    if len(cxp) > MOST_LINES:
        yield f"  AND  {len(cxp) - MOST_LINES:,} more features (the JSON record has them all)"
    yield f"  {'GETS' if changes else 'CAN GET'} {literal(other)}"
