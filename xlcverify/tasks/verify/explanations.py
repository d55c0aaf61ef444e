"""The checks on a claim's prediction, lists, conditions, changes, widened rules and action."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from operator import or_

from xlcverify.claims.statements import Claims
from xlcverify.formats.claims.stated import Stated, StatedLists, StatedWitness
from xlcverify.model.classifier import Feature
from xlcverify.model.rows import RawRow, read_row
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.rules import parse_rule, parse_union
from xlcverify.support.bit_sets import members
from xlcverify.support.errors import InputError
from xlcverify.support.text import literal, quoted
from xlcverify.tasks.case import Case
from xlcverify.tasks.verify.truth import Truth


def _require_readable(
    case: Case, parse: Callable[[Feature, str], object], conditions: Mapping[int, str]
) -> None:
    for index, text in conditions.items():
        try:
            parse(case.row.model.features[index], text)
        except ValueError:
            raise InputError(
                f"cannot read the condition {quoted(text)}; write it as explain does"
            ) from None


def conditions_for(case: Case, claim: Stated, sets: Iterable[int]) -> dict[int, str] | None:
    """Every stated condition. A feature of the sets that has none is taken at the row's value."""
    if not claim.conditions:
        return None
    _require_readable(case, parse_rule, claim.conditions)
    return case.conditions([reduce(or_, sets, 0)]) | dict(claim.conditions)


def _require_flip(case: Case, cxp: int, witness: StatedWitness) -> None:
    case.budget.check()
    cells = case.row.cells()
    for index in members(cxp):
        cells[index] = witness.changes.get(index, cells[index])
    changed = read_row(case.row.model, RawRow(0, cells, "'changes'"), strict_domain=True)
    label = case.row.model.label_at(changed.values)
    point = dict(zip(case.names, cells, strict=True))
    if label == case.prediction:
        raise RefutedError("the stated changes leave the prediction as it is", point=point)
    if witness.prediction not in (None, label):
        raise RefutedError(f"the stated changes give {literal(label)}", point=point)


def _changes_flip(case: Case, lists: StatedLists) -> str:
    cxps = lists.listings["cxp"].sets
    if lists.changes:
        for cxp in cxps:
            _require_flip(case, cxp, StatedWitness(lists.changes, None))
    if lists.witnesses:
        for cxp, witness in zip(cxps, lists.witnesses, strict=True):
            _require_flip(case, cxp, witness)
    other = "the other" if len(case.row.model.classes) == 2 else "another"
    return f"the stated changes give {other} class"


def check_explanations(case: Case, claim: Stated, truth: Truth) -> None:
    listings = dict(claim.listings)
    if len(listings) == 1 and all(listing.complete for listing in listings.values()):
        # The engine's duals are confirmed like any claim, and spare MARCO from finding them.
        listings = (truth.engine_lists or {}) | listings
    conditions = conditions_for(case, claim, listings["axp"].sets if "axp" in listings else ())
    for rule in claim.inflated:
        _require_readable(case, parse_union, rule.conditions)
    prediction = case.prediction if claim.prediction is None else claim.prediction
    case.confirm(
        Claims(prediction, listings, conditions, inflated=claim.inflated, action=claim.action)
    )
    if claim.lists.changes or claim.lists.witnesses:
        case.settle("changes", "witness", partial(_changes_flip, case, claim.lists))
