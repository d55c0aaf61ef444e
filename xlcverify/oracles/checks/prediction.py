"""The checks that take only the class of a point: the row's prediction, and stated witnesses."""

from functools import partial

from xlcverify.claims.statements import Flips, Prediction
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.judge import Judge
from xlcverify.support.numbers import format_number
from xlcverify.support.text import literal


def _prediction(judge: Judge, claim: Prediction) -> str:
    row = judge.row
    model = row.whole or row.model
    if (label := model.label_at(row.values) if row.whole else judge.label) != claim.label:
        raise RefutedError(
            f"the model predicts {literal(label)}, not {literal(claim.label)}",
            prediction=label,
            score=", ".join(format_number(score.at(row.values)) for score in model.scores),
        )
    if claim.bounds != row.bounds():
        raise RefutedError("the row widens the model's bounds in another way than is stated")
    return f"the exact score gives {literal(label)}"


def check_prediction(inquiry: Inquiry, claim: Prediction) -> None:
    inquiry.findings.settle("prediction", "model", partial(_prediction, inquiry.judge, claim))


def _flips(judge: Judge, claim: Flips) -> str:
    model = judge.row.model
    for flip in claim.flips:
        judge.budget.check()
        point = dict(zip(model.feature_names, flip.cells, strict=True))
        label = judge.label_of(point)
        if label == judge.label:
            raise RefutedError("the stated changes leave the prediction as it is", point=point)
        if flip.label not in (None, label):
            raise RefutedError(f"the stated changes give {literal(label)}", point=point)
    return f"the stated changes give {'the other' if len(model.classes) == 2 else 'another'} class"


def check_flips(inquiry: Inquiry, claim: Flips) -> None:
    inquiry.findings.settle("changes", "witness", partial(_flips, inquiry.judge, claim))
