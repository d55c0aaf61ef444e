"""Rows of cells as a frame that the user's own estimator takes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xlcverify.model.categorical import Categorical
from xlcverify.model.category_types import CategoryType
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.coded_columns import holds_codes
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


class _User(NamedTuple):
    """A model that has some column, and its feature for it."""

    model: Model
    feature: Feature


def _value(feature: Feature, cell: str | None, *, is_derived: bool) -> Any:
    if cell is None:
        return np.nan
    if isinstance(feature, Numeric):
        number = feature.read(cell) or 0
        return int(number) if feature.grid.integer else float(parse_number(cell))
    if is_derived:
        return float(cell)
    return _TYPED.get(feature.types.get(cell, "str"), str)(cell)


def _best_known(users: Sequence[_User]) -> Feature:
    """Where two models have a column, the feature that knows most of its type."""
    best = users[0].feature
    for model, feature in users[1:]:
        if feature.name in used_features(model) and (isinstance(best, Numeric) or best.is_constant):
            best = feature
    return best


def _categories(feature: Categorical, values: list[Any], users: Sequence[_User]) -> Any:
    for model, own in users:
        is_declared = model.reading.by_code is not None and not holds_codes(model, own)
        if is_declared and isinstance(own, Categorical):
            # XGBoost and LightGBM take named categories only in pandas' type for them.
            listed = [_value(own, label, is_derived=False) for label in own.weights]
            unlisted = [value for value in values if value not in listed and not pd.isna(value)]
            return pd.Categorical(values, [*listed, *dict.fromkeys(unlisted)])
    if not any(map(pd.isna, values)):
        return values
    if any("nan" in model.reading.other_nulls.get(feature.name, ()) for model, _ in users):
        return pd.Series([None if pd.isna(value) else value for value in values], dtype=object)
    # A missing value alone would make a column of floats, which an encoder of others refuses.
    listed = _value(feature, next(iter(feature.weights)), is_derived=False)
    return pd.Series([*values, listed]).iloc[:-1]


def _column(cells: Sequence[str | None], users: Sequence[_User], *, is_derived: bool) -> Any:
    feature = _best_known(users)
    values = [_value(feature, cell, is_derived=is_derived) for cell in cells]
    if isinstance(feature, Categorical):
        return values if is_derived else _categories(feature, values, users)
    inputs = {own.grid.inputs for _, own in users if isinstance(own, Numeric)}
    if isinstance(feature, Numeric) and inputs == {"float32"} and not feature.grid.integer:
        return np.array(values, np.float32)  # As a double, its short text may lie across an edge.
    return values


def frame_of(rows: Sequence[Mapping[str, str | None]], models: Sequence[Model]) -> pd.DataFrame:
    """A feature that was imported from one-hot columns has those columns again. Two models each get their own."""
    derived = {name for model in models for name in model.dependence.derived}
    users: dict[str, list[_User]] = {}
    columns: dict[str, Any] = {}
    for model in models:
        for feature in model.features:
            if isinstance(feature, Categorical) and feature.columns:
                labels = [feature.read(row[feature.name]) for row in rows]
                for label, column in feature.columns.items():
                    columns[column] = [int(own == label) for own in labels]
            else:
                users.setdefault(feature.name, []).append(_User(model, feature))
                columns.setdefault(feature.name)
    for name, own in users.items():
        if columns[name] is None:
            columns[name] = _column([row[name] for row in rows], own, is_derived=name in derived)
    first = [name for name in models[0].columns or () if name in columns]
    return pd.DataFrame({name: columns[name] for name in (*first, *columns)})
