"""Which reader a classifier of trees needs."""

from typing import Any

from xlcverify.importers.interpret_pairs import PairTerms, has_pair_terms
from xlcverify.importers.lightgbm.ensemble import LightGbm, is_lightgbm
from xlcverify.importers.scikit_learn.boosting import GradientBoosting, HistGradientBoosting
from xlcverify.importers.scikit_learn.fitted import kind_of
from xlcverify.importers.scikit_learn.forests import FORESTS, Forest
from xlcverify.importers.scikit_learn.wrappers import parts_of
from xlcverify.importers.trees.classifier import TreeClassifier
from xlcverify.importers.xgboost.ensemble import XgBoost, is_xgboost
from xlcverify.support.errors import InputError

_SCIKIT_LEARN: dict[str, type[Forest | GradientBoosting | HistGradientBoosting]] = {
    **dict.fromkeys(FORESTS, Forest),
    "GradientBoostingClassifier": GradientBoosting,
    "HistGradientBoostingClassifier": HistGradientBoosting,
}


def ends_in_trees(estimator: Any) -> bool:
    head = parts_of(estimator).head
    is_boosted = is_xgboost(head) or is_lightgbm(head)
    return is_boosted or kind_of(head) in _SCIKIT_LEARN or has_pair_terms(head)


def of_xgboost(source: Any, threshold: float | None, missing: float | None) -> TreeClassifier:
    """``source`` may be a file's bytes."""
    return TreeClassifier(source, XgBoost(parts_of(source), threshold, missing), threshold)


def of_lightgbm(source: Any, threshold: float | None, data: Any) -> TreeClassifier:
    """``source`` may be a file's text. A frame as ``data`` shows which columns have categories."""
    return TreeClassifier(source, LightGbm(parts_of(source), threshold, data), threshold)


def of_estimator(
    estimator: Any, threshold: float | None, missing: float | None = None, data: Any = None
) -> TreeClassifier:
    """For an estimator that ``ends_in_trees``."""
    parts = parts_of(estimator)
    if is_xgboost(parts.head):
        return of_xgboost(estimator, threshold, missing)
    if missing is not None:
        raise InputError("a code for missing is for XGBoost; leave it out")
    if is_lightgbm(parts.head):
        return of_lightgbm(estimator, threshold, data)
    reader = _SCIKIT_LEARN.get(kind_of(parts.head), PairTerms)
    return TreeClassifier(estimator, reader(parts, threshold), threshold)
