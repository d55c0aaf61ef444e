"""Trees whose leaves are added up in float64: where the sum decides, and how far rounding can move it."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.heads import logit
from xlcverify.importers.scikit_learn.wrappers import Threshold
from xlcverify.importers.trees.nodes import Nodes, leaves_of
from xlcverify.model.classifier import Tie

UNIT = 2.0**-53
_OTHER_ROUNDINGS = 6  # Of a leaf's product, the base, the cut, and scaling before a link.


class Boundary(NamedTuple):
    """The second class wins above the ``cut``. The rounding of a probability can move that by ``fuzz``."""

    cut: float
    tie: Tie
    fuzz: float = 0.0


def require_two_classes(estimator: Any, scores: int, threshold: Threshold | None) -> None:
    if threshold is not None and scores > 1:
        why = f"it has a score for each of {scores} classes"
        raise refusal(estimator, why, "leave out the threshold")


def logistic_boundary(threshold: Threshold, slope: float) -> Boundary:
    """The second class's probability is the logistic function of ``slope`` times the sum."""
    cut, fuzz = threshold.value, 0.0
    if threshold.probability:
        odds, chance = logit(threshold.value), threshold.value
        cut = odds / slope
        fuzz = 8 * UNIT * (1 + abs(odds)) / (chance * (1 - chance) * slope)
    if threshold.positive:
        return Boundary(cut, "positive", fuzz)
    return Boundary(-cut, "negative", fuzz)


def rounded_up(error: float) -> Fraction:
    """To three figures."""
    return Fraction(f"{1.02 * error:.2e}")


def summing_error(
    estimator: Any, bases: Sequence[float], trees: Sequence[Sequence[Nodes]], boundary: Boundary
) -> Fraction:
    """In any order, each addition is off by at most one unit of the sum of all the sizes."""
    errors = []
    for base, own in zip(bases, trees, strict=True):
        size = abs(base) + abs(boundary.cut) + sum(max(map(abs, leaves_of(nodes))) for nodes in own)
        errors.append((len(own) + _OTHER_ROUNDINGS) * UNIT * size + boundary.fuzz)
    if not all(map(math.isfinite, errors)):
        raise refusal(estimator, "its scores can be infinite or NaN", "fit it again")
    return rounded_up(max(errors))
