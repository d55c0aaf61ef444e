"""The arrays in which scikit-learn keeps a decision tree."""

import warnings
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from xlcverify.importers.scikit_learn.fitted import refusal, require_fitted
from xlcverify.importers.trees.nodes import Nodes, Test, first_rounded_above, grown

_threshold = lru_cache(maxsize=1 << 16)(first_rounded_above)  # A forest repeats its thresholds.


def require_one_label(estimator: Any) -> None:
    require_fitted(estimator)
    if getattr(estimator, "n_outputs_", 1) > 1:
        raise refusal(estimator, "it gives several labels at once", "fit it on one")
    if len(estimator.classes_) < 2:
        raise refusal(estimator, "it has only one class", "fit it on two or more")


def column_names(estimator: Any) -> list[str] | None:
    names = getattr(estimator, "feature_names_in_", None)
    return None if names is None else list(map(str, names))


def damaged(estimator: Any) -> Exception:
    return refusal(estimator, "the nodes of a tree are inconsistent", "fit and save it again")


def nodes_of(estimator: Any, tree: Any, values: Sequence[Fraction]) -> Nodes:
    """One of the estimator's trees, with a value for each node, of which the leaves' are used.

    It rounds an input to float32, and goes left if that is at most a float64 threshold.
    """
    lefts, rights = tree.children_left.tolist(), tree.children_right.tolist()
    inputs, thresholds = tree.feature.tolist(), tree.threshold.tolist()
    missing_lefts = tree.missing_go_to_left.tolist()
    if max(inputs) >= estimator.n_features_in_:
        raise damaged(estimator)

    def describe(at: int) -> Fraction | tuple[Test, int, int]:
        if lefts[at] < 0:
            return values[at]
        test = Test(inputs[at], _threshold(thresholds[at]), bool(missing_lefts[at]))
        return test, lefts[at], rights[at]

    try:
        return grown(0, describe, len(lefts))
    except (IndexError, ValueError):
        raise damaged(estimator) from None


def exact(estimator: Any, values: Any) -> list[Fraction]:
    """A fraction is slow to make, and leaves repeat."""
    if not np.isfinite(values).all():
        raise refusal(estimator, "it has infinite or NaN leaves", "fit it again")
    distinct, places = np.unique(values, return_inverse=True)
    fractions = [Fraction(value) for value in distinct.tolist()]
    return [fractions[place] for place in places.tolist()]


def predicts_nan(estimator: Any) -> bool:
    """That depends on the release and on the estimator's options, so it is asked."""
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.predict(np.full((1, estimator.n_features_in_), np.nan))
    except ValueError:
        return False
    return True
