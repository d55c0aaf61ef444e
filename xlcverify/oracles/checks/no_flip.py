"""Whether changing only some features can alter the decision.

It cannot exactly if all the other features are a sufficient set. That is one question to the judge,
and so it is settled however many explanations the row has.
"""

from functools import partial

from xlcverify.claims.statements import Breach, NoFlip
from xlcverify.oracles.checks.derived import moved_by
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.meaning.stored import columns_of
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.text import literal


def _released(inquiry: Inquiry, claim: NoFlip) -> int:
    """A name that is no feature releases nothing, so it must be no column of the model either."""
    places = {name: place for place, name in enumerate(inquiry.judge.row.model.names)}
    columns = columns_of(inquiry.subject)
    for name in claim.names:
        if name in columns and name not in places:
            raise RefutedError(f"{literal(name)} is a column that cannot be changed by itself")
    return mask_of(places[name] for name in claim.names if name in places)


def _never_flips(inquiry: Inquiry, claim: NoFlip) -> str:
    judge, released = inquiry.judge, _released(inquiry, claim)
    shown = inquiry.sets.shown(released)
    if judge.first_insufficient([judge.everything ^ released]) is not None:
        raise RefutedError(
            f"changing only {shown} can alter the decision", point=judge.point(released)
        )
    return f"changing only {shown} never alters the decision"


def _flips(inquiry: Inquiry, claim: NoFlip, flipping: int) -> str:
    judge, shown = inquiry.judge, inquiry.sets.shown(flipping)
    if flipping & ~_released(inquiry, claim):
        raise RefutedError(f"{shown} has a feature that was to stay as it is")
    if not judge.flips(flipping):
        judge.prove_basis()
        raise RefutedError(f"changing only {shown} never alters the decision")
    changes = judge.changes(flipping)
    label = judge.label_of(changes)
    if label == judge.row.label:
        raise RuntimeError("a witness keeps the prediction when the whole model scores it")
    inquiry.findings.breach = Breach(changes, label, moved_by(inquiry.subject, changes))
    return f"a witness that changes only {shown} gets {literal(label)}"


def check_no_flip(inquiry: Inquiry, claim: NoFlip) -> None:
    if claim.flipping is None:
        oracle, check = inquiry.judge.oracle, partial(_never_flips, inquiry, claim)
    else:
        oracle, check = "witness", partial(_flips, inquiry, claim, claim.flipping)
    inquiry.findings.settle("no-flip", oracle, check)
