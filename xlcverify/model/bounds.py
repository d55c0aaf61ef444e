"""Bounds that the user gives for real features."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from xlcverify.model.classifier import Feature, Model
from xlcverify.model.errors import InputError, located
from xlcverify.model.numbers import Grid
from xlcverify.model.numeric import Piecewise, Real, number_of
from xlcverify.model.text import quoted, suggestion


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
        segments = tuple(
            replace(s, lower=max(s.lower, lower), upper=min(s.upper, upper))
            for s in feature.covering(lower).covering(upper).segments
            if s.lower <= upper and s.upper >= lower
        )
        return replace(feature, segments=segments)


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
    return replace(model, scores=tuple(scores))
