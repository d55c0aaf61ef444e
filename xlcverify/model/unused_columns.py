"""Telling a column that a model never uses from a slip, where a policy names something that is no feature.

A policy on such a column is kept with no more proof. So a name must not pass for one if the model
reads it in any form: in another spelling, as a one-hot column, in a link, or as a derived column.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from xlcverify.model.categorical import Categorical, spelling_key
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.links import joined
from xlcverify.model.text.feature import Text
from xlcverify.model.text.words import naming
from xlcverify.model.view import require_not_derived
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some, suggestion

_INDICATOR_KEYS = frozenset(map(spelling_key, ("0", "1", "false", "true")))
_AT_A_CAPITAL = r"(?<=[a-z])(?=[A-Z])"  # As in R's sexMale.
_END_OF_A_WORD = rf"(?:(?![^\W_])|{_AT_A_CAPITAL})"


def beyond_features(model: Model, names: Iterable[str]) -> list[str]:
    """Those that are neither features nor terms of the model's text. A derived column is refused."""
    names = list(dict.fromkeys(names))
    require_not_derived(model, names)
    features = set(naming(model, names).feature_names)
    return [name for name in names if name not in features]


def _used_names(model: Model) -> Iterator[tuple[str, str]]:
    """Each name under which the model reads something, and what to say to one who gives it."""
    for feature in model.features:
        name = quoted(feature.name)
        if isinstance(feature, Text):
            yield feature.name, "is a column of documents, and no feature; name its terms"
        elif feature.name in model.dependence.derived:
            yield feature.name, "is derived, and is no feature; name the columns of its formula"
        else:
            yield feature.name, f"is spelt otherwise in the model (did you mean {name}?)"
        if isinstance(feature, Categorical):
            for column in feature.columns.values():
                yield column, f"is a one-hot column of the feature {name}; name that"
    for link in model.dependence.links:
        yield joined(link.columns), "is a link, which policies set aside; name its columns"
    for column in model.columns or ():
        yield column, "is a column that the model reads; name the feature that has it"


def _is_an_indicator(feature: Feature) -> bool:
    if isinstance(feature, Categorical):
        return _INDICATOR_KEYS.issuperset(map(spelling_key, feature.weights))
    return feature.bounds.lower == 0 and feature.bounds.upper == 1


def _named_from(model: Model, column: str, ending: str) -> list[Feature]:
    """Those with the column's name from the start of a word up to the ``ending``, whatever parts its words."""
    words = re.findall(r"[^\W_]+", column) or [column]
    stem = r"[\W_]*".join(map(re.escape, words))
    pattern = re.compile(rf"(?:(?<![^\W_])|{_AT_A_CAPITAL})(?i:{stem}){ending}")
    return [f for f in model.features if f.name != column and pattern.search(f.name)]


def named_after(model: Model, column: str) -> list[Feature]:
    """The features whose names suggest that they were made from this column, even as ``sexmale`` does."""
    return _named_from(model, column, "")


def require_not_used(model: Model, name: str) -> None:
    key = spelling_key(name)
    for used, objection in _used_names(model):
        if spelling_key(used) == key:
            raise InputError(f"{quoted(name)} {objection}")
    require_no_dummies(model, name)


def require_no_dummies(model: Model, name: str) -> None:
    after_a_step = f"__{name.strip()}".casefold()
    dummies = [
        feature.name
        for feature in _named_from(model, name, _END_OF_A_WORD)
        if feature.name.casefold().endswith(after_a_step) or _is_an_indicator(feature)
    ]
    if dummies:
        raise InputError(
            f"{quoted(name)} is no feature, but the model has {some(dummies)}, which may encode it; "
            "name those instead"
        )


def require_unused(model: Model, names: Iterable[str], other_columns: Sequence[str]) -> None:
    """Each name is one of the rows' ``other_columns``, and the model makes no use of it."""
    in_rows = set(map(spelling_key, other_columns))
    for name in map(str, names):
        require_not_used(model, name)
        if spelling_key(name) not in in_rows:
            features = naming(model, name).feature_names
            hint = suggestion(name, [*map(str.strip, other_columns), *features])
            raise InputError(f"unknown feature {quoted(name)}{hint}; use one of {some(features)}")
