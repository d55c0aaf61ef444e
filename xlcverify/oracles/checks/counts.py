"""The checks on counts, FFA and WFFA. They are recounted from a confirmed list, or else from a proved threshold."""

from collections.abc import Sequence

from xlcverify.claims.statements import KIND_NAMES, Count, Kind, Shares, Sizes
from xlcverify.oracles.checks import recount
from xlcverify.oracles.checks.explanations import VALIDITY
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.solvers.layers.census import Census
from xlcverify.support.numbers import digits, format_ratio
from xlcverify.support.text import literal, plural


def _require_sizes(kind: Kind, actual: Sizes, claimed: Sizes) -> str:
    counted = plural(actual.count, KIND_NAMES[kind])
    if actual != claimed:
        raise RefutedError(
            f"the recount gives {counted} of sizes {actual.smallest} to {actual.largest}",
            count=digits(actual.count),
            smallest=actual.smallest,
            largest=actual.largest,
        )
    return counted


def check_count(inquiry: Inquiry, claim: Count) -> None:
    kind, listing = claim.kind, inquiry.listings[claim.kind]

    def check() -> str:
        return f"recounted {_require_sizes(kind, recount.sizes(listing.sets), claim.sizes)}"

    needs = (*VALIDITY[kind], f"{kind}-distinct", *(["complete"] if listing.complete else []))
    inquiry.findings.settle(f"{kind}-count", "recount", check, needs)


def _require_shares(names: Sequence[str], actual: Shares, claimed: Shares) -> str:
    counted = plural(actual.count, "AXp")
    if actual.count != claimed.count:
        raise RefutedError(f"the recount gives {counted}", count=digits(actual.count))
    for key, true, said in (("ffa", actual.ffa, claimed.ffa), ("wffa", actual.wffa, claimed.wffa)):
        for name, value, other in zip(names, true, said, strict=True):
            if value != other:
                ratio = format_ratio(value)
                raise RefutedError(
                    f"the {key.upper()} of {literal(name)} is {ratio}", feature=name, **{key: ratio}
                )
    return counted


def check_shares(inquiry: Inquiry, claim: Shares) -> None:
    names, axps = inquiry.judge.row.model.names, inquiry.listings["axp"]

    def check() -> str:
        if not axps.complete:
            raise RuntimeError("FFA was claimed without a complete list of AXps")
        actual = recount.shares(axps.sets, len(names), inquiry.judge.budget)
        return f"FFA and WFFA recounted from {_require_shares(names, actual, claim)}"

    inquiry.findings.settle("ffa", "recount", check, ("complete", "axp-distinct"))


def _settle_threshold(inquiry: Inquiry, kind: Kind) -> str:
    """Returns the obligation's name."""
    does = "is sufficient" if kind == "axp" else "can change the prediction"

    def check() -> str:
        inquiry.binary_judge.prover.prove_threshold(kind)
        return f"a set {does} exactly if its gaps reach a threshold"

    if not inquiry.findings.confirmed(name := f"{kind}-threshold"):
        inquiry.findings.settle(name, "z3", check)
    return name


def _census(inquiry: Inquiry, kind: Kind) -> Census:
    from xlcverify.oracles.solvers.layers.choice import census_of  # Few rows need NumPy here.

    if kind not in inquiry.censuses:
        witnesses = inquiry.binary_judge.witnesses
        need = witnesses.threshold(kind)
        inquiry.censuses[kind] = census_of(witnesses.swings, need, inquiry.judge.budget)
    return inquiry.censuses[kind]


def check_unlisted_count(inquiry: Inquiry, claim: Count) -> None:
    def check() -> str:
        counted = _require_sizes(claim.kind, _census(inquiry, claim.kind).sizes(), claim.sizes)
        return f"recounted {counted}, which are too many to list"

    needs = (_settle_threshold(inquiry, claim.kind),)
    inquiry.findings.settle(f"{claim.kind}-count", "layers", check, needs)


def check_unlisted_shares(inquiry: Inquiry, claim: Shares) -> None:
    def check() -> str:
        names, actual = inquiry.judge.row.model.names, _census(inquiry, "axp").shares()
        counted = _require_shares(names, actual, claim)
        return f"the count of {counted}, FFA and WFFA are confirmed; the list is not stored"

    inquiry.findings.settle("ffa", "layers", check, (_settle_threshold(inquiry, "axp"),))
