"""That ``prove`` agrees with trying every point, and that no judge accepts evidence for what is false."""

import json
import random
from collections.abc import Sequence
from dataclasses import replace

from xlcverify.bundle.property_lines import checkers_finding
from xlcverify.claims.verdicts import Obligation
from xlcverify.formats.models.loading import load_model
from xlcverify.formats.properties.requests import KINDS, Kind, Order, Request, Subject
from xlcverify.fuzzing.specimen import Entry
from xlcverify.fuzzing.trial import InapplicableError, Trial, WrongError, require, require_equal
from xlcverify.fuzzing.whole import models, questions
from xlcverify.fuzzing.whole.forgeries import forged_splits
from xlcverify.fuzzing.whole.questions import Question
from xlcverify.fuzzing.whole.reference import UNLISTED, Reference, Row, is_categorical
from xlcverify.oracles.properties import question as oracles_question
from xlcverify.oracles.properties.parties import UnconvincedError
from xlcverify.oracles.properties.replay import rule_out
from xlcverify.results.proof import Evidence, Proof
from xlcverify.running.proving import ProofRun
from xlcverify.support.budget import Budget
from xlcverify.support.errors import InputError
from xlcverify.tasks.settings import Settings

_MOST_FEATURES = 4
_MOST_DATA = 12
_FAIR_REFUSALS = ("never uses", "one value", "has one category")


def _request(question: Question) -> Request:
    texts = tuple(condition.text for condition in question.conditions)
    subject: Subject
    if question.kind == "rules":
        return Request("rules", f"IF {' and '.join(texts)} THEN {question.label}", "the rule")
    if question.kind == "same_as":
        subject = load_model(question.references[1].document)
    elif question.kind == "independent_of":
        subject = list(question.moving)
    else:
        is_numerals = not question.order or question.order[0].isdigit()
        subject = Order(question.moving[0], () if is_numerals else tuple(question.order))
    return Request(question.kind, subject, "the property", texts, question.label or None)


def _is_finite(question: Question) -> bool:
    """Whether the reference tries all that can make a difference."""
    entries = (entry for own in question.references for entry in own.entries.values())
    return all(is_categorical(entry) or entry.get("integer") for entry in entries)


def _check_figures(
    proof: Proof, question: Question, rows: Sequence[Row], data: Sequence[Row]
) -> None:
    examples = list(question.examples(rows))
    assert proof.swing is not None and proof.affected is not None
    largest = max(map(question.swing, examples), default=proof.swing.least)
    require(largest <= proof.swing.most, f"the swing {largest} is past {proof.swing}")
    failing = [example for example in examples if question.fails_at(example)]
    affected = {n for n, row in enumerate(data, 1) if any(row is own[0] for own in failing)}
    require(affected <= set(proof.affected.rows), f"{proof.affected} lacks some of {affected}")
    if _is_finite(question):
        require(proof.swing.least <= largest, f"the swing {largest} is short of {proof.swing}")
        require_equal("the rows affected", set(proof.affected.rows), affected)


def _check_refutation(proof: Proof, question: Question) -> None:
    assert proof.counterexample is not None
    example = proof.counterexample.rows
    require(all(map(question.has, example)), f"{example} is outside the domain")
    require(len(example) == 1 or question.goes_with(*example), f"{example} is no pair")
    require(question.fails_at(example), f"it holds at {example}")
    labels = [own.label(row) for row in example for own in question.references]
    require_equal("the predictions", list(proof.counterexample.predictions), labels)
    judged = oracles_question.Question(proof._subject, proof._claim)
    confirmed = (Obligation("property", "confirmed", "splits", "forged"),)
    claimed = replace(proof, obligations=confirmed, counterexample=None, swing=None, affected=None)
    for splits in forged_splits(proof):
        evidence = Evidence(example[0], splits)
        forged = replace(claimed, breaks=(), terms=(), _evidence=evidence)
        require(checkers_finding(forged), f"check.py accepts {splits.cases} for what is false")
        try:
            rule_out(judged, judged.cases(), splits, Budget())
        except UnconvincedError:
            continue
        raise WrongError(f"the oracle accepts {splits.cases} for what is false")


def _examine(draw: random.Random, question: Question) -> Proof | None:
    rows = question.rows()
    failing = next(filter(question.fails_at, question.examples(rows)), None)
    listed = [row for row in rows if UNLISTED not in row.values()]
    data = draw.sample(listed, min(len(listed), draw.choice([0, 1, _MOST_DATA])))
    model = load_model(question.references[0].document)
    try:
        run = ProofRun(model, [_request(question)], data or None, Settings())
    except InputError as error:
        is_fair = any(words in str(error) for words in _FAIR_REFUSALS)
        require(is_fair or not any(question.examples(rows)), f"it is refused: {error}")
        return None
    proof = run.table()[0]
    unknown = [own.detail for own in proof.obligations if own.status == "unknown"]
    require_equal("what is not confirmed", unknown, [])
    require_equal("check.py's finding", checkers_finding(proof), None)
    if proof.certified:
        require(failing is None, f"it is certified, and fails at {failing}")
    else:
        _check_refutation(proof, question)
        if data:
            _check_figures(proof, question, rows, data)
    return proof


def examine_whole(draw: random.Random, kind_of_model: str, kind: Kind) -> Proof | None:
    """None if the question was rightly refused."""
    documents: list[Entry] = [models.random_model(draw, kind_of_model)]
    if kind == "same_as":
        documents.append(models.near_copy(draw, documents[0]))
    question = questions.random_question(draw, kind, [*map(Reference, documents)])
    try:
        return _examine(draw, question)
    except WrongError as error:
        asked = _request(question)._replace(place="")
        raise WrongError(f"{error}, for {asked} of {json.dumps(documents)}") from None


def whole_model(trial: Trial) -> None:
    if len(trial.cells) > _MOST_FEATURES or trial.raw.number > 1:
        raise InapplicableError
    seed = json.dumps([trial.specimen.names, trial.specimen.weights()], default=str)
    draw = random.Random(seed)
    examine_whole(draw, draw.choice(models.KINDS), draw.choice(KINDS))
