"""A record of `certify`, with the checks above in order.

A record is accepted only if it is `certified`, and such a record must be `complete` and `exact`. So
none of the checks that those two flags switch on can be avoided. A record whose lists are
not complete is never accepted, because its count and FFA cannot be recounted from them. Another
way to recount them belongs in `check_certify_record`, beside the test of `complete`.
"""

from __future__ import annotations

from xlcverify.checker.attribution import check_attribution
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.completeness import check_complete
from xlcverify.checker.explanations import check_binary_changes, check_explanations
from xlcverify.checker.findings import UNCONFIRMED, Record, need, typed
from xlcverify.checker.marginals import Marginals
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
    check_obligations(entry.result)
    reason = "complete: false, so count and FFA were not recounted"
    need(entry.result["complete"], reason, UNCONFIRMED)
    return keys


def check_obligations(result: Record) -> None:
    confirmed = confirmed_claims(result)
    is_consistent = result["complete"] or "complete" not in confirmed
    need(is_consistent, "obligations: complete is confirmed, and the lists are not")
    need(confirmed >= POLICY_OBLIGATIONS or result["verdict"] != "certified", WORK_UNDONE)


def check_binary_record(row: BinaryRow, entry: Entry, distribution: Marginals | None) -> None:
    result = entry.result
    listed = check_explanations(row, result["axps"], result["cxps"])
    check_binary_changes(row, typed(result["changes"], dict), result["cxps"])

    paxp = typed(result.get("explanation", []), list)
    need(len(set(paxp)) == len(paxp), "explanation: a feature is repeated")
    check_conditions(row, result, set(paxp).union(*result["axps"]))
    check_verdict(result, ("complete", "exact"))
    proved_minimal = result.get("proved_minimal", True)
    need(proved_minimal is True or result["verdict"] != "certified", WORK_UNDONE)

    if result["complete"]:
        check_complete(entry.certificate, len(row.cells), listed)
        check_attribution(result, row.model.features, result["axps"])
    if result.keys() & PAXP_KEYS:
        check_paxp(row, result, distribution)
