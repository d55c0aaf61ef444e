"""The checks on a claim's prediction, lists, conditions, changes, widened rules and action."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import reduce
from itertools import chain
from operator import or_

from xlcverify.claims.statements import (
    Claim,
    Explanations,
    Flip,
    Flips,
    InflatedRules,
    Prediction,
)
from xlcverify.formats.claims.stated import Stated, StatedLists, StatedWitness
from xlcverify.model.rows import RawRow, read_row
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.stored import model_of
from xlcverify.oracles.rules import parse_rule, parse_union
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.errors import InputError
from xlcverify.support.polling import polled
from xlcverify.support.text import quoted
from xlcverify.tasks.case import Case
from xlcverify.tasks.verify.truth import Truth


def _require_readable(
    case: Case, parse: Callable[[Feature, str], object], conditions: Mapping[int, str]
) -> None:
    for index, text in conditions.items():
        try:
            parse(model_of(case.subject).features[index], text)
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


def stated_prediction(case: Case, claim: Stated) -> Prediction:
    """The model's own, if the claim states none."""
    own = case.prediction_claim
    return own if claim.prediction is None else replace(own, label=claim.prediction)


def flip_of(case: Case, cxp: int, witness: StatedWitness) -> Flip:
    """The row with the witness's cells, which must be in its domain."""
    cells = case.row.cells()
    for index in members(cxp):
        cells[index] = witness.changes.get(index, cells[index])
    changed = read_row(
        case.row.model, RawRow(0, cells, "'changes'"), strict_domain=True, what="witness"
    )
    return Flip(changed.cells(), witness.prediction)


def _check_flips(case: Case, lists: StatedLists) -> None:
    cxps = lists.listings["cxp"].sets
    shared = [(cxp, StatedWitness(lists.changes, None)) for cxp in cxps if lists.changes]
    own = zip(cxps, lists.witnesses, strict=True) if lists.witnesses else ()
    try:
        flips = [flip_of(case, *pair) for pair in polled(chain(shared, own), case.budget)]
    except OutOfBudgetError as error:
        case.ledger.leave_open("changes", str(error))
    else:
        case.ledger.confirm([Flips(flips)])


def check_explanations(case: Case, claim: Stated, truth: Truth) -> None:
    listings = dict(claim.listings)
    if len(listings) == 1 and all(listing.complete for listing in listings.values()):
        # The engine's duals are confirmed like any claim, and spare MARCO from finding them.
        listings = (truth.engine_lists or {}) | listings
    conditions = conditions_for(case, claim, listings["axp"].sets if "axp" in listings else ())
    for rule in claim.inflated:
        _require_readable(case, parse_union, rule.conditions)
    claims: list[Claim] = [stated_prediction(case, claim)]
    if listings or conditions:
        claims.append(Explanations(listings, conditions))
    if claim.inflated:
        claims.append(InflatedRules(claim.inflated))
    if claim.action is not None:
        claims.append(claim.action)
    case.ledger.confirm(claims)
    if claim.lists.changes or claim.lists.witnesses:
        _check_flips(case, claim.lists)
