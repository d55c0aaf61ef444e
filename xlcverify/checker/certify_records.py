"""A record of `certify`, with the checks above in order.

A record is accepted only if it is `certified`, and such a record must be `exact`, and either
`complete` or `counted`. The first of those has its count and FFA recounted from its lists, and the
second from the model. So no choice of flags avoids a recount.
"""

from __future__ import annotations

from functools import partial

from xlcverify.checker.attribution import check_attribution, tally_of_list
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.completeness import check_complete
from xlcverify.checker.effort import check_both
from xlcverify.checker.explanations import Listed, check_binary_changes, check_explanations
from xlcverify.checker.findings import UNCONFIRMED, Record, need, typed
from xlcverify.checker.marginals import Marginals
from xlcverify.checker.path_counts import count_axps
from xlcverify.checker.precision import PAXP_KEYS, check_paxp
from xlcverify.checker.records import (
    COMMON_KEYS,
    WORK_UNDONE,
    Entry,
    check_conditions,
    check_verdict,
    confirmed_claims,
)
from xlcverify.checker.rivals import RowWithRivals, check_against_rivals

CERTIFY_KEYS = (
    COMMON_KEYS
    | {"axps", "cxps", "complete", "changes", "count", "exact", "method"}
    | {"ffa", "wffa", "ffa_exact", "wffa_exact", "necessary", "irrelevant", "undecided"}
)
# The report rules on policies from these. Without one, it would call a breach undecided.
POLICY_OBLIGATIONS = {"axp-sufficient", "axp-minimal", "complete"}
COUNTED_POLICY_OBLIGATIONS = {"axp-sufficient", "axp-minimal", "axp-smallest", "ffa"}


def check_certify_record(
    row: BinaryRow | RowWithRivals, entry: Entry, distribution: Marginals | None
) -> frozenset[str]:
    """Returns the keys that it has dealt with."""
    if isinstance(row, BinaryRow):
        check_binary_record(row, entry, distribution)
        keys = CERTIFY_KEYS | PAXP_KEYS
    else:
        check_against_rivals(row, entry)
        keys = CERTIFY_KEYS | {"witnesses"}
    check_obligations(entry.result, POLICY_OBLIGATIONS)
    reason = "complete: false, so count and FFA were not recounted"
    need(entry.result["complete"], reason, UNCONFIRMED)
    return keys


def check_counted_record(
    row: BinaryRow, entry: Entry, distribution: Marginals | None
) -> frozenset[str]:
    """Returns the keys that it has dealt with."""
    result = entry.result
    check_listed_sets(row, result)
    need(result["complete"] is False, "counted: the lists are said to be complete")
    need(result["exact"] is True, "counted: the record is not exact")
    has_one_of_each = len(result["axps"]) == 1 and len(result["cxps"]) <= 1
    need(has_one_of_each, "counted: more than a smallest AXp and CXp are listed")
    check_work_is_done(result, ())
    check_obligations(result, COUNTED_POLICY_OBLIGATIONS)

    def check_counts() -> None:
        check_attribution(result, count_axps(row))

    check_both(check_counts, partial(check_any_paxp, row, result, distribution))
    return CERTIFY_KEYS | PAXP_KEYS | {"counted"}


def check_obligations(result: Record, required: set[str]) -> None:
    confirmed = confirmed_claims(result)
    is_consistent = result["complete"] or "complete" not in confirmed
    need(is_consistent, "obligations: complete is confirmed, and the lists are not")
    need(confirmed >= required or result["verdict"] != "certified", WORK_UNDONE)


def check_binary_record(row: BinaryRow, entry: Entry, distribution: Marginals | None) -> None:
    result = entry.result
    listed = check_listed_sets(row, result)
    check_work_is_done(result, ("complete", "exact"))
    if result["complete"]:
        check_complete(entry.certificate, len(row.cells), listed)
        check_attribution(result, tally_of_list(row.model.features, result["axps"]))
    check_any_paxp(row, result, distribution)


def check_listed_sets(row: BinaryRow, result: Record) -> Listed:
    listed = check_explanations(row, result["axps"], result["cxps"])
    check_binary_changes(row, typed(result["changes"], dict), result["cxps"])

    paxp = typed(result.get("explanation", []), list)
    need(len(set(paxp)) == len(paxp), "explanation: a feature is repeated")
    check_conditions(row, result, set(paxp).union(*result["axps"]))
    return listed


def check_work_is_done(result: Record, flags: tuple[str, ...]) -> None:
    check_verdict(result, flags)
    proved_minimal = result.get("proved_minimal", True)
    need(proved_minimal is True or result["verdict"] != "certified", WORK_UNDONE)


def check_any_paxp(row: BinaryRow, result: Record, distribution: Marginals | None) -> None:
    if result.keys() & PAXP_KEYS:
        check_paxp(row, result, distribution)
