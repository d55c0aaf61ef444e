"""Properties of those who judge: the oracles and the standalone checker accept no lie."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from unittest import mock

from xlcverify.checker.binary import BinaryModel
from xlcverify.checker.findings import FALSE
from xlcverify.checker.model_file import LATEST_VERSION, read_model_file
from xlcverify.checker.options import read_options
from xlcverify.checker.row_checker import RowChecker
from xlcverify.claims.policies import Gate
from xlcverify.claims.statements import (
    Claim,
    Explanations,
    Listing,
    Prediction,
    Probable,
    Shares,
)
from xlcverify.claims.verdicts import verdict_of
from xlcverify.engine.tally import tally_of
from xlcverify.fuzzing.close_gaps import require_close_gaps_are_told_apart
from xlcverify.fuzzing.general_reference import GeneralTruth
from xlcverify.fuzzing.lies import lies
from xlcverify.fuzzing.trial import Trial, require
from xlcverify.model.categorical import Categorical
from xlcverify.oracles.confirm import confirm
from xlcverify.oracles.solvers import z3_runner
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import digits, format_ratio, outward
from xlcverify.tasks.certify import Certify

_Record = dict[str, Any]


_C = TypeVar("_C", bound=Claim)


def _among(claims: Sequence[Claim], kind: type[_C]) -> _C | None:
    return next((claim for claim in claims if isinstance(claim, kind)), None)


def _lists_in(claims: Sequence[Claim]) -> Explanations:
    return _among(claims, Explanations) or Explanations({})


def refutation(trial: Trial) -> None:
    """The oracles refute each lie, and a counterexample's point really gets another class."""
    for what, claims in lies(trial, 4):
        stated = [trial.case.prediction_claim, *claims]
        obligations = confirm(trial.case.subject, stated, Budget()).obligations
        verdict = verdict_of(obligations, checked=True)
        # A loose condition need not admit a flip, and then it is only left unconfirmed.
        allowed = ("refuted", "inconclusive") if _lists_in(claims).conditions else ("refuted",)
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


def _share_keys(trial: Trial, shares: Shares) -> _Record:
    names, keys = trial.model.feature_names, _Record(count=digits(shares.count))
    for key, values in (("ffa", shares.ffa), ("wffa", shares.wffa)):
        keys[key] = dict(zip(names, map(float, values), strict=True))
        keys[f"{key}_exact"] = dict(zip(names, map(format_ratio, values), strict=True))
    for key, share in (("necessary", 1), ("irrelevant", 0)):
        keys[key] = [name for name, value in zip(names, shares.ffa, strict=True) if value == share]
    return keys


def _paxp_keys(trial: Trial, claim: Probable) -> _Record:
    return {
        "explanation": trial.names(claim.fixed),
        "precision": [outward(claim.lower, -1), outward(claim.upper, 1)],
        "precision_exact": format_ratio(claim.lower),
        "delta": float(claim.delta or 1),
        "delta_exact": format_ratio(claim.delta or claim.lower),
        "minimal": claim.minimal,
        "distribution": "uniform",
    }


def _forged(trial: Trial, claims: Sequence[Claim]) -> _Record:
    """The true record with a lie in it, and all else made to fit, so that only one check can object."""
    lists, probable = _lists_in(claims), _among(claims, Probable)
    prediction = _among(claims, Prediction) or trial.case.prediction_claim
    conditions = trial.case.conditions([trial.truth.everything]) | dict(lists.conditions or {})
    record = trial.certificate.to_dict() | {"prediction": prediction.label, "changes": {}}
    record.pop("witnesses", None)
    record["conditions"] = trial.case.by_name(conditions)
    for kind, listing in lists.listings.items():
        lead = [] if listing.complete or listing.smallest else trial.true_sets(kind)[:1]
        sets = [*(mask for mask in lead if mask not in listing.sets), *listing.sets]
        record[f"{kind}s"] = [trial.names(mask) for mask in sets]
        if not listing.complete:
            record |= {"complete": False, "verdict": "inconclusive", "obligations": []}
        elif kind == "axp" and sets:
            record |= _share_keys(
                trial, _among(claims, Shares) or tally_of(sets, len(trial.cells)).shares()
            )
    return record | (_paxp_keys(trial, probable) if probable else {})


@dataclass(frozen=True)
class _Stored:
    """What a bundle of one row holds, besides the model and the certificate."""

    cells: Sequence[str | None]
    record: _Record
    options: _Record


