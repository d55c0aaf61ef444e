"""``CalibratedClassifierCV`` around one base model, which only moves that model's threshold.

A sigmoid calibrator is a rising function of the base model's response: its score, or its
probability if it has no score. So the second class wins from some response upward, which is found
by bisection over floats on the calibrator itself.

An isotonic one rises too, but is often flat at just the threshold. The boundary then lies exactly
on one of the rows that it was fitted on, whose class is left to rounding.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from xlcverify.importers.scikit_learn.probing import halfway
from xlcverify.importers.scikit_learn.steps import refusal, require_fitted
from xlcverify.model.grid import Grid

_FAR_SCORE = 2.0**100  # Beyond any score, and still a float32.
_NEARLY_CERTAIN = 1 - 1e-9


def base_model(calibrated: Any) -> Any:
    require_fitted(calibrated)
    if len(calibrated.calibrated_classifiers_) > 1:
        why = f"it averages {len(calibrated.calibrated_classifiers_)} models, which is not additive"
        raise refusal(calibrated, why, "fit it with ensemble=False")
    if len(calibrated.classes_) != 2:
        why = "it calibrates each of several classes on its own, so their scores no longer decide"
        raise refusal(calibrated, why, "import the model inside it, or fit it on two classes")
    if calibrated.method != "sigmoid":
        why = f"the method {calibrated.method!r} is not supported"
        raise refusal(calibrated, why, "use method='sigmoid', or import the model inside it")
    return calibrated.calibrated_classifiers_[0].estimator


def least_response(
    calibrated: Any, is_second_class: Callable[[float], bool], *, is_probability: bool
) -> float:
    """The least response of the base model whose calibrated probability gives the second class."""
    (calibrator,) = calibrated.calibrated_classifiers_[0].calibrators

    def wins(response: float) -> bool:
        with np.errstate(all="ignore"):
            return is_second_class(float(calibrator.predict(np.array([response]))[0]))

    low, high = -_FAR_SCORE, _FAR_SCORE
    if is_probability:
        low, high = np.finfo(float).tiny, np.nextafter(1.0, 0.0)
    if wins(low) == wins(high):
        why = "it gives every row the same class"
        raise refusal(calibrated, why, "choose a threshold that its probabilities pass")
    if wins(low):
        why = "its calibrator falls as the score rises, so it reverses the model inside"
        raise refusal(calibrated, why, "check the labels that it was calibrated on")
    while low < (middle := halfway(low, high, Grid("float64"))) < high:
        low, high = (low, middle) if wins(middle) else (middle, high)
    if is_probability and high > _NEARLY_CERTAIN:
        why = "it decides where the probability of the model inside is within a billionth of 1, so by rounding"
        raise refusal(calibrated, why, "choose a lower threshold")
    return float(high)
