"""``CalibratedClassifierCV`` around one base model, which only moves that model's threshold.

A calibrator is a rising function of the base model's response: its score, or its probability if
it has no score. So the second class wins from some response upward, which is found by bisection
over floats on the calibrator itself.

An isotonic one runs in straight lines between *knots*, which are the responses of rows that it was
fitted on. It is often flat at just the threshold, and the boundary then lies on a knot. Such a
row's exact score differs from its float score by rounding, so it could fall on either side. The
boundary is therefore moved off the knot by the rounding bound, and the bound grows by as much.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.scikit_learn.fitted import refusal, require_fitted
from xlcverify.importers.scikit_learn.probing import halfway
from xlcverify.model.classifier import Model
from xlcverify.model.grid import Grid

_FAR_SCORE = 2.0**100  # Beyond any score, and still a float32.
_NEARLY_CERTAIN = 1 - 1e-9
_PROBES_BETWEEN_KNOTS = 257


def base_model(calibrated: Any) -> Any:
    require_fitted(calibrated)
    if len(calibrated.calibrated_classifiers_) > 1:
        count = len(calibrated.calibrated_classifiers_)
        why = f"it averages the probabilities of {count} models, so no one score decides"
        raise refusal(calibrated, why, "fit it with ensemble=False")
    if len(calibrated.classes_) != 2:
        why = "it calibrates each of several classes on its own, so their scores no longer decide"
        raise refusal(calibrated, why, "import the model inside it, or fit it on two classes")
    if calibrated.method not in ("sigmoid", "isotonic"):
        why = f"the method {calibrated.method!r} is not supported"
        raise refusal(calibrated, why, "use 'sigmoid' or 'isotonic', or import the model inside it")
    return calibrated.calibrated_classifiers_[0].estimator


class Calibration:
    """``least_response`` is the least one whose calibrated probability gives the second class."""

    def __init__(
        self, calibrated: Any, is_second_class: Callable[[float], bool], *, is_probability: bool
    ) -> None:
        self.is_probability = is_probability
        self._calibrated = calibrated
        self._is_second_class = is_second_class
        (self._calibrator,) = calibrated.calibrated_classifiers_[0].calibrators
        self._is_isotonic = calibrated.method == "isotonic"
        self.least_response = self._boundary()
        if self._is_isotonic:
            self._require_one_boundary()

    def _chances(self, responses: Any) -> list[float]:
        with np.errstate(all="ignore"):
            return list(self._calibrator.predict(np.asarray(responses)).tolist())

    def _wins(self, response: float) -> bool:
        return self._is_second_class(self._chances([response])[0])

    def _boundary(self) -> float:
        low, high = -_FAR_SCORE, _FAR_SCORE
        if self.is_probability:
            low, high = np.finfo(float).tiny, np.nextafter(1.0, 0.0)
        if self.is_probability and self._wins(1.0) and not self._wins(high):
            raise self._decided_by_rounding()
        if self._wins(low) == self._wins(high):
            why = "it gives every row the same class"
            raise refusal(self._calibrated, why, "choose a threshold that its probabilities pass")
        if self._wins(low):
            why = "its calibrator falls as the score rises, so it reverses the model inside"
            raise refusal(self._calibrated, why, "check the labels that it was calibrated on")
        while low < (middle := halfway(low, high, Grid("float64"))) < high:
            low, high = (low, middle) if self._wins(middle) else (middle, high)
        if self.is_probability and high > _NEARLY_CERTAIN:
            raise self._decided_by_rounding()
        return float(high)

    def _decided_by_rounding(self) -> Exception:
        why = "it decides where the probability of the model inside is within a billionth of 1, so by rounding"
        return refusal(self._calibrated, why, "choose a lower threshold")

    def _require_one_boundary(self) -> None:
        """Rounding can carry a line past the flat stretch that it leads to, and so past the threshold."""
        knots = self._calibrator.X_thresholds_
        between = np.linspace(knots[:-1], knots[1:], _PROBES_BETWEEN_KNOTS, dtype=knots.dtype)
        responses = np.concatenate([between.ravel(), np.nextafter(knots, knots[0])])
        for response, chance in zip(responses.tolist(), self._chances(responses), strict=True):
            if self._is_second_class(chance) != (response >= self.least_response):
                why = f"it is flat at a probability of {chance:.6g}, where rounding alone decides the class"
                raise refusal(self._calibrated, why, "choose a threshold a little above or below")

    def _score_at(self, response: float) -> float:
        """The base model's score, which is the log odds if its response is a probability."""
        if not self.is_probability:
            return response
        if not 0 < response < 1:
            return math.copysign(math.inf, response - 0.5)
        return math.log(response / (1 - response))

    def clear_of_knots(self, model: Model) -> Model:
        """The model with its boundary a rounding bound away from either knot, or else halfway."""
        if not self._is_isotonic:
            return model
        knots = self._calibrator.X_thresholds_.astype(float)
        first_winner = int(np.searchsorted(knots, self.least_response))
        boundary = self._score_at(self.least_response)
        room_below = boundary - self._score_at(knots[first_winner - 1])
        room_above = self._score_at(knots[first_winner]) - boundary
        error = model.rounding_error or Fraction(0)
        wanted = min(float(error), (room_below + room_above) / 2)
        if room_below < wanted:
            shift = Fraction(wanted - room_below)
        elif room_above < wanted:
            shift = -Fraction(wanted - room_above)
        else:
            return model
        (score,) = model.scores
        moved = replace(score, bias=score.bias - shift)
        return replace(model, scores=(moved,), rounding_error=2 * error)
