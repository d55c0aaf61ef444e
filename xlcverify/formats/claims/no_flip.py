"""The claims that changing only some columns alters a decision, or never does."""

from collections.abc import Sequence
from dataclasses import replace

from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.features import cell, cells, first_name
from xlcverify.formats.claims.stated import StatedNoFlip, StatedWitness
from xlcverify.model.classifier import Model
from xlcverify.model.unused_columns import beyond_features, require_not_used
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.errors import InputError

_OF_A_CHANGE = ("changes", "prediction", "derived")


def about_columns(whole: Model, names: Sequence[str], *, flips: bool) -> StatedNoFlip:
    """Whether the rows have the names that the model lacks is for the caller to find out."""
    if not names:
        raise InputError("it names no feature; give one")
    unused = beyond_features(whole, names)
    for name in unused:
        require_not_used(whole, name)
    return StatedNoFlip(tuple(names), tuple(unused), flips)


def read_no_flip(model: Model, whole: Model, value: object) -> StatedNoFlip:
    """With text, ``model`` is that of the row's own terms, and ``whole`` the one with the documents."""
    stated = js.record(value, ["features", "flips"], _OF_A_CHANGE)
    names = [js.text(name) for name in js.sequence(stated["features"])]
    claim = about_columns(whole, names, flips=js.flag(stated["flips"]))
    if stated.keys().isdisjoint(_OF_A_CHANGE):
        return claim
    if not claim.flips:
        raise InputError("'flips' is false, but it describes a change; remove one of them")

    changes = cells(model, stated.get("changes", {}))
    if not changes:
        raise InputError(
            "'changes' has no cell; give one, or leave out all that describes a change"
        )
    if stray := mask_of(index for index in changes if model.feature_names[index] not in names):
        raise InputError(
            f"'changes' has {first_name(model, stray)}, which is not in 'features'; correct one of them"
        )
    label = model.class_named(stated["prediction"]) if "prediction" in stated else None
    derived = None
    if "derived" in stated:
        derived = {name: cell(new) for name, new in js.mapping(stated["derived"]).items()}
    return replace(claim, witness=StatedWitness(changes, label), derived=derived)
