"""Finding the rows of claims about reasons, which may name an applicant by an id alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from xlcverify.formats.claims.sent.labels import without_zeros
from xlcverify.formats.claims.skipped import tell_of_skipped
from xlcverify.formats.claims.stated import Stated
from xlcverify.model.rows import RawRow
from xlcverify.support.errors import InputError
from xlcverify.support.text import plural, quoted, some

_RESPELT = "matched an id that is the same number but is written differently, as 7 is to 007"


def with_rows(claims: Sequence[Stated], rows: Sequence[RawRow], *, selected: bool) -> list[Stated]:
    """Each claim with its row's number. If rows were ``selected``, other ids' claims are skipped."""
    by_number: dict[str, list[RawRow]] = defaultdict(list)
    for raw in rows:
        by_number[without_zeros(raw.id or "")].append(raw)

    found, lost = [], []
    spellings: dict[int, list[str]] = defaultdict(list)
    for claim in claims:
        if claim.id is None or not claim.is_from_table:
            found.append(claim)
            continue
        alike = [
            raw for raw in by_number[without_zeros(claim.id)] if claim.row in (None, raw.number)
        ]
        fitting = [raw for raw in alike if raw.id == claim.id] or alike
        if fitting:
            found.append(_of_row(claim, fitting))
            if claim.is_gathered_by_id and len(fitting) == 1:
                spellings[fitting[0].number].append(claim.id)
        elif claim.row is None:
            lost.append(claim)
        else:
            found.append(claim)  # Its row has another id, which is an error for this claim.
    if lost and not (selected and found):
        others = f", nor {plural(len(lost) - 1, 'later id')}" if len(lost) > 1 else ""
        raise InputError(
            f"{lost[0].place}: none of the {plural(len(rows), 'row')} given has the id "
            f"{quoted(lost[0].id)}{others}; give the rows that were explained"
        )
    tell_of_skipped("claim", "id", [claim.id for claim in lost])
    return [_unless_split(claim, spellings.get(claim.row or 0, ())) for claim in found]


def _unless_split(claim: Stated, spellings: Sequence[str]) -> Stated:
    """Each part of an applicant's reasons could pass by itself, though together they would not."""
    if len(spellings) < 2 or claim.error is not None:
        return claim
    cause = f"the id of row {claim.row} is spelt in several ways, {some(spellings)}"
    return replace(claim, error=f"{cause}, which splits its reasons; spell it in one way")


def _of_row(claim: Stated, fitting: Sequence[RawRow]) -> Stated:
    raw, *others = fitting
    if others:
        both = f"rows {raw.number} and {others[0].number} both fit the id {quoted(claim.id)}"
        return replace(claim, row=raw.number, error=f"{both}; give each row an id of its own")
    notes = claim.notes if (raw.id or "") == claim.id else (*claim.notes, _RESPELT)
    return replace(claim, row=raw.number, id=raw.id, notes=notes)
