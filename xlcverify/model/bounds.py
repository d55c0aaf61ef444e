"""Bounds that the user gives for real features."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Numeric, Piecewise, Real, number_of
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted, suggestion


def exact_bounds(bounds: Mapping[str, tuple[Any, Any]]) -> dict[str, tuple[Fraction, Fraction]]:
    exact = {}
    for name, pair in bounds.items():
        with located(f"the bounds of {quoted(name)}"):
            ends = (
                [number_of(end, Grid()) for end in pair] if isinstance(pair, tuple | list) else []
            )
            if len(ends) != 2 or ends[0] is None or ends[1] is None:
                raise InputError("give two numbers, the lower and the upper")
            if ends[0] > ends[1]:
                raise InputError("lower is above upper; swap them")
            exact[name] = ends[0], ends[1]
    return exact


def _bounded(feature: Feature, lower: Fraction, upper: Fraction) -> Feature:
    with located(f"the bounds of {quoted(feature.name)}"):
        if not isinstance(feature, Real | Piecewise):
            raise InputError(f"a {feature.kind} feature has none; leave it out")
        lower, upper = feature.grid.rounded(lower), feature.grid.rounded(upper)
        if isinstance(feature, Real):
            return replace(feature, lower=lower, upper=upper)
        # A row beyond the bounds extends the outer piece, so that piece must stay.
        if lower > feature.segments[0].upper or upper < feature.segments[-1].lower:
            inner = " and ".join(
                map(feature.grid.text, (feature.segments[0].upper, feature.segments[-1].lower))
            )
            raise InputError(
                f"they would cut off a whole piece of the term; let them reach {inner}"
            )
        segments = [replace(feature.segments[0], lower=lower), *feature.segments[1:]]
        return replace(feature, segments=(*segments[:-1], replace(segments[-1], upper=upper)))


def _reach(feature: Numeric) -> Fraction:
    return max(
        -(feature.pieces[0].interval.lower or ZERO),
        feature.pieces[-1].interval.upper or ZERO,
        ZERO,
    )


def with_scores(model: Model, scores: tuple[Score, ...]) -> Model:
    """The model over other bounds. Its rounding error grows at most as its inputs do."""
    growth = Fraction(1)
    for before, after in zip(model.features, scores[0].features, strict=True):
        if before is not after and isinstance(before, Numeric) and isinstance(after, Numeric):
            growth = max(
                growth, _reach(after) / _reach(before) if _reach(before) else 1 + _reach(after)
            )
    error = model.rounding_error and model.rounding_error * math.ceil(growth)
    return replace(model, scores=scores, rounding_error=error)


def with_bounds(model: Model, bounds: Mapping[str, tuple[Fraction, Fraction]]) -> Model:
    if not bounds:
        return model
    for name in bounds.keys() - set(model.feature_names):
        hint = suggestion(str(name), model.feature_names)
        raise InputError(
            f"bounds were given for {quoted(name)}, which the model lacks{hint}; correct the name"
        )
    scores = (
        replace(
            s,
            features=tuple(
                _bounded(f, *bounds[f.name]) if f.name in bounds else f for f in s.features
            ),
        )
        for s in model.scores
    )
    return with_scores(model, tuple(scores))
