"""A result as one line of a spreadsheet."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from xlcverify.claims.policies import policy_lines
from xlcverify.claims.text_domains import TEXT_DOMAINS
from xlcverify.results.answers import yes_or_no
from xlcverify.results.attribution import Attribution
from xlcverify.results.base import Result, RowError
from xlcverify.results.batch import Columns, Heads
from xlcverify.results.certificate import Certificate
from xlcverify.results.explanation import Explanation
from xlcverify.results.precision import Precision
from xlcverify.results.reasons import Reasons
from xlcverify.results.rules import change_text, witness_at
from xlcverify.results.verification import Verification
from xlcverify.support.numbers import digits
from xlcverify.support.typed_columns import Cell, Column

_ROW = Column("row", "int64")
_OUTCOME = (Column("prediction"), Column("verdict"))
_PRECISION = (Column("precision_lower", "float64"), Column("precision_upper", "float64"))
_NOTES = Column("notes")
# A count is text where a column has one type, as in a record, since it may have hundreds of digits.
_COLUMNS = (
    _ROW,
    Column("id"),
    *_OUTCOME,
    Column("explanation"),
    Column("count"),
    *_PRECISION,
    _NOTES,
)
_AFTER_REASONS = (Column("sufficient"), *_PRECISION, Column("addition"), Column("change"))
_REASON_PARTS = ("code", "reason", "condition")
_ANSWERS = (
    *map(Column, ("rank", "reasons", "are_top", "in_order", "in_favour", "sufficient")),
    *_PRECISION,
)


def _notes(result: Result) -> str:
    open_points = (o.detail for o in result.obligations if o.status != "confirmed")
    rival = [] if result.versus is None else [f"against {result.versus} alone"]
    policies = policy_lines({"policies": result.policies})
    domain = [] if result.text_domain is None else [TEXT_DOMAINS[result.text_domain]]
    return " | ".join([*rival, *domain, *open_points, *result.warnings, *policies])


def _line(result: Result | RowError, shares: str | None) -> list[Cell]:
    """Of a list of explanations it has the first, which is a smallest."""
    cells: dict[str, Cell] = {"row": result.row, "id": result.id, "verdict": result.verdict}
    if isinstance(result, RowError):
        cells["notes"] = result.error
        return [cells.get(column.name) for column in _COLUMNS]
    cells |= {"prediction": result.prediction, "notes": _notes(result)}
    if isinstance(result, Explanation | Attribution) and result.count is not None:
        cells["count"] = result.count if result.count < 10**15 else digits(result.count)
    if isinstance(result, Explanation) and result.explanations:
        texts = (
            result.conditions.get(n) or change_text(n, witness_at(result, 0)[0])
            for n in result.explanations[0]
        )
        cells["explanation"] = " and ".join(texts)
    if isinstance(result, Explanation) and result.inflated:
        cells["explanation"] = " and ".join(result.inflated[0].conditions.values())
    if isinstance(result, Explanation) and result.action:
        cells["explanation"] = result.action._summary()
    if isinstance(result, Certificate) and result.axps:
        cells["explanation"] = " and ".join(result.conditions[name] for name in result.axps[0])
    if isinstance(
        probable := result.paxp if isinstance(result, Certificate) else result, Precision
    ):
        cells["explanation"] = " and ".join(probable.conditions.values())
        cells["precision_lower"], cells["precision_upper"] = probable.precision
    if isinstance(result, Verification) and result.anchor_precision:
        cells["precision_lower"], cells["precision_upper"] = result.anchor_precision
    values = (getattr(result, shares) if shares else None) or {}
    return [*(cells.get(column.name) for column in _COLUMNS), *values.values()]


def _notes_of(heads: Heads) -> list[str]:
    return list(map(" | ".join, heads.warnings))


def explanation_columns(
    heads: Heads, explanations: Sequence[str | None], counts: Sequence[int]
) -> Columns:
    """A batch's lines, with one explanation or none in each."""
    verdicts, blank = ["unchecked"] * len(counts), [None] * len(counts)
    start = heads.rows, heads.ids, heads.predictions, verdicts
    return [*start, explanations, counts, blank, blank, _notes_of(heads)]


