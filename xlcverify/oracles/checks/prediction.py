"""The checks that take only the class of a point: the row's prediction, and stated witnesses."""

from collections.abc import Mapping
from functools import partial

from xlcverify.claims.statements import Flips, Prediction
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.judge import Judge
from xlcverify.oracles.meaning.rows import Row
from xlcverify.support.numbers import format_number
from xlcverify.support.text import literal


def _are_the_bounds(row: Row, stated: Mapping[str, tuple[str, str]]) -> bool:
    """Are these the widened features, and do their texts read back as the widened bounds?"""
    widened = [row.model.features[index] for index in row.beyond]
    if stated.keys() != {feature.name for feature in widened}:
        return False
    return all(
        tuple(map(feature.read, stated[feature.name])) == feature.bounds() for feature in widened
    )


def _prediction(row: Row, claim: Prediction) -> str:
    """Even against one rival, the prediction is that among all the classes."""
    row = row.whole or row
    if row.label != claim.label:
        raise RefutedError(
            f"the model predicts {literal(row.label)}, not {literal(claim.label)}",
            prediction=row.label,
            score=", ".join(map(format_number, row.scores)),
        )
    if not _are_the_bounds(row, claim.bounds):
        raise RefutedError("the row widens the model's bounds in another way than is stated")
    return f"the exact score gives {literal(row.label)}"


def check_prediction(inquiry: Inquiry, claim: Prediction) -> None:
    inquiry.findings.settle("prediction", "model", partial(_prediction, inquiry.judge.row, claim))


def _flips(judge: Judge, claim: Flips) -> str:
    row, model = judge.row, judge.row.model
    for flip in claim.flips:
        judge.budget.check()
        point = dict(zip(model.names, flip.cells, strict=True))
        values = row.values_with(point)
        for feature, value, own in zip(model.features, values, row.values, strict=True):
            if value != own and not feature.holds(value):
                raise RefutedError("the stated changes leave the model's domain", point=point)
        if model.has_blocks and not row.is_possible(values):
            raise RefutedError("the stated changes give no possible row", point=point)
        label = model.label_at(values)
        if label == row.label:
            raise RefutedError("the stated changes leave the prediction as it is", point=point)
        if flip.label not in (None, label):
            raise RefutedError(f"the stated changes give {literal(label)}", point=point)
    return f"the stated changes give {'the other' if len(model.classes) == 2 else 'another'} class"


def check_flips(inquiry: Inquiry, claim: Flips) -> None:
    inquiry.findings.settle("changes", "witness", partial(_flips, inquiry.judge, claim))
