"""A row's top reasons, and the fewest features that would make them sufficient."""

from collections.abc import Sequence
from fractions import Fraction
from weakref import WeakKeyDictionary

from xlcverify.claims.distribution import Distribution
from xlcverify.engine.threshold.reduction import Reduction
from xlcverify.model.classifier import Model
from xlcverify.model.rows import Row
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.numbers import common_integers

_means: WeakKeyDictionary[Distribution, dict[tuple[str, ...], list[Fraction]]] = WeakKeyDictionary()


def mean_terms(model: Model, reference: Distribution) -> list[Fraction]:
    known = _means.setdefault(reference, {})
    if (means := known.get(model.classes)) is None:  # Against each rival the terms differ.
        means = known[model.classes] = [
            sum((feature.term(value) * times for value, times in seen.items()), Fraction(0))
            / sum(seen.values())
            for feature, seen in zip(model.features, reference.counts or (), strict=True)
        ]
    return means


def shortfalls(row: Row, positive: bool, reference: Distribution) -> tuple[list[int], int]:
    """How far each term is past its mean in the table, towards the prediction; and their denominator."""
    means = mean_terms(row.model, reference)
    integers, scale = common_integers([*row.terms, *means])
    sign, width = 1 if positive else -1, len(means)
    return [sign * (integers[i] - integers[width + i]) for i in range(width)], scale


def top_features(reduction: Reduction, scores: Sequence[Fraction | float], top: int) -> list[int]:
    """Those with the highest scores above 0; among equals, the larger gap. A constant prediction has none."""
    if reduction.axp.need <= 0:
        return []
    candidates = (index for index in reduction.axp.features if scores[index] > 0)
    return sorted(candidates, key=scores.__getitem__, reverse=True)[:top]


def smallest_addition(reduction: Reduction, fixed: int) -> int:
    problem, added = reduction.axp, []
    need = problem.need - sum(
        gap
        for gap, feature in zip(problem.gaps, problem.features, strict=True)
        if fixed >> feature & 1
    )
    for gap, feature in zip(problem.gaps, problem.features, strict=True):
        if need > 0 and not fixed >> feature & 1:
            added.append(feature)
            need -= gap
    return mask_of(added)
