"""What a bundle stores of one property, and the standalone checker's opinion of those very bytes."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from xlcverify.bundle.checking import LEAST_SECONDS, Opinion, opinion_from
from xlcverify.bundle.lines import line_of
from xlcverify.checker.findings import UNCONFIRMED, Finding, finding_from, parse_json
from xlcverify.checker.model_file import read_model_file
from xlcverify.checker.property_records import rule_on_property
from xlcverify.checker.whole_models import WholeModel
from xlcverify.claims.case_splits import Cut, Division, Leaf
from xlcverify.claims.properties import SameAs
from xlcverify.claims.verdicts import Obligation
from xlcverify.formats.models.writer import model_text
from xlcverify.results.proof import Proof
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.interruption import within
from xlcverify.support.numbers import format_ratio


class PropertyLines(NamedTuple):
    """In the order of the checker's ``PROPERTY_FILES``."""

    result: bytes
    certificate: bytes


def _cut_entry(cut: Cut) -> dict[str, str]:
    return {"after" if cut.after else "before": format_ratio(cut.number)}


def _step_entry(step: Division | Leaf) -> dict[str, Any]:
    entry: dict[str, Any]
    if isinstance(step, Leaf):
        entry = {"weights": [*map(format_ratio, step.weights)]}
        return entry if step.window is None else entry | {"window": step.window}
    entry = {"column": step.variable.column, "point": step.variable.point}
    entry |= {} if step.below is None else {"below": _cut_entry(step.below)}
    return entry | ({"among": list(step.among)} if step.among else {})


def property_lines(proof: Proof, number: int) -> PropertyLines:
    """``number`` is its place in the bundle, from 1."""
    certificate: dict[str, Any] = {"property": number}
    if proof.certified and proof._evidence is not None:
        row, splits = proof._evidence
        certificate |= {
            "row": dict(row),
            "cuts": {name: [*map(_cut_entry, cuts)] for name, cuts in splits.cuts.items()},
            "cases": [[*map(_step_entry, steps)] for steps in splits.cases],
        }
    return PropertyLines(line_of(proof.to_dict()), line_of(certificate))


def overruled_proof(proof: Proof, objection: Obligation) -> Proof:
    """What the oracle confirmed is evidently not what was stored, so none of it is kept."""
    return replace(
        proof,
        obligations=(objection,),
        warnings=(objection.detail,),
        counterexample=None,
        swing=None,
        breaks=(),
        terms=(),
        affected=None,
        _evidence=None,
    )


class PropertyChecker:
    """It is given the files of the model, and of the others by their SHA-256."""

    def __init__(self, model: bytes, others: Mapping[str, bytes]) -> None:
        self._model_file, self._other_files = model, others

    @cached_property
    def _model(self) -> WholeModel:
        return WholeModel(read_model_file(self._model_file))

    def finding(self, lines: PropertyLines) -> Finding | None:
        """None if it confirms the verdict: that the property holds, or that it fails."""
        try:
            record, evidence = map(parse_json, lines)
            digest = record["asked"].get("other")
            others = {
                own: WholeModel(read_model_file(data))
                for own, data in self._other_files.items()
                if own == digest
            }
            rule_on_property(record, evidence, self._model, others)
        except Exception as error:  # noqa: BLE001 - as in check.py, any failure is a finding
            return finding_from(error)
        return None

    def opinion(self, proof: Proof, lines: PropertyLines, timeout: float) -> Opinion:
        try:
            finding = within(max(timeout, LEAST_SECONDS), partial(self.finding, lines))
        except OutOfBudgetError as error:
            finding = Finding(UNCONFIRMED, str(error))
        return opinion_from([finding] if finding else [], proof.verdict, "property")


def checkers_finding(proof: Proof) -> Finding | None:
    """What the standalone checker has against a proof as a bundle would store it, with no folder.

    None if it confirms the verdict. Of an inconclusive proof, the finding is ``UNCONFIRMED``.
    """
    model, *other = (model_text(own).encode() for own in proof._subject.models)
    others = {proof._claim.other: other[0]} if isinstance(proof._claim, SameAs) else {}
    return PropertyChecker(model, others).finding(property_lines(proof, 1))
