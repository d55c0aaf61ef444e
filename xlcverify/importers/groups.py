"""Joining columns that the user one-hot encoded into one feature each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from xlcverify.importers.sample import Sample
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Score, require_distinct
from xlcverify.model.errors import InputError, located
from xlcverify.model.text import quoted

Groups = Mapping[str, Sequence[str] | Mapping[str, str]]
_NONE = "(none)"


def _labels(name: str, columns: Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    """``housing_own`` is the category ``own`` of the group ``housing``."""
    if isinstance(columns, Mapping):
        return {str(label): column for label, column in columns.items()}
    if isinstance(columns, str) or not columns:
        raise InputError("give a list of its columns")
    require_distinct("column", columns)
    cut = len(name) + 1 if all(c.startswith((f"{name}_", f"{name}=")) for c in columns) else 0
    return {column[cut:] or column: column for column in columns}


def _joined(name: str, columns: dict[str, str], model: Model, sample: Sample) -> Categorical:
    places = [model.set_of([column]).bit_length() - 1 for column in columns.values()]
    cells = np.column_stack([sample.column(place) for place in places])
    hot = (cells == 1).sum(axis=1)
    if (wrong := (hot > 1) | (hot + (cells == 0).sum(axis=1) != len(places))).any():
        raise InputError(
            f"row {wrong.argmax() + 1} of the data is not one-hot; leave these columns ungrouped"
        )
    features = [model.features[place] for place in places]
    off, on = ([feature.term(feature.read(bit)) for feature in features] for bit in (0, 1))
    none = sum(off, Fraction(0))
    weights = {
        label: none - before + after for label, before, after in zip(columns, off, on, strict=True)
    }
    return Categorical(name, weights | ({_NONE: none} if (hot == 0).any() else {}), columns=columns)


def grouped(model: Model, groups: Groups, sample: Sample) -> Model:
    """All zeros is one more category, ``(none)``, if the data has such a row."""
    if not groups:
        return model
    joined: dict[str, Categorical] = {}
    for name, given in groups.items():
        with located(f"the group {quoted(name)}"):
            columns = _labels(name, given)
            require_distinct("grouped column", [*joined, *columns.values()])
            joined |= dict.fromkeys(columns.values(), _joined(name, columns, model, sample))
    features: dict[Feature, None] = dict.fromkeys(joined.get(f.name, f) for f in model.features)
    return replace(
        model, scores=(Score(model.score.bias, tuple(features)),), columns=model.feature_names
    )
