"""Fitted estimators as exact models. Every import is checked against its source."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from xlcverify.formats.files import display_name, file_errors, open_binary
from xlcverify.importers import fidelity
from xlcverify.importers.boosted import Boosted, is_boosted
from xlcverify.importers.groups import Groups, grouped
from xlcverify.importers.logit import from_results
from xlcverify.importers.sample import Sample, sample_of
from xlcverify.importers.scikit import Pipeline
from xlcverify.model.bounds import exact_bounds, with_bounds
from xlcverify.model.classifier import Model
from xlcverify.model.errors import InputError, located

Bounds = Mapping[str, tuple[Any, Any]]


def _finished(
    model: Model,
    original: fidelity.Original,
    sample: Sample,
    bounds: Bounds | None,
    groups: Groups | None,
) -> Model:
    fidelity.check(model, original, sample)
    if bounds:
        model = with_bounds(model, exact_bounds(bounds))
        fidelity.check(model, original, sample, with_data=False)
    return grouped(model, groups or {}, sample)


def from_sklearn(
    estimator: Any,
    X: Any,
    *,
    feature_names: Sequence[str] | None = None,
    threshold: float | None = None,
    bounds: Bounds | None = None,
    groups: Groups | None = None,
    unseen: bool = True,
) -> Model:
    """The exact model of a fitted classifier or pipeline, over the columns of ``X`` in their own units.

    ``threshold`` predicts the second class when its probability is at least that. Real features
    range as they do in ``X``, or as ``bounds`` says. ``groups`` joins columns that were one-hot
    encoded beforehand. ``unseen=False`` leaves categories that were never seen out of the domain.
    """
    if type(estimator).__module__.startswith("statsmodels."):
        return from_statsmodels(estimator, X, threshold=threshold, bounds=bounds, groups=groups)
    if is_boosted(estimator):
        if bounds:
            raise InputError("trees take any number, so they have no bounds; leave those out")
        shared: dict[str, Any] = {"threshold": threshold, "groups": groups, "unseen": unseen}
        return from_xgboost(estimator, X, feature_names=feature_names, **shared)
    pipeline = Pipeline(estimator, threshold)
    sample = sample_of(X, pipeline.names, pipeline.width, feature_names)
    return _finished(
        pipeline.model(sample, unseen=unseen), pipeline.original, sample, bounds, groups
    )


def boosted_from(source: Any, threshold: float | None, missing: float | None) -> Boosted:
    if not isinstance(source, str | os.PathLike):
        return Boosted(source, threshold, missing)
    with open_binary(source) as stream, file_errors(source):
        data = stream.read()
    with located(display_name(source)):
        return Boosted(data, threshold, missing)


def from_xgboost(
    source: Any,
    X: Any = None,
    *,
    feature_names: Sequence[str] | None = None,
    classes: Sequence[object] | None = None,
    missing: float | None = None,
    threshold: float | None = None,
    groups: Groups | None = None,
    unseen: bool = True,
) -> Model:
    """The exact model of an ``XGBClassifier``, a pipeline that ends in one, a ``Booster``, or a JSON file.

    ``X`` is data to check it on; a pipeline and ``groups`` need it. ``classes`` are the labels of
    0, 1, and so on. ``missing`` is a number that stands for a missing value, which a file does not keep.
    ``unseen=False`` leaves out of the domain the missing values that ``X`` lacks.
    """
    boosted = boosted_from(source, threshold, missing)
    if X is None and (groups or not unseen or feature_names):
        raise InputError(
            "groups, feature names and leaving out the unseen all need the data; give it"
        )
    sample = (
        boosted.stand_in()
        if X is None
        else sample_of(X, boosted.names, boosted.width, feature_names)
    )
    model = boosted.model(sample, X, classes, unseen=unseen)
    fidelity.check(model, boosted.original, sample, with_data=X is not None)
    return grouped(model, groups or {}, sample)


def from_statsmodels(
    results: Any,
    X: Any = None,
    *,
    threshold: float | None = None,
    bounds: Bounds | None = None,
    groups: Groups | None = None,
) -> Model:
    """The exact model of a fitted Logit. ``X`` is the data that it was fitted on, unless given."""
    return _finished(*from_results(results, X, threshold), bounds, groups)
