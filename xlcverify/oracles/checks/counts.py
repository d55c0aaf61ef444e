"""The checks on counts, FFA and WFFA, which are recounted from a confirmed list."""

from collections.abc import Sequence
from functools import partial

from xlcverify.claims.statements import KIND_NAMES, Count, Kind, Listing, Shares, Sizes
from xlcverify.oracles.checks import recount
from xlcverify.oracles.checks.explanations import VALIDITY
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import digits, format_ratio
from xlcverify.support.text import literal, plural


def _sizes(kind: Kind, listing: Listing, claimed: Sizes) -> str:
    actual = recount.sizes(listing.sets)
    found = (
        f"{plural(actual.count, KIND_NAMES[kind])} of sizes {actual.smallest} to {actual.largest}"
    )
    if actual != claimed:
        raise RefutedError(
            f"the recount gives {found}",
            count=digits(actual.count),
            smallest=actual.smallest,
            largest=actual.largest,
        )
    return f"recounted {plural(actual.count, KIND_NAMES[kind])}"


def check_count(inquiry: Inquiry, claim: Count) -> None:
    kind, listing = claim.kind, inquiry.listings[claim.kind]
    needs = (*VALIDITY[kind], f"{kind}-distinct", *(["complete"] if listing.complete else []))
    check = partial(_sizes, kind, listing, claim.sizes)
    inquiry.findings.settle(f"{kind}-count", "recount", check, needs)


def _shares(names: Sequence[str], axps: Listing, claimed: Shares, budget: Budget) -> str:
    if not axps.complete:
        raise RuntimeError("FFA was claimed without a complete list of AXps")
    actual = recount.shares(axps.sets, len(names), budget)
    if actual.count != claimed.count:
        raise RefutedError(
            f"the recount gives {plural(actual.count, 'AXp')}", count=digits(actual.count)
        )
    for key, true, said in (("ffa", actual.ffa, claimed.ffa), ("wffa", actual.wffa, claimed.wffa)):
        for name, value, other in zip(names, true, said, strict=True):
            if value != other:
                ratio = format_ratio(value)
                raise RefutedError(
                    f"the {key.upper()} of {literal(name)} is {ratio}", feature=name, **{key: ratio}
                )
    return f"FFA and WFFA recounted from {plural(actual.count, 'AXp')}"


def check_shares(inquiry: Inquiry, claim: Shares) -> None:
    judge = inquiry.judge
    check = partial(_shares, judge.row.model.names, inquiry.listings["axp"], claim, judge.budget)
    inquiry.findings.settle("ffa", "recount", check, ("complete", "axp-distinct"))
