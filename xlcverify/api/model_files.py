"""Files in which other tools store a model: PMML, ONNX, and MLflow's folders."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from xlcverify.api.dependence import declaring
from xlcverify.api.importing import Bounds, finished, from_sklearn, from_statsmodels, from_xgboost
from xlcverify.api.scorecards import from_scorecard
from xlcverify.formats.files import STDIN, StrPath, display_name
from xlcverify.formats.models.estimators import load_estimator
from xlcverify.formats.models.kinds import (
    MAX_ONNX_BYTES,
    MAX_PMML_BYTES,
    StoredKind,
    read_bytes,
    stored_kind,
)
from xlcverify.importers.dependence.declarations import Derived, Exclude, Links
from xlcverify.importers.fidelity import Imported
from xlcverify.importers.groups import Groups
from xlcverify.importers.mlflow import Flavour, flavour_of
from xlcverify.importers.optbinning import is_card
from xlcverify.importers.scikit_learn.heads import logit
from xlcverify.model.bounds import exact_bounds
from xlcverify.model.classifier import Model
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import number_of
from xlcverify.support.errors import ImportNotice, InputError, located

if TYPE_CHECKING:
    from xlcverify.importers.graphs.stored import StoredModel

_DEPENDENCE = ("links", "exclude", "derived")
_HOW_TO_GET_AN_EVALUATOR = {
    "PMML file": "install Java, and xlcverify with its 'pmml' extra",
    "ONNX file": "install xlcverify with its 'onnx' extra",
}


@contextmanager
def about(kind: StoredKind, path: StrPath) -> Iterator[None]:
    """Put the kind of file and its name in front of every error and notice from the block."""
    name = display_name(path)
    notices: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(
            record=True, action="always", category=ImportNotice
        ) as notices:
            yield
    except InputError as error:
        raise InputError(f"{kind} {name}: {str(error).removeprefix(f'{name}: ')}") from None
    for notice in notices:
        is_ours = notice.category is ImportNotice
        message = f"{kind} {name}: {notice.message}" if is_ours else notice.message
        warnings.warn(message, notice.category, stacklevel=4)


@contextmanager
def _computing() -> Iterator[None]:
    """A file is run out to the last floats, where NumPy's warnings say nothing."""
    try:
        with np.errstate(all="ignore"):
            yield
    except OverflowError:
        raise InputError("its weights are too large for floats; fit the model again") from None


@dataclass(frozen=True, kw_only=True)
class Rule:
    """What the user says of how a model decides."""

    cutoff: object
    threshold: float | None
    classes: Sequence[object] | None

    @property
    def float_cutoff(self) -> float | None:
        if self.cutoff is None:
            return None
        with located("the cut-off"):
            if (number := number_of(self.cutoff, Grid("float64"))) is None:
                raise InputError("give a number")
        return float(number)

    @property
    def labels(self) -> list[str] | None:
        if isinstance(self.classes, str):
            raise InputError("give the classes as a list of labels")
        return None if self.classes is None else [str(label) for label in self.classes]


def read_stored(kind: StoredKind, path: StrPath, rule: Rule) -> "StoredModel":
    # The readers are imported here, since every other call would wait for them.
    from xlcverify.importers.onnx.reader import read_onnx
    from xlcverify.importers.pmml.reader import read_pmml

    if rule.threshold is not None:
        logit(rule.threshold)  # This refuses what is no probability.
    with _computing():
        if kind == "PMML file":
            data = read_bytes(path, MAX_PMML_BYTES)
            return read_pmml(
                data, cutoff=rule.float_cutoff, threshold=rule.threshold, classes=rule.labels
            )
        if rule.cutoff is not None or rule.classes is not None:
            raise InputError("it names its own classes; leave out the cutoff and the classes")
        folder = None if path == STDIN else Path(path).parent
        return read_onnx(read_bytes(path, MAX_ONNX_BYTES), folder, threshold=rule.threshold)


