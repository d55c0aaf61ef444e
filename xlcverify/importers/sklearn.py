"""scikit-learn's logistic regression, alone or behind standard scalers, as an exact model."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.model.classifier import Model, Score
from xlcverify.model.errors import InputError
from xlcverify.model.numbers import Grid
from xlcverify.model.numeric import Real


def from_sklearn(estimator: Any, X: Any, *, feature_names: Sequence[str] | None = None) -> Model:
    """The exact model of a fitted estimator, over the columns of ``X`` and within their ranges."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler

    *scalers, final = (
        [step for _, step in estimator.steps] if isinstance(estimator, Pipeline) else [estimator]
    )
    for step, kind in (
        *((scaler, StandardScaler) for scaler in scalers),
        (final, LogisticRegression),
    ):
        if type(step) is not kind:
            raise InputError(
                f"cannot import {type(step).__name__}; use StandardScaler and LogisticRegression"
            )
        if not hasattr(step, "n_features_in_"):
            raise InputError(f"{type(step).__name__} is not fitted; call fit first")
    if len(final.classes_) != 2:
        raise InputError(f"the estimator has {len(final.classes_)} classes; fit it on two")
    fitted_names = getattr(estimator, "feature_names_in_", None)
    data = np.asarray(X if fitted_names is None else X[list(fitted_names)], dtype=float)
    if data.shape[1:] != (final.n_features_in_,) or not len(data) or not np.isfinite(data).all():
        raise InputError(
            f"X must be rows of {final.n_features_in_} finite numbers; give the training data"
        )
    names = feature_names if feature_names is not None else fitted_names
    names = [f"x{i}" for i in range(data.shape[1])] if names is None else names

    weights = [Fraction(float(weight)) for weight in final.coef_[0]]
    bias = Fraction(float(final.intercept_[0]))
    for scaler in reversed(scalers):
        if scaler.with_std:
            weights = [
                w / Fraction(float(scale)) for w, scale in zip(weights, scaler.scale_, strict=True)
            ]
        if scaler.with_mean:
            bias -= sum(
                w * Fraction(float(mean)) for w, mean in zip(weights, scaler.mean_, strict=True)
            )
    features = tuple(
        Real(
            name=str(name),
            weight=w,
            lower=Fraction(column.min()),
            upper=Fraction(column.max()),
            grid=Grid("float64"),
        )
        for name, w, column in zip(names, weights, data.T, strict=True)
    )
    return Model(tuple(map(str, final.classes_)), (Score(bias, features),))
