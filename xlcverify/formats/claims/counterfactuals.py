"""The keys of a counterfactual that is given as changes alone."""

from functools import partial
from typing import get_args

from xlcverify.claims.statements import Minimality
from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.features import cell, index_of
from xlcverify.formats.claims.keys import Keys
from xlcverify.formats.claims.stated import StatedCounterfactual
from xlcverify.formats.tables.containers import plain_cell
from xlcverify.model.classifier import Model
from xlcverify.model.numeric import Numeric
from xlcverify.support.errors import InputError

# Beside any of these, 'changes' can only be the cells of listed CXps or of an action.
_OWNERS = ("explanations", "axps", "cxps", "action", "witnesses", "explanation", "policies")


def has_changes_alone(keys: Keys) -> bool:
    return keys.has("changes") and not keys.has(*_OWNERS)


def _changes(model: Model, value: object) -> dict[int, object]:
    """By column. A number keeps its type, since a float32 is not the number that it prints as."""
    changes: dict[int, object] = {}
    for name, new in js.mapping(value).items():
        if model.has_text and name not in model.feature_names:
            raise InputError("with text, give each edited document under the name of its column")
        index, text = index_of(model, name), cell(new)
        changes[index] = plain_cell(new) if isinstance(model.features[index], Numeric) else text
    if not changes:
        raise InputError("it is empty, and so claims nothing; give the new cells")
    return changes


def read_counterfactual(model: Model, keys: Keys) -> StatedCounterfactual | None:
    """The model is the one that was loaded, with all its columns."""
    if not has_changes_alone(keys):
        return None
    if keys.has("no_flip"):  # That sets aside the links and exclusions, which a change must keep.
        raise InputError("'changes' alone are a claim of their own; give them another line")
    senses: tuple[Minimality, ...] = get_args(Minimality)
    minimal = keys.take("minimal", partial(js.choice, choices=senses))
    if minimal is not None and model.has_text:
        raise InputError("an edited document cannot be judged 'minimal'; remove that key")
    keys.says("kind", js.text, "cxp")
    return StatedCounterfactual(
        changes=keys.take("changes", partial(_changes, model)) or {},
        label=keys.take("new_prediction", model.class_named),
        minimal=minimal,
    )
