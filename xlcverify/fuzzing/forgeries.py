"""What a bundle stores of one row: the truth, and each lie with all else made to fit."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from xlcverify.checker.model import Model
from xlcverify.checker.model_file import LATEST_VERSION, read_model_file
from xlcverify.checker.options import read_options
from xlcverify.checker.row_checker import RowChecker
from xlcverify.claims.policies import Gate
from xlcverify.claims.statements import (
    Claim,
    Explanations,
    Prediction,
    Probable,
    Shares,
)
from xlcverify.engine.tally import tally_of
from xlcverify.fuzzing.general_reference import GeneralTruth
from xlcverify.fuzzing.lies import lies
from xlcverify.fuzzing.trial import Trial
from xlcverify.model.categorical import Categorical
from xlcverify.support.numbers import digits, format_ratio, outward
from xlcverify.tasks.certify import Certify

_Record = dict[str, Any]


_C = TypeVar("_C", bound=Claim)


def _among(claims: Sequence[Claim], kind: type[_C]) -> _C | None:
    return next((claim for claim in claims if isinstance(claim, kind)), None)


def lists_in(claims: Sequence[Claim]) -> Explanations:
    return _among(claims, Explanations) or Explanations({})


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
    lists, probable = lists_in(claims), _among(claims, Probable)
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
class Stored:
    """What a bundle of one row holds, besides the model."""

    cells: Sequence[str | None]
    record: _Record
    options: _Record
    order: Sequence[int] | None
    tree: str | None

    def lines(self, number: int) -> list[_Record]:
        """Its line in each of the three files, as JSON gives them."""
        row = {"row": number, "cells": self.cells}
        certificate = {"row": number, "order": self.order, "tree": self.tree}
        return list(json.loads(json.dumps([row, self.record | {"row": number}, certificate])))

    def finding(self, model: Model) -> tuple[int, str]:
        """The exit code that ``check.py`` gives the row, and its reason."""
        options = read_options(self.options, model, LATEST_VERSION, {})
        row, result, certificate = self.lines(1)
        for found in RowChecker(model, {}, options, LATEST_VERSION).check(row, result, certificate):
            return found.code, found.reason
        return 0, "accepted"


def checkers_model(trial: Trial) -> Model:
    return read_model_file(json.dumps(trial.specimen.document).encode()).model


def true_bundle(trial: Trial) -> Stored:
    evidence = trial.certificate._evidence
    assert evidence is not None
    options = Certify().options() | Gate().options() | {"strict_domain": False}
    record = trial.certificate.to_dict()
    return Stored(evidence.cells, record, options, evidence.order, evidence.tree)


def false_bundles(trial: Trial, true: Stored) -> Iterator[tuple[str, Stored]]:
    for what, claims in lies(trial, 4):
        is_general = isinstance(trial.truth, GeneralTruth)
        if is_general and any(listing.smallest for listing in lists_in(claims).listings.values()):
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
        yield what, replace(true, record=record, options=options)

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
            yield "a blank cell is an unlisted category", replace(true, cells=cells, record=record)


def as_counted(trial: Trial, true: Stored, axps: Sequence[int]) -> Stored:
    """The record of a counted row, with the count and the shares that these sets give."""
    claims = ("prediction", "axp-sufficient", "axp-minimal", "axp-smallest", "ffa")
    record = true.record | _share_keys(trial, tally_of(axps, len(trial.cells)).shares())
    record |= {"counted": True, "complete": False}
    record |= {key: record[key][:1] for key in ("axps", "cxps")}
    record["obligations"] = [{"claim": claim, "status": "confirmed"} for claim in claims]
    return replace(true, record=record, order=None, tree=None)


def miscounts(trial: Trial, true: Stored) -> Iterator[tuple[str, Stored]]:
    """In each, one key has the value that it would have with one AXp more or less."""
    axps = trial.true_sets("axp")
    right = as_counted(trial, true, axps)
    for axp in trial.some(axps[:8], 2):
        others = [mask for mask in axps if mask != axp]
        for miscounted in filter(None, ([*axps, axp], others)):
            wrong = as_counted(trial, true, miscounted).record
            for key in ("count", "ffa_exact", "wffa_exact", "necessary", "irrelevant"):
                if wrong[key] != right.record[key]:
                    record = right.record | {key: wrong[key]}
                    yield f"the counted {key} is {wrong[key]}", replace(right, record=record)
