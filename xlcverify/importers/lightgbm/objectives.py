"""How LightGBM gets from the sums of its leaves to a class. It always goes by probabilities."""

import math
import re
from typing import Any

from xlcverify.importers.lightgbm.model_text import ModelText
from xlcverify.importers.scikit_learn.wrappers import Threshold
from xlcverify.importers.trees.sums import UNIT, Boundary, logistic_boundary, require_two_classes
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_OBJECTIVE = re.compile(
    r"binary sigmoid:(?P<binary>{real})|cross_entropy|xentropy"
    r"|multiclass num_class:(?P<softmax>[0-9]{{1,4}})"
    r"|multiclassova num_class:(?P<each>[0-9]{{1,4}}) sigmoid:(?P<own>{real})".format(
        real=r"[0-9]{1,9}(?:\.[0-9]{1,20})?(?:e[+-][0-9]{1,2})?"
    )
)
_LARGEST_EXPONENT = 700  # Of e, in a float64.


def _saturation(text: ModelText, slope: float) -> float:
    """How far apart two scores can be whose logistic probabilities round to the same float."""
    per_class = [text.trees[place :: text.scores] for place in range(text.scores)]
    highest = sorted(sum(max(tree.leaves) for tree in own) for own in per_class)
    lowest = max(sum(min(tree.leaves) for tree in own) for own in per_class)
    # Two classes that tie are both about as high as the second highest can be.
    fuzz = 16 * UNIT * (1 + math.exp(min(slope * highest[-2] + 1, _LARGEST_EXPONENT)))
    if fuzz > 1 or slope * lowest < -_LARGEST_EXPONENT:
        raise InputError(
            "under multiclassova, two of its classes may both get a probability that rounds to 1 or to 0; "
            "fit it with the objective multiclass"
        )
    return fuzz / slope


def boundary_of(estimator: Any, text: ModelText, threshold: Threshold | None) -> Boundary:
    found = _OBJECTIVE.fullmatch(" ".join(text.objective))
    if found is None:
        name = quoted(" ".join(text.objective) or "custom")
        raise InputError(
            f"the objective {name} does not choose a class; fit with binary or multiclass"
        )
    slope = float(found["binary"] or found["own"] or 1)
    stated = found["softmax"] or found["each"]
    if not slope or int(stated or 1) != text.scores or (stated and text.scores < 2):
        raise InputError("its objective does not fit its classes; save the model again")
    if text.averages:  # A random forest's sum is divided by the number of rounds.
        slope /= len(text.trees) // text.scores
    require_two_classes(estimator, text.scores, threshold)
    if threshold is not None:
        return logistic_boundary(threshold, slope)
    fuzz = _saturation(text, slope) if found["each"] else 16 * UNIT / slope
    return Boundary(0.0, "negative", fuzz)
