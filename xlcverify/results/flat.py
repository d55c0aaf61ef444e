"""A result as one line of a spreadsheet."""

from collections.abc import Sequence

from xlcverify.model.numbers import digits
from xlcverify.results.attribution import Attribution
from xlcverify.results.base import Result, RowError
from xlcverify.results.certificate import Certificate
from xlcverify.results.explanation import Explanation
from xlcverify.results.probable import Precision
from xlcverify.results.rules import change_text

Cell = str | int | float | None
_COLUMNS = (
    "row",
    "id",
    "prediction",
    "verdict",
    "explanation",
    "count",
    "precision_lower",
    "precision_upper",
    "notes",
)


def header(names: Sequence[str], shares: str | None) -> list[Cell]:
    """``shares`` is ``ffa`` or ``wffa`` if each feature gets a column."""
    return [*_COLUMNS, *(f"{shares}: {name}" for name in (names if shares else ()))]


def line(result: Result | RowError, shares: str | None) -> list[Cell]:
    """Of a list of explanations it has the first, which is a smallest."""
    cells: dict[str, Cell] = {"row": result.row, "id": result.id, "verdict": result.verdict}
    if isinstance(result, RowError):
        cells["notes"] = result.error
        return [cells.get(column) for column in _COLUMNS]
    open_points = (o.detail for o in result.obligations if o.status != "confirmed")
    cells |= {
        "prediction": result.prediction,
        "notes": " | ".join([*open_points, *result.warnings]),
    }
    if isinstance(result, Explanation | Attribution) and result.count is not None:
        cells["count"] = result.count if result.count < 10**15 else digits(result.count)
    if isinstance(result, Explanation) and result.explanations:
        texts = (
            result.conditions.get(n) or change_text(n, result.changes)
            for n in result.explanations[0]
        )
        cells["explanation"] = " and ".join(texts)
    if isinstance(result, Certificate):
        cells["explanation"] = " and ".join(result.conditions[name] for name in result.axps[0])
    if isinstance(
        probable := result.paxp if isinstance(result, Certificate) else result, Precision
    ):
        cells["explanation"] = " and ".join(probable.conditions.values())
        cells["precision_lower"], cells["precision_upper"] = probable.precision
    values = (getattr(result, shares) if shares else None) or {}
    return [*(cells.get(column) for column in _COLUMNS), *values.values()]
