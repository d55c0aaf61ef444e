"""Rows of cells as a frame that the user's own estimator takes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from xlcverify.model.categorical import Categorical
from xlcverify.model.category_types import CategoryType
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.numeric import Numeric
from xlcverify.model.whole import used_features
from xlcverify.support.numbers import parse_number

_TYPED: dict[CategoryType, Callable[[str], Any]] = {
    "int": int,
    "float": float,
    "bool": "True".__eq__,
    "date": lambda text: pd.Timestamp(text).date(),
    "datetime": pd.Timestamp,
    "duration": pd.Timedelta,
}


def _value(feature: Feature, cell: str | None, *, is_derived: bool) -> Any:
    if cell is None:
        return np.nan
    if isinstance(feature, Numeric):
        number = feature.read(cell) or 0
        return int(number) if feature.grid.integer else float(parse_number(cell))
    if is_derived:
        return float(cell)
    return _TYPED.get(feature.types.get(cell, "str"), str)(cell)


def _features_of(models: Sequence[Model]) -> dict[str, Feature]:
    """Where two models have a column, the one that knows most of its type."""
    features: dict[str, Feature] = {}
    for model in models:
        used = used_features(model)
        for own in model.features:
            known = features.setdefault(own.name, own)
            if own.name in used and (isinstance(known, Numeric) or known.is_constant):
                features[own.name] = own
    return features


def frame_of(rows: Sequence[Mapping[str, str | None]], models: Sequence[Model]) -> pd.DataFrame:
    """A feature that was imported from one-hot columns has those columns again."""
    derived = {name for model in models for name in model.dependence.derived}
    columns: dict[str, list[Any]] = {}
    for name, feature in _features_of(models).items():
        if isinstance(feature, Categorical) and feature.columns:
            for label, column in feature.columns.items():
                columns[column] = [int(row[name] == label) for row in rows]
        else:
            columns[name] = [_value(feature, row[name], is_derived=name in derived) for row in rows]
    first = [name for name in models[0].columns or () if name in columns]
    return pd.DataFrame({name: columns[name] for name in (*first, *columns)})
