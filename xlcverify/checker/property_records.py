"""One property's record, with its evidence.

The record's verdict says only what to check. `certified` needs a row of the domain, so that the claim is
about something, and case splits. `refuted` needs a counterexample. Nothing else is ever accepted.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from xlcverify.checker.boxes import QuestionSpace
from xlcverify.checker.case_splits import replay_case_splits
from xlcverify.checker.findings import UNCONFIRMED, Record, need, only_keys, typed, typed_list
from xlcverify.checker.property_rows import check_counterexample, readings_in_domain
from xlcverify.checker.questions import ASKED_KEYS, Question
from xlcverify.checker.records import WORK_UNDONE, confirmed_claims
from xlcverify.checker.sentences import sentence_for
from xlcverify.checker.whole_models import WholeModel

PROPERTY_KEYS = {"property", "name", "asked", "verdict", "domain", "warnings", "obligations"}
ONLY_THE_ROWS = (
    "its counterexample's rows, predictions and scores are confirmed; "
    "its other figures are not checked here"
)


class Ruling(NamedTuple):
    """What was confirmed: that a property holds, or that it fails. `notes` say what that covers."""

    holds: bool
    notes: list[str]


def question_in(record: Record, model: WholeModel, others: Mapping[str, WholeModel]) -> Question:
    """`others` are by the SHA-256 of their files."""
    asked = typed(record["asked"], dict)
    kind = typed(asked["kind"], str)
    need(kind in ASKED_KEYS, f"asked: the kind {kind!r} is unknown", UNCONFIRMED)
    only_keys(asked, {"kind", "where", *ASKED_KEYS[kind]}, UNCONFIRMED)
    question = Question(asked, [model, others[asked["other"]]] if kind == "same" else [model])
    need(record["property"] == sentence_for(asked), "property: it does not say what was asked")
    return question


def notes_on(space: QuestionSpace) -> Iterator[str]:
    """The record has its own words for the domain, which are not checked. These are the checker's."""
    question = space.question
    for name in question.unused:
        yield f"the model never uses {name!r}"
    if disputed := [name for name, column in space.columns.items() if column.is_disputed]:
        yield f"only what both models take is covered, and their domains differ on {disputed}"
    for name, column in space.columns.items():
        if column.numeric and column.grid is None:
            yield f"{name!r} is a number in one model, and only the other's categories are covered"
    if question.links or question.exclusions:
        yield "only rows that the links and exclusions allow are covered"
    if question.rising is not None:
        yield f"values of {question.rising!r} with no place in its order are not covered"
        if len(question.first.classes) > 2:
            yield f"the score for {question.label!r} is here its lead over each other class"
    if any(model.counted for model in question.models):
        yield "a term is covered up to its most, or else 1,000 times, or 20 if its counting is log"


def check_property_holds(question: Question, record: Record, evidence: Record) -> list[str]:
    obligations = typed_list(record["obligations"], dict)
    is_done = all(obligation["status"] == "confirmed" for obligation in obligations)
    need(is_done and "property" in confirmed_claims(record), WORK_UNDONE)
    readings_in_domain(question, evidence["row"])
    space = replay_case_splits(question, typed(evidence["cuts"], dict), evidence["cases"])
    need(not space.is_empty(space.whole), "the column cannot rise, so the claim is about nothing")

    typed(record.get("name", ""), str)
    for key in ("domain", "warnings"):
        typed_list(record[key], str)
    only_keys(record, PROPERTY_KEYS, UNCONFIRMED)
    only_keys(evidence, {"property", "row", "cuts", "cases"}, UNCONFIRMED)
    for obligation in obligations:
        only_keys(obligation, {"claim", "status", "oracle", "detail"}, UNCONFIRMED)
    return list(notes_on(space))


def rule_on_property(
    record: Record, evidence: Record, model: WholeModel, others: Mapping[str, WholeModel]
) -> Ruling:
    """Raises a Finding unless the record's verdict is confirmed."""
    question = question_in(record, model, others)
    verdict = record["verdict"]
    if verdict == "refuted":
        need("counterexample" in record, "verdict: refuted, with no counterexample")
        check_counterexample(question, typed(record["counterexample"], dict))
        return Ruling(False, [ONLY_THE_ROWS])
    need(verdict == "certified", f"verdict: {verdict}", UNCONFIRMED)
    return Ruling(True, check_property_holds(question, record, evidence))
