"""scikit-learn's two gradient boosting classifiers, whose scores are a base plus a leaf of each tree."""

from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.sample import Sample, values_of
from xlcverify.importers.scikit_learn import tree_arrays
from xlcverify.importers.scikit_learn.fitted import kind_of, refusal
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.scikit_learn.wrappers import Parts
from xlcverify.importers.trees.ensemble import Ensemble
from xlcverify.importers.trees.nodes import Nodes, Test, codes_in, first_above, grown
from xlcverify.importers.trees.sums import (
    Boundary,
    logistic_boundary,
    require_two_classes,
    summing_error,
)
from xlcverify.model.classifier import Tie

_SLOPES = {"log_loss": 1.0, "exponential": 2.0}  # Of the log odds, as a function of the score.


class _Boosting(Ensemble):
    def __init__(self, parts: Parts, threshold: float | None, tie: Tie) -> None:
        estimator = self.estimator = parts.head
        tree_arrays.require_one_label(estimator)
        if not isinstance(estimator.loss, str) or estimator.loss not in _SLOPES:
            raise refusal(estimator, "it has a loss of its own", "fit it with loss='log_loss'")
        self.width, self.names = estimator.n_features_in_, tree_arrays.column_names(estimator)
        self.classes = estimator.classes_
        self.bases, self.trees = self._bases(), self._trees()
        moved = parts.threshold(threshold)
        require_two_classes(estimator, len(self.bases), moved)
        boundary = Boundary(0.0, tie if len(self.bases) == 1 else "negative")
        if moved is not None:
            boundary = logistic_boundary(moved, _SLOPES[estimator.loss])
        self.cut, self.tie = boundary.cut, boundary.tie
        self.error = summing_error(estimator, self.bases, self.trees, boundary)

    def _bases(self) -> list[float]:
        raise NotImplementedError

    def _trees(self) -> list[list[Nodes]]:
        raise NotImplementedError

    def raw_scores(self, table: Any) -> Any:
        return self.estimator.decision_function(table)


class GradientBoosting(_Boosting):
    """A score of exactly 0 gives the second class."""

    is_float32 = True

    def __init__(self, parts: Parts, threshold: float | None) -> None:
        super().__init__(parts, threshold, "positive")

    def _bases(self) -> list[float]:
        first = self.estimator.init_
        is_constant = kind_of(first) == "DummyClassifier" and first.strategy != "stratified"
        if not (is_constant or isinstance(first, str)):
            why = f"it starts from the scores of a {type(first).__name__}, which differ from row to row"
            raise refusal(self.estimator, why, "fit it without init")
        row = np.zeros((1, self.width), np.float32)
        return list(self.estimator._raw_predict_init(row)[0].tolist())

    def _trees(self) -> list[list[Nodes]]:
        estimator = self.estimator

        def scaled(tree: Any) -> Nodes:
            values = tree_arrays.exact(estimator, estimator.learning_rate * tree.value[:, 0, 0])
            return tree_arrays.nodes_of(estimator, tree, values)

        return [[scaled(stage.tree_) for stage in own] for own in estimator.estimators_.T]

    def takes_nan(self, *, is_sparse: bool) -> bool:
        return not is_sparse and tree_arrays.predicts_nan(self.estimator)


class HistGradientBoosting(_Boosting):
    """Its own encoder puts the columns of categories first, and makes an unseen category missing."""

    def __init__(self, parts: Parts, threshold: float | None) -> None:
        super().__init__(parts, threshold, "negative")

    def _bases(self) -> list[float]:
        return list(np.ravel(self.estimator._baseline_prediction).tolist())

    def _nodes(self, predictor: Any) -> Nodes:
        has_categories = self.estimator._bin_mapper.is_categorical_

        def describe(at: int) -> Fraction | tuple[Test, int, int]:
            node = predictor.nodes[at]
            if node["is_leaf"]:
                return Fraction(float(node["value"]))
            index, missing_left = int(node["feature_idx"]), bool(node["missing_go_to_left"])
            left, right = int(node["left"]), int(node["right"])
            if not 0 <= index < self.width or (
                node["is_categorical"] and not has_categories[index]
            ):
                raise ValueError("it tests no input of its kind")
            if not node["is_categorical"]:
                threshold = first_above(float(node["num_threshold"]))
                return Test(index, threshold, missing_left), left, right
            # Its listed codes go left and ours go right, so the sides change places.
            codes = codes_in(predictor.raw_left_cat_bitsets[node["bitset_idx"]].tolist())
            return Test(index, 0.0, not missing_left, codes), right, left

        try:
            return grown(0, describe, len(predictor.nodes))
        except (IndexError, ValueError, OverflowError):
            raise tree_arrays.damaged(self.estimator) from None

    def _trees(self) -> list[list[Nodes]]:
        per_class = zip(*self.estimator._predictors, strict=True)
        return [[self._nodes(predictor) for predictor in own] for own in per_class]

    def outputs(self, given: list[Output], sample: Sample | None) -> list[Output]:
        if self.estimator.is_categorical_ is None:
            return given
        encoder = self.estimator._preprocessor.named_transformers_["encoder"]
        places = np.flatnonzero(self.estimator.is_categorical_).tolist()
        coded = [
            given[place].coded(self.estimator, values_of(categories))
            for place, categories in zip(places, encoder.categories_, strict=True)
        ]
        return coded + [output for place, output in enumerate(given) if place not in places]

    def inputs(self, table: Any) -> Any:
        return self.estimator._preprocess_X(table, reset=False)

    def takes_sparse_rows(self) -> bool:
        return False
