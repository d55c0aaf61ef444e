"""The checks on claims that changing only some columns alters a decision, or never does."""

from collections.abc import Iterable
from functools import partial

from xlcverify.claims.statements import Flips, NoFlip
from xlcverify.formats.claims.stated import Stated, StatedNoFlip, StatedWitness
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.model.unused_columns import named_after, require_unused
from xlcverify.oracles.checks.derived import are_fresh
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.errors import located
from xlcverify.support.text import literal, some
from xlcverify.tasks.case import Case
from xlcverify.tasks.no_flip import released_by
from xlcverify.tasks.verify.explanations import flip_of


def require_known_columns(model: Model, pairs: Iterable[tuple[RawRow, Stated]]) -> None:
    """A name that is in neither the model nor the rows is a slip, and nothing is certified of it."""
    for raw, claim in pairs:
        for said in claim.no_flips:
            with located(claim.place):
                require_unused(model, said.unused, raw.other_columns)


def _check_change(case: Case, said: StatedNoFlip, witness: StatedWitness) -> None:
    flip = flip_of(case, mask_of(witness.changes), witness)
    case.ledger.confirm([Flips([flip])])
    if said.derived is not None:
        changes = {case.names[index]: flip.cells[index] for index in witness.changes}
        check = partial(are_fresh, case.subject, changes, said.derived)
        case.ledger.settle("no-flip-derived", "witness", check)


def _warn_of_namesakes(case: Case, claim: Stated) -> None:
    for name in dict.fromkeys(name for said in claim.no_flips for name in said.unused):
        if alike := [feature.name for feature in named_after(case.subject.model, name)]:
            case.warnings.append(
                f"the model never uses {literal(name)}, but does use {some(alike)}, "
                "which may have been made from it"
            )


def check_no_flips(case: Case, claim: Stated) -> None:
    _warn_of_namesakes(case, claim)
    for said in claim.no_flips:
        if said.flips is None:
            continue
        flipping = released_by(case, said.names) if said.flips else None
        case.ledger.confirm([NoFlip(said.names, flipping)])
        if said.witness is not None:
            _check_change(case, said, said.witness)