def _false_bundles(trial: Trial, true: _Stored) -> Iterator[tuple[str, _Stored]]:
    for what, claims in lies(trial, 4):
        is_general = isinstance(trial.truth, GeneralTruth)
        if is_general and any(listing.smallest for listing in _lists_in(claims).listings.values()):
            continue  # Such a model's record does not claim it.
        record = _forged(trial, claims)
        options = true.options
        if probable := _among(claims, Probable):
            record["proved_minimal"] = probable.minimal is not None
            if not record["proved_minimal"]:
                record["verdict"] = "inconclusive"
            options = options | {
                "delta": record["delta_exact"],
                "minimal": record["minimal"] or "local",
            }
            options |= {"distribution": "uniform", "distribution_sha256": None}
        yield what, _Stored(true.cells, record, options)

    if "bounds" in true.record:
        strict = true.options | {"strict_domain": True}
        yield "no row is beyond its bounds", replace(true, options=strict)
    for index, feature in enumerate(trial.model.features):
        cell = true.cells[index]
        if not isinstance(feature, Categorical) or cell is None:
            continue
        if feature.weights.keys().isdisjoint([cell, " "]):
            cells = [*true.cells[:index], " ", *true.cells[index + 1 :]]
            conditions = true.record["conditions"] | {
                feature.name: f'{json.dumps(feature.name)} = " "'
            }
            record = true.record | {"conditions": conditions}
            yield "a blank cell is an unlisted category", _Stored(cells, record, true.options)


def _as_counted(trial: Trial, true: _Stored, axps: Sequence[int]) -> _Stored:
    """The record of a counted row, with the count and the shares that these sets give."""
    claims = ("prediction", "axp-sufficient", "axp-minimal", "axp-smallest", "ffa")
    record = true.record | _share_keys(trial, tally_of(axps, len(trial.cells)).shares())
    record |= {"counted": True, "complete": False}
    record |= {key: record[key][:1] for key in ("axps", "cxps")}
    record["obligations"] = [{"claim": claim, "status": "confirmed"} for claim in claims]
    return replace(true, record=record)


def _miscounts(trial: Trial, true: _Stored) -> Iterator[tuple[str, _Stored]]:
    """In each, one key has the value that it would have with one AXp more or less."""
    axps = trial.true_sets("axp")
    right = _as_counted(trial, true, axps)
    for axp in trial.some(axps[:8], 2):
        others = [mask for mask in axps if mask != axp]
        for miscounted in filter(None, ([*axps, axp], others)):
            wrong = _as_counted(trial, true, miscounted).record
            for key in ("count", "ffa_exact", "wffa_exact", "necessary", "irrelevant"):
                if wrong[key] != right.record[key]:
                    record = right.record | {key: wrong[key]}
                    yield f"the counted {key} is {wrong[key]}", replace(right, record=record)


def checker(trial: Trial) -> None:
    """``check.py`` accepts the true record, listed or counted, and calls each lie false."""
    evidence = trial.certificate._evidence
    assert evidence is not None
    model = read_model_file(json.dumps(trial.specimen.document).encode()).model

    def finding(stored: _Stored) -> tuple[int, str]:
        options = read_options(stored.options, model, LATEST_VERSION, {})
        number = stored.record["row"]
        row = {"row": number, "cells": stored.cells}
        certificate = {"row": number, "order": evidence.order, "tree": evidence.tree}
        if "counted" in stored.record:
            certificate |= {"order": None, "tree": None}
        lines = json.loads(json.dumps([row, stored.record, certificate]))
        for found in RowChecker(model, {}, options, LATEST_VERSION).check(*lines):
            return found.code, found.reason
        return 0, "accepted"

    options = Certify().options() | Gate().options() | {"strict_domain": False}
    true = _Stored(evidence.cells, trial.certificate.to_dict(), options)
    code, reason = finding(true)
    require(code == 0, f"check.py rejects a true record: {reason}")
    false = [*_false_bundles(trial, true)]
    if isinstance(model, BinaryModel):
        code, reason = finding(_as_counted(trial, true, trial.true_sets("axp")))
        require(code == 0, f"check.py's recount differs from enumeration: {reason}")
        false += _miscounts(trial, true)
        require_close_gaps_are_told_apart(trial.case.reduction.axp.gaps)
    for what, stored in false:
        code, reason = finding(stored)
        require(code == FALSE, f"check.py lets pass the false claim that {what} ({reason})")
