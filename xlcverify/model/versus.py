"""One class versus a rival: a binary model whose score is the difference of theirs.

The first maximum wins, so a class is predicted exactly when it beats every rival in this way.
"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.curves.feature import Curved
from xlcverify.model.links import Linked
from xlcverify.model.numeric import Binned, Piecewise, Real
from xlcverify.model.rows import Row
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_K = TypeVar("_K")
_known_models: WeakKeyDictionary[Model, dict[tuple[int, int], Model]] = WeakKeyDictionary()


def _less(one: Mapping[_K, Fraction], other: Mapping[_K, Fraction]) -> dict[_K, Fraction]:
    return {key: weight - other[key] for key, weight in one.items()}


def _difference(one: Feature, other: Any) -> Feature:
    missing = None if one.missing is None else one.missing - other.missing
    if isinstance(one, Linked):
        parts = tuple(map(_difference, one.parts, other.parts))
        return replace(one, weights=_less(one.weights, other.weights), parts=parts)
    if isinstance(one, Categorical):
        unlisted = None if one.other is None else one.other - other.other
        return replace(
            one, weights=_less(one.weights, other.weights), other=unlisted, missing=missing
        )
    own: dict[str, Any] = {}
    if isinstance(one, Real):
        own["weight"] = one.weight - other.weight
    elif isinstance(one, Binned):
        own["weights"] = tuple(a - b for a, b in zip(one.weights, other.weights, strict=True))
    elif isinstance(one, Piecewise):
        own["segments"] = tuple(
            replace(a, weight=a.weight - b.weight, offset=a.offset - b.offset)
            for a, b in zip(one.segments, other.segments, strict=True)
        )
    elif isinstance(one, Curved):
        sections = zip(one.sections, other.sections, strict=True)
        own["sections"] = tuple(section.less(rival) for section, rival in sections)
    return replace(one, missing=missing, special=_less(one.special, other.special), **own)


def versus_model(model: Model, winner: int, rival: int) -> Model:
    """The winner is its positive class."""
    known = _known_models.setdefault(model, {})
    if (winner, rival) not in known:
        one, other = model.scores[winner], model.scores[rival]
        shared = not model.is_additive
        score = Score(
            one.bias - other.bias,
            one.features if shared else tuple(map(_difference, one.features, other.features)),
            (*one.trees, *(tree.negated for tree in other.trees)),
            tuple(
                joint.less(rivals) for joint, rivals in zip(one.joints, other.joints, strict=True)
            ),
        )
        known[winner, rival] = Model(
            (model.classes[rival], model.classes[winner]),
            (score,),
            "positive" if winner < rival else "negative",
            model.rounding_error and 2 * model.rounding_error,
            exclusions=model.exclusions,
        )
    return known[winner, rival]


def _row_against(row: Row, winner: int, rival: int) -> Row:
    model = versus_model(row.model, winner, rival)
    terms = tuple(f.term(value) for f, value in zip(model.features, row.values, strict=True))
    return replace(row, model=model, terms=terms, whole=row.model)


def versus_each(row: Row) -> list[Row]:
    """The row in each versus model that its prediction has to win; a binary model is its own."""
    if len(row.model.scores) == 1:
        return [row]
    winner = row.model.classes.index(row.model.label_at(row.values))
    return [_row_against(row, winner, r) for r in range(len(row.model.classes)) if r != winner]


def versus_row(row: Row, rival: str) -> Row:
    classes, label = row.model.classes, row.model.label_at(row.values)
    if label == rival:
        raise InputError(
            f"it is predicted {quoted(label)} itself; name another class for versus, or leave the row out"
        )
    if len(classes) == 2:
        return row
    return _row_against(row, classes.index(label), classes.index(rival))
