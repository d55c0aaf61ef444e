"""Taking a scikit-learn estimator apart: its steps, the classifier at its end, and any threshold."""

from dataclasses import dataclass
from typing import Any

from xlcverify.importers.formulas.refusals import untraceable
from xlcverify.importers.scikit_learn.calibration import Calibration, base_model
from xlcverify.importers.scikit_learn.fitted import is_passthrough, kind_of, refusal, require_fitted
from xlcverify.importers.third_party.known import is_binning_process
from xlcverify.model.classifier import Model

_THRESHOLDS = frozenset({"FixedThresholdClassifier", "TunedThresholdClassifierCV"})


@dataclass(frozen=True)
class Threshold:
    """A class wins when its ``probability``, or else its score, is at least the value.

    That class is the second one if the threshold is ``positive``.
    """

    value: float
    probability: bool = True
    positive: bool = True

    def gives_second_class(self, probability: float) -> bool:
        """For a threshold on a probability, given that of the second class."""
        return probability >= self.value if self.positive else 1 - probability < self.value


@dataclass(frozen=True)
class Parts:
    """``wrapper`` is the outermost estimator that sets a threshold, and ``calibrated`` one that calibrates."""

    steps: list[Any]
    head: Any
    wrapper: Any
    calibrated: Any

    @property
    def moves_threshold(self) -> bool:
        return self.wrapper is not None or self.calibrated is not None

    def threshold(self, given: float | None) -> Threshold | None:
        """The threshold on the head's own output. The head must be fitted."""
        if self.calibrated is None:
            return self._stated_threshold(given, self.head)
        calibration = self._calibration(given)
        return Threshold(calibration.least_response, calibration.is_probability)

    def settled(self, model: Model, given: float | None) -> Model:
        """The model that was built with ``threshold(given)``, with what a calibrator adds to it."""
        if self.calibrated is None:
            return model
        return self._calibration(given).clear_of_knots(model)

    def _calibration(self, given: float | None) -> Calibration:
        stated = self._stated_threshold(given, self.calibrated)
        decide = stated.gives_second_class if stated else lambda chance: chance > 1 - chance
        is_probability = not hasattr(self.head, "decision_function")
        return Calibration(self.calibrated, decide, is_probability=is_probability)

    def _stated_threshold(self, given: float | None, inner: Any) -> Threshold | None:
        """The user's threshold, or else the wrapper's, on the output of ``inner``."""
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
            method == "auto" and hasattr(inner, "predict_proba")
        )
        if isinstance(value, str):
            value = 0.5 if probability else 0.0
        return Threshold(float(value), probability, label is None or label == inner.classes_[1])


def _resamples(estimator: Any) -> bool:
    """Whether it is imbalanced-learn's own pipeline, which skips its samplers when it predicts."""
    own = type(estimator)
    return (own.__module__, own.__name__) == ("imblearn.pipeline", "Pipeline")


def _steps_that_predict(pipeline: Any) -> list[Any]:
    """All but the last one."""
    steps = [step for _, step in pipeline.steps[:-1] if not is_passthrough(step)]
    if _resamples(pipeline):
        return [step for step in steps if not hasattr(step, "fit_resample")]
    return steps


def parts_of(estimator: Any) -> Parts:
    steps: list[Any] = []
    wrapper = calibrated = None
    while True:
        kind = kind_of(estimator)
        if (kind == "Pipeline" or _resamples(estimator)) and estimator.steps:
            steps += _steps_that_predict(estimator)
            _, estimator = estimator.steps[-1]
        elif kind == "FrozenEstimator":
            estimator = estimator.estimator
        elif kind in _THRESHOLDS:
            if kind == "TunedThresholdClassifierCV":
                require_fitted(estimator)
            if (
                wrapper is None and calibrated is None
            ):  # A calibrator ignores a threshold inside it.
                wrapper = estimator
            estimator = getattr(estimator, "estimator_", estimator.estimator)
        elif kind == "CalibratedClassifierCV":
            if calibrated is not None:
                raise refusal(estimator, "it is calibrated twice", "calibrate it once")
            calibrated, estimator = estimator, base_model(estimator)
        elif kind.endswith("SearchCV"):
            if not hasattr(estimator, "best_estimator_"):
                raise refusal(estimator, "it has no best_estimator_", "fit it, with refit=True")
            estimator = estimator.best_estimator_
        else:
            return Parts(steps, estimator, wrapper, calibrated)


def input_columns(fitted: list[Any]) -> tuple[int, list[str] | None]:
    """How many columns the first of these steps takes, and their names if it knows them."""
    for step in fitted:
        if kind_of(step) == "Pipeline":
            return input_columns([part for _, part in step.steps if not is_passthrough(part)])
        if is_binning_process(step):
            return len(step.variable_names), list(map(str, step.variable_names))
        if not (hasattr(step, "n_features_in_") or kind_of(step)):
            raise untraceable(
                type(step).__name__,
                "it does not say how many columns it takes",
                mend="set n_features_in_ in its fit",
            )
        if hasattr(step, "n_features_in_"):
            names = getattr(step, "feature_names_in_", None)
            return int(step.n_features_in_), None if names is None else list(map(str, names))
    raise refusal(fitted[0], "it does not say how many columns it takes", "call fit first")
