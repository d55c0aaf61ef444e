"""Fitted estimators as exact models. Every import is checked against its source."""

import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, get_args

from xlcverify.api.dependence import Declaring, declaring
from xlcverify.formats.files import display_name, file_errors, open_binary
from xlcverify.importers import fidelity
from xlcverify.importers.dependence.declarations import Derived, Exclude, Links
from xlcverify.importers.fidelity import Imported
from xlcverify.importers.groups import Groups, grouped
from xlcverify.importers.interpret import pipeline_of
from xlcverify.importers.lightgbm.files import read_text
from xlcverify.importers.sample import labels_of, sample_of
from xlcverify.importers.scikit_learn.pipeline import Pipeline
from xlcverify.importers.statsmodels import from_results
from xlcverify.importers.text import checking
from xlcverify.importers.text.layout import reads_text
from xlcverify.importers.text.pipeline import TextPipeline
from xlcverify.importers.text.samples import documents_of
from xlcverify.importers.trees import libraries
from xlcverify.importers.trees.classifier import TreeClassifier
from xlcverify.model.bounds import exact_bounds, with_bounds
from xlcverify.model.classifier import Model
from xlcverify.model.text.feature import TextDomain
from xlcverify.support.errors import InputError, located

Bounds = Mapping[str, tuple[Any, Any]]


def finished(
    imported: Imported, bounds: Bounds | None, groups: Groups | None, *, with_data: bool = True
) -> Imported:
    """Checked, and checked again after each change that the user asked for."""
    model, original, sample = imported.model, imported.original, imported.sample
    fidelity.check(model, original, sample, with_data=with_data)
    if bounds:
        model = with_bounds(model, exact_bounds(bounds))
        fidelity.check(model, original, sample, with_data=False)
    if groups:
        model = grouped(model, groups, sample)
        fidelity.check_reading(model, original, sample, "data row")
    return replace(imported, model=model)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A wide model is many objects that all stay. Looking for garbage among them takes a fifth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def import_pipeline(
    pipeline: Pipeline,
    data: Any,
    *,
    feature_names: Sequence[str] | None = None,
    bounds: Bounds | None,
    groups: Groups | None,
    unseen: bool,
) -> Imported:
    sample = pipeline.sample_of(data, feature_names)
    model = pipeline.model(sample, unseen=unseen, bounds=exact_bounds(bounds or {}))
    return finished(Imported(model, pipeline.original, sample), bounds, groups)


def import_text(
    pipeline: TextPipeline,
    data: Any,
    *,
    feature_names: Sequence[str] | None = None,
    text_domain: TextDomain | None,
    bounds: Bounds | None,
    groups: Groups | None,
    unseen: bool,
) -> Model:
    if text_domain not in (None, *get_args(TextDomain)):
        raise InputError(f"the text's domain is {text_domain!r}; give 'deletions' or 'counts'")
    documents = documents_of(data, pipeline.layout, feature_names)
    others = None
    if pipeline.others is not None:
        others = import_pipeline(
            pipeline.others, documents.frame, bounds=None, groups=groups, unseen=unseen
        ).model
    elif groups:
        raise InputError("the estimator takes only documents, so it has no groups; leave those out")
    model = pipeline.model(documents, text_domain or "deletions", others)
    model = with_bounds(model, exact_bounds(bounds or {}))
    checking.check(model, pipeline, documents)
    return model


@_collector_paused()
def import_trees(
    trees: TreeClassifier,
    data: Any,
    *,
    feature_names: Sequence[str] | None = None,
    classes: Sequence[object] | None,
    groups: Groups | None,
    unseen: bool,
) -> Imported:
    if data is not None:
        trees.adopt(labels_of(data))
        sample = trees.prepared(sample_of(data, trees.names, trees.width, feature_names))
    elif groups or not unseen or feature_names:
        raise InputError(
            "groups, feature names and leaving out the unseen all need the data; give it"
        )
    else:
        sample = trees.stand_in()
    imported = Imported(trees.model(sample, classes, unseen=unseen), trees.original, sample)
    return finished(imported, None, groups, with_data=data is not None)


def from_sklearn(
    estimator: Any,
    X: Any,
    *,
    feature_names: Sequence[str] | None = None,
    threshold: float | None = None,
    bounds: Bounds | None = None,
    groups: Groups | None = None,
    unseen: bool = True,
    text_domain: TextDomain | None = None,
    links: Links | None = None,
    exclude: Exclude | None = None,
    derived: Derived | None = None,
) -> Model:
    """The exact model of a fitted classifier or pipeline, over the columns of ``X`` in their own units.

    ``threshold`` predicts the second class when its probability is at least that. Real features
    range as they do in ``X``, or as ``bounds`` says. ``groups`` joins columns that were one-hot
    encoded beforehand. ``unseen=False`` leaves categories that were never seen out of the domain.

    For a pipeline that takes documents, ``X`` may be a list of them. Their words can only be
    deleted, unless ``text_domain`` is ``"counts"``.

    Columns vary independently, unless declared: ``links`` are lists of columns that take only the
    combinations in ``X``, ``exclude`` has conditions that no row meets, and ``derived`` has the
    formulas of computed columns. A dependence in ``X`` that is not declared is a ``UserWarning``.
    """
    last_step = declaring(links, exclude, derived)
    dependence: dict[str, Any] = {"links": links, "exclude": exclude, "derived": derived}
    if reads_text(estimator):
        model = import_text(
            TextPipeline(estimator, threshold),
            X,
            feature_names=feature_names,
            text_domain=text_domain,
            bounds=bounds,
            groups=groups,
            unseen=unseen,
        )
        return last_step.without_data(model)
    if text_domain is not None:
        raise InputError("text_domain is for a pipeline that takes documents; leave it out")
    if type(estimator).__module__.startswith("statsmodels."):
        return from_statsmodels(
            estimator, X, threshold=threshold, bounds=bounds, groups=groups, **dependence
        )
    if libraries.ends_in_trees(estimator):
        if bounds:
            raise InputError("trees take any number, so they have no bounds; leave those out")
        trees = libraries.of_estimator(estimator, threshold, data=X)
        imported = import_trees(
            trees, X, feature_names=feature_names, classes=None, groups=groups, unseen=unseen
        )
        return last_step.after_import(imported, X)
    pipeline = pipeline_of(estimator, threshold)
    imported = import_pipeline(
        pipeline, X, feature_names=feature_names, bounds=bounds, groups=groups, unseen=unseen
    )
    return last_step.after_import(imported, X)


