"""Whether changing only some features can alter a row's decision. Bundles have this from version 3.

It cannot exactly if all the other features are a sufficient set, which each kind of row decides. If
it can, the record has cells that do so, and they are scored. Neither rests on the record's lists.
A name that is no feature of the row is a column that the model never uses, or a term that cannot
occur in the row's document; "options" sees to that. Changing it changes nothing.
"""

from __future__ import annotations

from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.findings import UNCONFIRMED, Record, need, only_keys, typed, typed_list
from xlcverify.checker.records import WORK_UNDONE, confirmed_claims
from xlcverify.checker.rivals import RowWithRivals


def class_after(row: BinaryRow | RowWithRivals, changes: Record) -> str:
    """Refuses a cell that is outside the domain."""
    if isinstance(row, RowWithRivals):
        row.check_in_domain(changes)
        return row.class_with(changes)
    features = row.model.features
    loss = sum(row.loss_to_value(name, features[name].value_of(changes[name])) for name in changes)
    if loss < row.slack or (loss == row.slack and row.keeps_ties):
        return row.prediction
    (other,) = set(row.model.classes) - {row.prediction}
    return other


def check_no_flip(row: BinaryRow | RowWithRivals, result: Record) -> bool:
    """Returns whether the decision can be altered."""
    stated = typed(result["no_flip"], dict)
    names = set(typed_list(stated["features"], str))
    flips = typed(stated["flips"], bool)
    if flips:
        changes = typed(stated["changes"], dict)
        is_allowed = changes.keys() <= names & row.cells.keys()
        need(is_allowed, "no_flip: the changes have a feature that was to stay as it is")
        found = class_after(row, changes)
        need(stated["prediction"] == found != row.prediction, f"no_flip: the changes give {found}")
    else:
        others = row.cells.keys() - names
        need(row.is_sufficient(others), "no_flip: changing these features can alter the decision")

    # The report rules on the policy only if it has this obligation.
    need("no-flip" in confirmed_claims(result) or result["verdict"] != "certified", WORK_UNDONE)
    of_a_change = {"changes", "prediction"} if flips else set()
    only_keys(stated, {"features", "flips"} | of_a_change, UNCONFIRMED)
    return flips
