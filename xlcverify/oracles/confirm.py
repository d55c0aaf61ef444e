"""From claims to obligations: every claim gets one, and each is settled by an oracle."""

from collections.abc import Mapping
from functools import partial, reduce
from operator import or_

from xlcverify.claims.statements import (
    KIND_NAMES,
    Action,
    Claims,
    Kind,
    Listing,
    Probable,
    Ranking,
    Shares,
    Sizes,
)
from xlcverify.claims.verdicts import Obligation
from xlcverify.model.rows import Row
from xlcverify.oracles.checks import recount
from xlcverify.oracles.checks.actions import ActionChecks
from xlcverify.oracles.checks.inflation import InflationChecks
from xlcverify.oracles.checks.precision import PrecisionChecks
from xlcverify.oracles.checks.reasons import ReasonChecks
from xlcverify.oracles.checks.sets import SetChecks
from xlcverify.oracles.findings import Findings, RefutedError
from xlcverify.oracles.judges.additive import BinaryJudge, RivalsJudge
from xlcverify.oracles.judges.judge import Judge
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.numbers import digits, format_number, format_ratio
from xlcverify.support.text import literal, plural

_VALID: dict[Kind, tuple[str, ...]] = {
    "axp": ("axp-sufficient", "axp-minimal"),
    "cxp": ("cxp-flips", "cxp-minimal"),
}


def judge_for(row: Row, claims: Claims, budget: Budget) -> Judge:
    if row.model.is_additive:
        return (BinaryJudge if len(row.model.scores) == 1 else RivalsJudge)(row, budget)
    from xlcverify.oracles.judges.forest import ForestJudge

    return ForestJudge(row, budget, claims.listings["cxp"].sets if "cxp" in claims.listings else ())


def confirm(row: Row, claims: Claims, budget: Budget) -> Findings:
    findings = Findings()
    try:
        checks = SetChecks(judge_for(row, claims, budget))
    except OutOfBudgetError as error:
        return Findings([Obligation("checks", "unknown", None, f"{error} before they could start")])
    findings.settle("prediction", "model", partial(_prediction, checks.judge, claims.prediction))
    if "axp" in claims.listings:
        _axps(checks, findings, claims.listings["axp"], claims.conditions)
    elif claims.conditions:
        findings.settle(
            "rules", "z3", partial(checks.rules, mask_of(claims.conditions), claims.conditions)
        )
    if "cxp" in claims.listings:
        _cxps(checks, findings, claims.listings["cxp"])
    if any(listing.complete for listing in claims.listings.values()):
        needs = tuple(claim for kind in claims.listings for claim in _VALID[kind])
        findings.settle("complete", "pysat", partial(checks.complete, claims.listings), needs)
    for kind, sizes in claims.sizes.items():
        listing = claims.listings[kind]
        needs = (*_VALID[kind], f"{kind}-distinct", *(["complete"] if listing.complete else []))
        findings.settle(f"{kind}-count", "recount", partial(_sizes, kind, listing, sizes), needs)
    if claims.shares is not None:
        check = partial(_shares, row, claims.listings["axp"], claims.shares, budget)
        findings.settle("ffa", "recount", check, ("complete", "axp-distinct"))
    if claims.probable or claims.inflated or claims.ranking or claims.action:
        _of_one_threshold(checks, findings, claims)
    return findings


def _of_one_threshold(checks: SetChecks, findings: Findings, claims: Claims) -> None:
    """The claims that only a binary additive model can have."""
    judge = checks.judge
    assert isinstance(judge, BinaryJudge)
    if claims.probable is not None:
        _probable(judge, checks, findings, claims.probable)
    if claims.inflated:
        rules = InflationChecks(judge.witnesses, judge.prover, claims.inflated)
        findings.settle("inflated-sufficient", "z3", rules.sufficient)
        findings.settle("inflated-maximal", "witness", rules.maximal, ("inflated-sufficient",))
    if claims.ranking is not None:
        _reasons(judge, checks, findings, claims.ranking)
    if claims.action is not None:
        _action(judge, findings, claims.action)


def _reasons(judge: BinaryJudge, checks: SetChecks, findings: Findings, claim: Ranking) -> None:
    reasons, shown = ReasonChecks(judge.witnesses, judge.prover, claim), mask_of(claim.scores)
    findings.settle("ranking", "recount", reasons.ranking)
    findings.settle("reasons-sufficient", "z3", reasons.sufficient)
    if claim.addition:
        findings.settle("addition-smallest", "z3", reasons.smallest_addition)
    rules = partial(
        checks.rules, shown | claim.addition, claim.conditions, [shown | claim.addition]
    )
    findings.settle("reason-rules", "z3", rules)


def _action(judge: BinaryJudge, findings: Findings, claim: Action) -> None:
    action = ActionChecks(judge.witnesses, judge.prover, claim)
    if claim.outcome != "change":
        findings.settle("action-impossible", "z3", action.impossible)
        return
    findings.settle("action-flips", "witness", action.flips)
    findings.settle("action-smallest", "z3", action.smallest, ("action-flips",))
    if action.claims_least:
        findings.settle("action-least", "witness", action.least, ("action-flips",))


def _probable(judge: BinaryJudge, checks: SetChecks, findings: Findings, claim: Probable) -> None:
    counts = PrecisionChecks(judge.witnesses, checks, claim)
    if claim.conditions is not None:
        findings.settle("paxp-rules", "z3", partial(checks.rules, claim.fixed, claim.conditions))
    findings.settle("precision", "counting", counts.precision)
    if claim.minimal is not None:
        findings.settle("paxp-minimal", "counting", counts.minimal)


def _axps(
    checks: SetChecks, findings: Findings, listing: Listing, conditions: Mapping[int, str] | None
) -> None:
    sets = listing.sets
    findings.settle("axp-distinct", "recount", partial(checks.distinct, "axp", sets))
    findings.settle("axp-minimal", "witness", partial(checks.axps_minimal, sets))
    findings.settle("axp-sufficient", "z3", partial(checks.sufficient, sets))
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
        findings.settle("cxp-minimal", "z3", lambda: "no smaller set is a CXp, so no subset is")
    else:
        findings.settle("cxp-minimal", "z3", partial(checks.cxps_minimal, sets))


def _prediction(judge: Judge, claimed: str) -> str:
    row = judge.row
    model = row.whole or row.model
    if (label := model.label_at(row.values) if row.whole else judge.label) != claimed:
        raise RefutedError(
            f"the model predicts {literal(label)}, not {literal(claimed)}",
            prediction=label,
            score=", ".join(format_number(score.at(row.values)) for score in model.scores),
        )
    return f"the exact score gives {literal(label)}"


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


def _shares(row: Row, axps: Listing, claimed: Shares, budget: Budget) -> str:
    if not axps.complete:
        raise RuntimeError("FFA was claimed without a complete list of AXps")
    names = row.model.feature_names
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