def xgboost_trees(source: Any, threshold: float | None, missing: float | None) -> TreeClassifier:
    if not isinstance(source, str | os.PathLike):
        return libraries.of_xgboost(source, threshold, missing)
    with open_binary(source) as stream, file_errors(source):
        data = stream.read()
    with located(display_name(source)):
        return libraries.of_xgboost(data, threshold, missing)


def lightgbm_trees(source: Any, threshold: float | None, data: Any) -> TreeClassifier:
    if not isinstance(source, str | os.PathLike):
        return libraries.of_lightgbm(source, threshold, data)
    if isinstance(source, str) and source.startswith("tree\n"):
        raise InputError("this is a model's text, and not a path; give Booster(model_str=text)")
    text = read_text(source)
    with located(display_name(source)):
        return libraries.of_lightgbm(text, threshold, data)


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
    links: Links | None = None,
    exclude: Exclude | None = None,
    derived: Derived | None = None,
) -> Model:
    """The exact model of an ``XGBClassifier``, a pipeline that ends in one, a ``Booster``, or its saved file.

    ``X`` is data to check it on; a pipeline and ``groups`` need it. ``classes`` are the labels of
    0, 1, and so on. ``missing`` is a number that stands for a missing value, which a file does not keep.
    ``unseen=False`` leaves out of the domain the missing values that ``X`` lacks.
    ``links`` and ``exclude`` are as for ``from_sklearn``. Trees refuse ``derived``.
    """
    last_step = declaring(links, exclude, derived)
    trees = xgboost_trees(source, threshold, missing)
    imported = import_trees(
        trees, X, feature_names=feature_names, classes=classes, groups=groups, unseen=unseen
    )
    return last_step.after_import(imported, X)


def from_lightgbm(
    source: Any,
    X: Any = None,
    *,
    feature_names: Sequence[str] | None = None,
    classes: Sequence[object] | None = None,
    threshold: float | None = None,
    groups: Groups | None = None,
    unseen: bool = True,
    links: Links | None = None,
    exclude: Exclude | None = None,
    derived: Derived | None = None,
) -> Model:
    """The exact model of an ``LGBMClassifier``, a pipeline that ends in one, a ``Booster``, or its saved file.

    ``X`` is data to check it on, and gives back the spaces that LightGBM takes out of names.
    ``classes`` are the labels of 0, 1, and so on, which a ``Booster`` and a file do not keep.
    The rest is as for ``from_xgboost``.
    """
    last_step = declaring(links, exclude, derived)
    trees = lightgbm_trees(source, threshold, X)
    imported = import_trees(
        trees, X, feature_names=feature_names, classes=classes, groups=groups, unseen=unseen
    )
    return last_step.after_import(imported, X)


def import_results(
    results: Any,
    data: Any,
    last_step: Declaring,
    *,
    threshold: float | None,
    bounds: Bounds | None,
    groups: Groups | None,
    classes: Sequence[object] | None,
) -> Model:
    if classes is not None and (isinstance(classes, str) or len(classes) != 2):
        raise InputError("give two classes: the label of 0, and the label of 1")
    imported = from_results(
        results, data, threshold, named=classes is not None, bounds=exact_bounds(bounds or {})
    )
    table = getattr(results.model.data, "frame", None) if data is None else data
    model = last_step.with_sample(finished(imported, bounds, groups), table)
    return model if classes is None else replace(model, classes=tuple(map(str, classes)))


def from_statsmodels(
    results: Any,
    X: Any = None,
    *,
    threshold: float | None = None,
    bounds: Bounds | None = None,
    groups: Groups | None = None,
    classes: Sequence[object] | None = None,
    links: Links | None = None,
    exclude: Exclude | None = None,
    derived: Derived | None = None,
) -> Model:
    """The exact model of a fitted Logit, Probit or binomial GLM.

    ``X`` is the data that it was fitted on, unless given.
    ``classes`` are the labels of 0 and 1. The model gives the probability of 1.
    ``links``, ``exclude`` and ``derived`` are as for ``from_sklearn``.
    """
    last_step = declaring(links, exclude, derived)
    return import_results(
        results, X, last_step, threshold=threshold, bounds=bounds, groups=groups, classes=classes
    )
