"""Finding each claim's row, and making sure that it is the row which the claim describes."""

from collections.abc import Iterable, Mapping
from functools import partial

from xlcverify.formats.claims.skipped import tell_of_skipped
from xlcverify.formats.claims.stated import Ends, Stated
from xlcverify.model.numeric import Numeric
from xlcverify.model.rows import RawRow, Row, bounds_text
from xlcverify.oracles.findings import RefutedError
from xlcverify.support.errors import InputError
from xlcverify.support.text import literal, plural, quoted
from xlcverify.tasks.case import Case


def paired(
    claims: list[Stated], rows: Iterable[RawRow], *, selected: bool = False
) -> tuple[list[tuple[RawRow, Stated]], list[int]]:
    """Each claim with its row, and the rows that have none.

    If rows were ``selected``, other rows' claims are skipped.
    """
    wanted = {claim.row for claim in claims}
    kept: dict[int | None, RawRow] = {}
    unclaimed = []
    for raw in rows:
        if None in wanted and kept:
            raise InputError(
                "Expl: lines name no row; give one instance, "
                "or choose one row with --rows (selection in Python)"
            )
        if raw.number in wanted or None in wanted:
            kept[None if None in wanted else raw.number] = raw
        else:
            unclaimed.append(raw.number)
    pairs = [(kept[claim.row], claim) for claim in claims if claim.row in kept]
    if not pairs or (len(pairs) < len(claims) and not selected):
        lost = next(claim for claim in claims if claim.row not in kept)
        given = plural(len(kept) + len(unclaimed), "row")
        raise InputError(
            f"{lost.place}: row {lost.row} is not among the {given} given; "
            "give the rows that were explained"
        )
    tell_of_skipped("claim", "row", [claim.row for claim in claims if claim.row not in kept])
    return pairs, unclaimed


def require_same_id(raw: RawRow, claim: Stated) -> None:
    own = raw.id or ""
    if claim.id not in (None, own):
        raise InputError(
            f"row {raw.number} has the id {quoted(own)}, not {quoted(claim.id)}; "
            "give the rows that were explained, in the same order"
        )


def require_same_values(case: Case, raw: RawRow, claim: Stated) -> None:
    for index, meanings in claim.values.items():
        value = case.row.values[index]
        if value not in meanings:
            cell = case.row.model.features[index].write(value) or ""
            raise InputError(
                f"row {raw.number} has another value, {quoted(cell)}, "
                f"for {quoted(case.names[index])}; give the instance that it explains"
            )


def _bounds_agree(row: Row, said: Mapping[int, Ends]) -> str:
    """A feature that the claim leaves out is claimed to have the model's bounds."""
    for index in sorted({*said, *row.widened}):
        feature = row.model.features[index]
        if not isinstance(feature, Numeric):
            raise RefutedError(f"{literal(feature.name)} has no bounds", feature=feature.name)
        true = [feature.bounds.lower, feature.bounds.upper]
        if [feature.grid.rounded(end) for end in said.get(index, ())] != true:
            lower, upper = bounds_text(feature)
            raise RefutedError(
                f"for this row, the bounds of {literal(feature.name)} are [{lower}, {upper}]",
                feature=feature.name,
                bounds=[lower, upper],
            )
    return "the stated bounds are those of this row's domain"


def check_bounds(case: Case, claim: Stated) -> None:
    if claim.bounds is not None:
        case.ledger.settle("bounds", "model", partial(_bounds_agree, case.row, claim.bounds))
