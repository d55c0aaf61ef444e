"""Properties of those who judge: the oracles and the standalone checker accept no lie."""

from unittest import mock

from xlcverify.checker.binary import BinaryModel
from xlcverify.checker.findings import FALSE
from xlcverify.claims.statements import (
    Explanations,
    Listing,
)
from xlcverify.claims.verdicts import verdict_of
from xlcverify.fuzzing.close_gaps import require_close_gaps_are_told_apart
from xlcverify.fuzzing.forgeries import (
    as_counted,
    checkers_model,
    false_bundles,
    lists_in,
    miscounts,
    true_bundle,
)
from xlcverify.fuzzing.lies import lies
from xlcverify.fuzzing.trial import Trial, require
from xlcverify.oracles.confirm import confirm
from xlcverify.oracles.solvers import z3_runner
from xlcverify.support.budget import Budget


def refutation(trial: Trial) -> None:
    """The oracles refute each lie, and a counterexample's point really gets another class."""
    for what, claims in lies(trial, 4):
        stated = [trial.case.prediction_claim, *claims]
        obligations = confirm(trial.case.subject, stated, Budget()).obligations
        verdict = verdict_of(obligations, checked=True)
        # A loose condition need not admit a flip, and then it is only left unconfirmed.
        allowed = ("refuted", "inconclusive") if lists_in(claims).conditions else ("refuted",)
        require(verdict in allowed, f"the false claim that {what} is {verdict}")
        for found in obligations:
            if found.counterexample and found.claim in ("axp-sufficient", "rules"):
                point = [*found.counterexample["point"].values()]
                require(not trial.truth.keeps_at(point), f"the counterexample to {what} is false")


def _always_unknown(_: object, script: str) -> str:
    return "unknown\n" * script.count("(check-sat")


def starvation(trial: Trial) -> None:
    """Even a true claim is not certified when Z3 answers unknown, or when there is no time."""
    claims = [
        trial.case.prediction_claim,
        Explanations({"axp": Listing(trial.true_sets("axp")[:1])}),
    ]
    findings = {"the budget is spent": confirm(trial.case.subject, claims, Budget(0))}
    if not trial.model.has_blocks:  # Z3 is asked nothing about the features of a block.
        with mock.patch.object(z3_runner, "_evaluate", _always_unknown):
            findings["Z3 says unknown"] = confirm(trial.case.subject, claims, Budget())
    for when, found in findings.items():
        verdict = verdict_of(found.obligations, checked=True)
        require(verdict == "inconclusive", f"when {when}, the verdict is {verdict}")


def checker(trial: Trial) -> None:
    """``check.py`` accepts the true record, listed or counted, and calls each lie false."""
    true, model = true_bundle(trial), checkers_model(trial)
    code, reason = true.finding(model)
    require(code == 0, f"check.py rejects a true record: {reason}")
    false = [*false_bundles(trial, true)]
    if isinstance(model, BinaryModel):
        code, reason = as_counted(trial, true, trial.true_sets("axp")).finding(model)
        require(code == 0, f"check.py's recount differs from enumeration: {reason}")
        false += miscounts(trial, true)
        require_close_gaps_are_told_apart(trial.case.reduction.axp.gaps)
    for what, stored in false:
        code, reason = stored.finding(model)
        require(code == FALSE, f"check.py lets pass the false claim that {what} ({reason})")
