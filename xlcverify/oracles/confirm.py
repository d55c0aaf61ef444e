"""From claims to obligations: each kind of claim has a check, which has the oracles settle them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from xlcverify.claims.anchors import Anchor
from xlcverify.claims.counterfactuals import Counterfactual
from xlcverify.claims.sent_reasons import SentReasons
from xlcverify.claims.statements import (
    Action,
    Claim,
    Count,
    Explanations,
    Flips,
    InflatedRules,
    NoFlip,
    Prediction,
    Probable,
    Ranking,
    Shares,
    UnlistedCount,
    UnlistedShares,
)
from xlcverify.claims.subjects import RowSubject
from xlcverify.claims.tree_splits import Guidance
from xlcverify.claims.verdicts import Obligation
from xlcverify.oracles.checks.actions import check_action
from xlcverify.oracles.checks.anchors import check_anchor
from xlcverify.oracles.checks.counterfactuals import check_counterfactual
from xlcverify.oracles.checks.counts import (
    check_count,
    check_shares,
    check_unlisted_count,
    check_unlisted_shares,
)
from xlcverify.oracles.checks.curves import prove_shapes
from xlcverify.oracles.checks.derived import check_derived
from xlcverify.oracles.checks.documents import misreading
from xlcverify.oracles.checks.explanations import check_explanations
from xlcverify.oracles.checks.inflation import check_inflated
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.checks.no_flip import check_no_flip
from xlcverify.oracles.checks.precision import check_probable
from xlcverify.oracles.checks.prediction import check_flips, check_prediction
from xlcverify.oracles.checks.reasons import check_ranking
from xlcverify.oracles.checks.sent_reasons import check_sent_reasons
from xlcverify.oracles.checks.sets import SetChecks
from xlcverify.oracles.columns import put_by_column
from xlcverify.oracles.findings import Findings
from xlcverify.oracles.judges.choice import judge_for
from xlcverify.oracles.meaning.stored import has_view, model_of, row_of
from xlcverify.support.budget import Budget, OutOfBudgetError

CHECKS: dict[type[Claim], Callable[[Inquiry, Any], None]] = {
    Prediction: check_prediction,
    Explanations: check_explanations,
    Flips: check_flips,
    NoFlip: check_no_flip,
    Counterfactual: check_counterfactual,
    Anchor: check_anchor,
    Count: check_count,
    Shares: check_shares,
    UnlistedCount: check_unlisted_count,
    UnlistedShares: check_unlisted_shares,
    Probable: check_probable,
    InflatedRules: check_inflated,
    Ranking: check_ranking,
    SentReasons: check_sent_reasons,
    Action: check_action,
}


def _not_defined(inquiry: Inquiry, claim: Claim) -> None:
    why = "it is not defined for a model with exclusions or terms of several columns"
    name = "precision" if isinstance(claim, Probable) else "inflated-sufficient"
    inquiry.findings.obligations.append(Obligation(name, "unknown", None, why))


def _checks_with_blocks() -> dict[type[Claim], Callable[[Inquiry, Any], None]]:
    from xlcverify.oracles.checks.block_actions import check_block_action
    from xlcverify.oracles.checks.block_reasons import check_block_ranking

    return {
        Ranking: check_block_ranking,
        Action: check_block_action,
        Probable: _not_defined,
        InflatedRules: _not_defined,
    }


def _checks_with_rivals() -> dict[type[Claim], Callable[[Inquiry, Any], None]]:
    from xlcverify.oracles.checks.rival_actions import check_rival_action
    from xlcverify.oracles.checks.rival_reasons import check_rival_ranking

    return {Ranking: check_rival_ranking, Action: check_rival_action}


def claimed_cxps(claims: Sequence[Claim]) -> Sequence[int]:
    for claim in claims:
        if isinstance(claim, Explanations) and "cxp" in claim.listings:
            return claim.listings["cxp"].sets
    return ()


def confirm(
    subject: RowSubject, claims: Sequence[Claim], budget: Budget, guidance: Guidance | None = None
) -> Findings:
    """The claims are checked in order, so a count or an FFA comes after its list."""
    if (objection := misreading(subject, claims)) is not None:
        return Findings([objection])
    findings = Findings()
    if model_of(subject).has_curves:
        findings.settle("curve-shapes", "intervals", partial(prove_shapes, row_of(subject), budget))
        if not findings.confirmed("curve-shapes"):
            return findings
    try:
        judge = judge_for(subject, budget, claimed_cxps(claims), guidance)
    except OutOfBudgetError as error:
        return Findings([Obligation("checks", "unknown", None, f"{error} before they could start")])
    inquiry = Inquiry(subject, judge, SetChecks(judge), findings)
    checks = CHECKS | _checks_with_blocks() if judge.row.model.has_blocks else CHECKS
    if inquiry.has_trees_or_rivals and any(isinstance(c, Ranking | Action) for c in claims):
        checks = checks | _checks_with_rivals()
    for claim in claims:
        earlier = len(findings.obligations)
        checks[type(claim)](inquiry, claim)
        if isinstance(claim, Action):
            check_derived(inquiry, claim)
        if {obligation.status for obligation in findings.obligations[earlier:]} == {"confirmed"}:
            findings.upheld.append(claim)
    if has_view(subject):
        put_by_column(subject, findings)
    return findings
