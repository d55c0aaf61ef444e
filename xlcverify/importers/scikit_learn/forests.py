"""scikit-learn's decision trees and forests, in which each tree gives each class a share of one vote.

A class's score is its votes, and with two classes there is one score: the second's less the first's.
The estimator adds the votes in float64, divides by the number of trees, and takes the first maximum.

That is often exact, and ties then go just as they do here. One tree adds nothing, and divides by 1.
Or every share is a multiple of a small power of 2, as the 0 and 1 of pure leaves are. Then each partial
sum is a float in whichever order they are added, and two different sums stay different when divided.
"""

import math
import operator
from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.scikit_learn import tree_arrays
from xlcverify.importers.scikit_learn.heads import logit
from xlcverify.importers.scikit_learn.wrappers import Parts, Threshold
from xlcverify.importers.trees.ensemble import Ensemble
from xlcverify.importers.trees.nodes import Nodes, collapsed
from xlcverify.importers.trees.sums import UNIT, require_two_classes, rounded_up

FORESTS = (
    "DecisionTreeClassifier",
    "ExtraTreeClassifier",
    "RandomForestClassifier",
    "ExtraTreesClassifier",
)
_EXACT_BITS = 48  # Sums of this many bits leave room for the rounding of a division and a product.


def _vote_unit(trees: Sequence[Any]) -> float | None:
    """A power of 2 of which every leaf's shares are multiples, and which keeps their sums exact."""
    unit = 2.0 ** (len(trees).bit_length() - _EXACT_BITS)
    shares = (tree.value[tree.children_left < 0] for tree in trees)
    return None if any((own % unit).any() for own in shares) else unit


class Forest(Ensemble):
    is_float32 = True

    def __init__(self, parts: Parts, threshold: float | None) -> None:
        estimator = self.estimator = parts.head
        tree_arrays.require_one_label(estimator)
        self.width, self.names = estimator.n_features_in_, tree_arrays.column_names(estimator)
        self.classes = estimator.classes_
        fitted = [own.tree_ for own in getattr(estimator, "estimators_", [estimator])]
        self._count = len(fitted)
        largest = max(float(np.abs(tree.value).max()) for tree in fitted)  # Weights can pass 1.
        self._unit = _vote_unit(fitted) if self._count > 1 and largest <= 1 else None

        count = len(estimator.classes_)
        self._moved = parts.threshold(threshold)
        require_two_classes(estimator, count if count > 2 else 1, self._moved)
        per_tree = [self._trees_of(tree) for tree in fitted]
        self.trees = [list(own) for own in zip(*per_tree, strict=True)]
        self.bases = [0.0] * len(self.trees)
        self.cut, self.tie = 0.0, "negative"
        if self._moved is not None:
            votes = self._least_votes(self._moved)
            self.cut, self.tie = (
                (votes, "positive") if self._moved.positive else (-votes, "negative")
            )
        self.error = Fraction(0)
        if self._count > 1 and self._unit is None:
            roundings = 2 * (
                self._count + 4
            )  # For two classes: an addition for each tree, and a few more.
            self.error = rounded_up(roundings * UNIT * self._count * max(1, largest))

    def _trees_of(self, tree: Any) -> list[Nodes]:
        """One for each score. A threshold looks at the votes of one class alone."""
        shares = [tree_arrays.exact(self.estimator, column) for column in tree.value[:, 0, :].T]
        if self._moved is not None:
            shares = [shares[1] if self._moved.positive else list(map(operator.neg, shares[0]))]
        elif len(shares) == 2:
            shares = [list(map(operator.sub, shares[1], shares[0]))]
        return [collapsed(tree_arrays.nodes_of(self.estimator, tree, own)) for own in shares]

    def _least_votes(self, threshold: Threshold) -> float:
        """With which a class's probability reaches the threshold."""
        logit(threshold.value)  # It refuses what is no probability.
        unit = self._unit
        if unit is None:
            return threshold.value * self._count
        multiples = range(math.ceil(self._count / unit) + 1)
        return unit * bisect_left(multiples, threshold.value, key=lambda n: n * unit / self._count)

    def raw_scores(self, table: Any) -> Any:
        votes = self.estimator.predict_proba(table) * self._count
        if self._unit is not None:  # This undoes the rounding of the division.
            votes = np.round(votes / self._unit) * self._unit
        if self._moved is not None:
            return votes[:, 1] if self._moved.positive else -votes[:, 0]
        return votes[:, 1] - votes[:, 0] if len(self.bases) == 1 else votes

    def takes_nan(self, *, is_sparse: bool) -> bool:
        return not is_sparse and tree_arrays.predicts_nan(self.estimator)
