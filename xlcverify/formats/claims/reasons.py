"""The keys of a record of ``reasons``."""

from collections.abc import Sequence
from functools import partial
from typing import get_args

from xlcverify.claims.sent_reasons import SentReason
from xlcverify.claims.statements import Rank
from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.features import feature_set, first_name
from xlcverify.formats.claims.keys import Keys
from xlcverify.formats.claims.precision import read_precision
from xlcverify.formats.claims.stated import StatedPrecision
from xlcverify.formats.claims.stated_reasons import MOST_REASONS, StatedReason, StatedReasons
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import plural, quoted

_OPTIONAL = ("condition", "score", "score_exact", "code", "text")


def _reason(place: int, value: object) -> StatedReason:
    keys = Keys(js.record(value, ["feature"], _OPTIONAL))
    if (feature := keys.take("feature", js.text)) is None:
        raise InputError("'feature' is null; name one")
    return StatedReason(
        SentReason(place, feature, keys.take("code", js.text), keys.take("text", js.text)),
        keys.take("condition", js.text),
        keys.take("score", js.number),
        keys.take("score_exact", js.number),
    )


def _features(model: Model, reasons: Sequence[StatedReason]) -> int:
    return feature_set(model, [reason.sent.feature for reason in reasons])


def _reasons(model: Model, values: object) -> list[StatedReason]:
    if len(js.sequence(values)) > MOST_REASONS:
        raise InputError(f"they are over the limit of {MOST_REASONS:,}; give the top ones")
    reasons = []
    for place, value in enumerate(js.sequence(values), 1):
        with located(f"reason {place}"):
            reasons.append(_reason(place, value))
    _features(model, reasons)  # This refuses an unknown feature, and one that is there twice.
    return reasons


def _rank(value: object) -> Rank:
    ranks: tuple[Rank, ...] = get_args(Rank)
    return js.choice(value, ranks)


def _top(value: object) -> int:
    number = js.number(value)
    if number.denominator != 1 or not 1 <= number <= MOST_REASONS:
        raise InputError(
            f"expected a whole number from 1 to {MOST_REASONS:,}, found {quoted(value)}"
        )
    return int(number)


def read_reasons(model: Model, keys: Keys) -> StatedReasons | None:
    reasons = keys.take("reasons", partial(_reasons, model))
    if reasons is None:
        return None
    stated = StatedReasons(
        reasons=reasons,
        is_ordered=True,
        is_by_feature=True,
        rank=keys.take("rank", _rank),
        reference=keys.take("reference", js.text),
        top=keys.take("top", _top),
        sufficient=keys.take("sufficient", js.flag),
        addition=keys.take("addition", partial(feature_set, model)),
    )
    if stated.top is None and not reasons:
        raise InputError("an empty list of 'reasons' claims nothing without 'top'; add that")
    if stated.top is not None and len(reasons) > stated.top:
        raise InputError(
            f"'top' is {stated.top}, and there are {plural(len(reasons), 'reason')}; correct it"
        )
    if repeated := (stated.addition or 0) & _features(model, reasons):
        raise InputError(f"'addition' has the reason {first_name(model, repeated)}; remove it")
    if stated.rank == "ffa" and stated.reference is not None:
        raise InputError("'reference' is for a shortfall, and 'rank' is ffa; remove one of them")
    return stated


def precision_beside(
    model: Model, keys: Keys, stated: StatedReasons | None
) -> StatedPrecision | None:
    """Beside reasons, a precision is theirs."""
    if stated is None:
        return read_precision(model, keys)
    if keys.has("explanation"):
        raise InputError("'explanation' stands beside 'reasons'; give it another line")
    if not keys.has("precision", "precision_exact"):
        return None
    return read_precision(model, keys, of=_features(model, stated.reasons))