def import_stored(
    kind: StoredKind,
    stored: "StoredModel",
    data: Any,
    *,
    feature_names: Sequence[str] | None = None,
    bounds: Bounds | None,
    groups: Groups | None,
    unseen: bool,
) -> tuple[Imported, str | None]:
    """With the name of the evaluator that it was checked against, if one is installed."""
    if groups and data is None:
        raise InputError("groups need the data; give it")
    evaluator = stored.find_evaluator()
    with _computing():
        imported = stored.imported(
            data,
            evaluator,
            feature_names=feature_names,
            bounds=exact_bounds(bounds or {}),
            unseen=unseen,
        )
        imported = finished(imported, bounds, groups, with_data=data is not None)
    if evaluator is not None:
        return imported, evaluator.name
    warnings.warn(
        "no outside evaluator is installed, so the import was checked only against xlcverify's own "
        f"reading of the file; for one, {_HOW_TO_GET_AN_EVALUATOR[kind]}",
        ImportNotice,
        stacklevel=2,
    )
    return imported, None


def _from_estimator(estimator: Any, X: Any, rule: Rule, options: dict[str, Any]) -> Model:
    if is_card(estimator) != (rule.cutoff is not None):
        raise InputError("a scorecard needs a cutoff, and any other estimator takes a threshold")
    if is_card(estimator):
        if rule.threshold is not None or options["bounds"] or options["groups"]:
            raise InputError(
                "a threshold, bounds and groups do not apply to a scorecard; leave them out"
            )
        labels = rule.labels or ("declined", "approved")
        shared = {name: options[name] for name in ("unseen", *_DEPENDENCE)}
        return from_scorecard(estimator, str(rule.cutoff), X, classes=labels, **shared)
    if type(estimator).__module__.startswith("statsmodels."):
        shared = {name: options[name] for name in ("bounds", "groups", *_DEPENDENCE)}
        return from_statsmodels(
            estimator, X, threshold=rule.threshold, classes=rule.classes, **shared
        )
    if rule.classes is not None:
        raise InputError("it names its own classes; leave those out")
    return from_sklearn(estimator, X, threshold=rule.threshold, **options)


def _from_flavour(
    flavour: Flavour, X: Any, rule: Rule, options: dict[str, Any], **loading: Any
) -> Model:
    if flavour.name != "xgboost":
        return _from_estimator(load_estimator(flavour.path, **loading), X, rule, options)
    if options["bounds"] or rule.cutoff is not None:
        raise InputError("trees take no bounds and no cutoff; leave those out")
    shared = {name: value for name, value in options.items() if name != "bounds"}
    return from_xgboost(flavour.path, X, classes=rule.classes, threshold=rule.threshold, **shared)


def from_file(
    path: StrPath,
    X: Any = None,
    *,
    cutoff: float | str | Fraction | None = None,
    threshold: float | None = None,
    classes: Sequence[object] | None = None,
    feature_names: Sequence[str] | None = None,
    bounds: Bounds | None = None,
    groups: Groups | None = None,
    unseen: bool = True,
    allow_pickle: bool = False,
    trust: Sequence[str] = (),
    links: Links | None = None,
    exclude: Exclude | None = None,
    derived: Derived | None = None,
) -> Model:
    """The exact model of a PMML file, an ONNX file, or an MLflow model's folder.

    ``X`` holds rows to check it on, and gives the bounds that the file lacks. A scorecard, or any
    PMML model that gives a number, needs the ``cutoff`` from which the second of the ``classes`` wins.
    A pickle in an MLflow folder runs code as it is loaded, so it needs ``allow_pickle``, and ``trust``
    names further types that a skops file may hold. The rest is as for ``from_sklearn``.
    """
    kind = stored_kind(path)
    if kind is None:
        read_bytes(path, MAX_ONNX_BYTES)  # This says so if it cannot be read.
        raise InputError(
            f"{display_name(path)} is no PMML file, ONNX file or MLflow folder; "
            "use load_model, from_xgboost or from_scorecard for their files"
        )
    rule = Rule(cutoff=cutoff, threshold=threshold, classes=classes)
    options: dict[str, Any] = {
        "feature_names": feature_names,
        "bounds": bounds,
        "groups": groups,
        "unseen": unseen,
    }
    dependence = {"links": links, "exclude": exclude, "derived": derived}
    last_step = declaring(links, exclude, derived)
    with about(kind, path):
        if kind == "MLflow folder":
            flavour = flavour_of(path)
            if flavour.name != "onnx":
                return _from_flavour(
                    flavour, X, rule, options | dependence, allow_pickle=allow_pickle, trust=trust
                )
            kind, path = "ONNX file", flavour.path
        imported, _ = import_stored(kind, read_stored(kind, path, rule), X, **options)
        return last_step.after_import(imported, X)
