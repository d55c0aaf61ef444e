"""The obligations of lists of AXps and CXps, and of the rules that are printed for them."""

from collections.abc import Mapping
from functools import partial, reduce
from operator import or_

from xlcverify.claims.statements import Explanations, Kind, Listing
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.checks.sets import SetChecks
from xlcverify.oracles.findings import Findings
from xlcverify.support.bit_sets import mask_of

VALIDITY: dict[Kind, tuple[str, ...]] = {
    "axp": ("axp-sufficient", "axp-minimal"),
    "cxp": ("cxp-flips", "cxp-minimal"),
}
"""The obligations that together say that each listed set is an explanation."""


def _axps(
    checks: SetChecks, findings: Findings, listing: Listing, conditions: Mapping[int, str] | None
) -> None:
    sets = listing.sets
    findings.settle("axp-distinct", "recount", partial(checks.distinct, "axp", sets))
    findings.settle("axp-minimal", "witness", partial(checks.axps_minimal, sets))
    findings.settle("axp-sufficient", checks.judge.oracle, partial(checks.sufficient, sets))
    if conditions is not None:
        findings.settle(
            "rules",
            "z3",
            partial(checks.rules, reduce(or_, sets, mask_of(conditions)), conditions, sets),
            ("axp-sufficient",),
        )
    if listing.smallest:
        findings.settle(
            "axp-smallest", checks.judge.size_oracle, partial(checks.smallest, "axp", sets)
        )


def _cxps(checks: SetChecks, findings: Findings, listing: Listing) -> None:
    sets = listing.sets
    findings.settle("cxp-distinct", "recount", partial(checks.distinct, "cxp", sets))
    findings.settle("cxp-flips", "witness", partial(checks.flips, sets))
    if findings.confirmed("cxp-flips"):
        findings.witnesses = checks.witnesses
        if checks.judge.shares_witnesses or len(sets) == 1:
            findings.changes = checks.judge.changes(reduce(or_, sets, 0))
    if listing.smallest:
        findings.settle(
            "cxp-smallest", checks.judge.size_oracle, partial(checks.smallest, "cxp", sets)
        )
    if findings.confirmed("cxp-smallest"):
        findings.settle(
            "cxp-minimal", checks.judge.oracle, lambda: "no smaller set is a CXp, so no subset is"
        )
    else:
        findings.settle("cxp-minimal", checks.judge.oracle, partial(checks.cxps_minimal, sets))


def check_explanations(inquiry: Inquiry, claim: Explanations) -> None:
    checks, findings, listings = inquiry.sets, inquiry.findings, claim.listings
    if inquiry.listings:
        raise RuntimeError("lists that are confirmed together must come as one claim")
    inquiry.listings.update(listings)
    if "axp" in listings:
        _axps(checks, findings, listings["axp"], claim.conditions)
    elif claim.conditions:
        rules = partial(checks.rules, mask_of(claim.conditions), claim.conditions)
        findings.settle("rules", "z3", rules)
    if "cxp" in listings:
        _cxps(checks, findings, listings["cxp"])
    if any(listing.complete for listing in listings.values()):
        needs = tuple(obligation for kind in listings for obligation in VALIDITY[kind])
        findings.settle("complete", "pysat", partial(checks.complete, listings), needs)
