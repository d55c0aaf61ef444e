"""Taking a scikit-learn estimator apart: its steps, the classifier at its end, and any threshold."""

from dataclasses import dataclass
from typing import Any

from xlcverify.importers.scikit_learn.steps import is_passthrough, kind_of, refusal, require_fitted

_THRESHOLDS = frozenset({"FixedThresholdClassifier", "TunedThresholdClassifierCV"})


@dataclass(frozen=True)
class Threshold:
    """A class wins when its ``probability``, or else its score, is at least the value.

    That class is the second one if the threshold is ``positive``.
    """

    value: float
    probability: bool = True
    positive: bool = True


@dataclass(frozen=True)
class Parts:
    """``wrapper`` is the outermost estimator that sets a threshold, if there is one."""

    steps: list[Any]
    head: Any
    wrapper: Any

    def threshold(self, given: float | None) -> Threshold | None:
        """The user's threshold, or else the wrapper's. The head must be fitted."""
        if given is not None:
            return Threshold(given)
        if self.wrapper is None:
            return None
        if kind_of(self.wrapper) == "TunedThresholdClassifierCV":
            value, label = self.wrapper.best_threshold_, self.wrapper._curve_scorer._get_pos_label()
        else:
            value, label = self.wrapper.threshold, self.wrapper.pos_label
        method = self.wrapper.response_method
        probability = method == "predict_proba" or (
            method == "auto" and hasattr(self.head, "predict_proba")
        )
        if isinstance(value, str):
            value = 0.5 if probability else 0.0
        return Threshold(float(value), probability, label is None or label == self.head.classes_[1])


def parts_of(estimator: Any) -> Parts:
    steps: list[Any] = []
    wrapper = None
    while True:
        kind = kind_of(estimator)
        if kind == "Pipeline" and estimator.steps:
            *before, estimator = (step for _, step in estimator.steps)
            steps += [step for step in before if not is_passthrough(step)]
        elif kind == "FrozenEstimator":
            estimator = estimator.estimator
        elif kind in _THRESHOLDS:
            if kind == "TunedThresholdClassifierCV":
                require_fitted(estimator)
            wrapper = estimator if wrapper is None else wrapper
            estimator = getattr(estimator, "estimator_", estimator.estimator)
        elif kind.endswith("SearchCV"):
            if not hasattr(estimator, "best_estimator_"):
                raise refusal(estimator, "it has no best_estimator_", "fit it, with refit=True")
            estimator = estimator.best_estimator_
        else:
            return Parts(steps, estimator, wrapper)


def input_columns(fitted: list[Any]) -> tuple[int, list[str] | None]:
    """How many columns the first of these steps takes, and their names if it knows them."""
    for step in fitted:
        if hasattr(step, "n_features_in_"):
            names = getattr(step, "feature_names_in_", None)
            return int(step.n_features_in_), None if names is None else list(map(str, names))
    raise refusal(fitted[0], "it does not say how many columns it takes", "call fit first")