class Layout(NamedTuple):
    """A line may stop short of the last columns. ``line`` must pickle, since ``Results`` keep it."""

    columns: Sequence[Column]
    line: Callable[[Any], list[Cell]]


def _line_with_own_shares(result: Result | RowError, shares: str) -> list[Cell]:
    values = getattr(result, shares, None) or {}
    ranked = sorted(values.items(), key=lambda item: -item[1])
    return [
        *_line(result, None),
        " | ".join(f"{name}: {share:.6g}" for name, share in ranked if share),
    ]


def plain_layout(names: Sequence[str] | None, shares: str | None) -> Layout:
    """``shares`` is ``ffa`` or ``wffa`` if each feature gets a column.

    ``names`` is None if each row has its own features, whose shares then go into one cell.
    """
    if names is None and shares:
        return Layout([*_COLUMNS, Column(shares)], partial(_line_with_own_shares, shares=shares))
    extra = (Column(f"{shares}: {name}", "float64") for name in (names or () if shares else ()))
    return Layout([*_COLUMNS, *extra], partial(_line, shares=shares))


def _reasons_line(result: Result | RowError, top: int, has_id: bool) -> list[Cell]:
    start: list[Cell] = [result.row, result.id] if has_id else [result.row]
    width = top * len(_REASON_PARTS)
    if not isinstance(result, Reasons):
        error = result.error if isinstance(result, RowError) else None
        return [*start, None, result.verdict, *[None] * (width + len(_AFTER_REASONS)), error]
    cells = [c for r in result.reasons for c in (r.code, r.text or r.feature, r.condition)]
    return [
        *(*start, result.prediction, result.verdict, *cells),
        *[None] * (width - len(cells)),
        "yes" if result.sufficient else "no",
        *(result.precision or (None, None)),
        " and ".join(result.conditions[name] for name in result.addition),
        result.action._summary(),
        _notes(result),
    ]


def reasons_columns(
    heads: Heads,
    reasons: Columns,
    precisions: Columns,
    additions: Sequence[str],
    changes: Sequence[str],
    *,
    has_id: bool,
) -> Columns:
    """A batch's lines. Of ``reasons`` there are three columns to a reason."""
    start = [heads.rows, heads.ids] if has_id else [heads.rows]
    outcome = heads.predictions, ["unchecked"] * len(additions)
    sufficient = ["no" if addition else "yes" for addition in additions]
    return [
        *start,
        *outcome,
        *reasons,
        sufficient,
        *precisions,
        additions,
        changes,
        _notes_of(heads),
    ]


def reasons_layout(top: int, id_column: str | None) -> Layout:
    """Each reason has its code, the user's text or else its feature, and its condition."""
    each = [Column(f"{part}_{n}") for n in range(1, top + 1) for part in _REASON_PARTS]
    ids = [Column(id_column)] if id_column else []
    columns = [_ROW, *ids, *_OUTCOME, *each, *_AFTER_REASONS, _NOTES]
    return Layout(columns, partial(_reasons_line, top=top, has_id=bool(ids)))


def _answers_line(result: Result | RowError, has_id: bool) -> list[Cell]:
    start: list[Cell] = [result.row, result.id] if has_id else [result.row]
    cells: list[Cell] = [None] * len(_ANSWERS)
    if isinstance(result, RowError):
        return [*start, None, result.verdict, *cells, result.error]
    if isinstance(result, Verification) and (answers := result.answers):
        cells = [
            answers.rank,
            " | ".join(reason.reason for reason in answers.reasons),
            yes_or_no(answers.are_top),
            yes_or_no(answers.in_order),
            " | ".join(answers.in_favour),
            yes_or_no(answers.sufficient),
            *(answers.precision or (None, None)),
        ]
    return [*start, result.prediction, result.verdict, *cells, _notes(result)]


def answers_layout(id_column: str | None) -> Layout:
    """What ``verify`` answers about each applicant's reasons."""
    ids = [Column(id_column)] if id_column else []
    columns = [_ROW, *ids, *_OUTCOME, *_ANSWERS, _NOTES]
    return Layout(columns, partial(_answers_line, has_id=bool(ids)))
