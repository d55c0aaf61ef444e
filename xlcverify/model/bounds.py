"""Bounds that the user gives for real features."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.curves.feature import Curved, Section
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Numeric, Piecewise, Real, Segment, number_of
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


def _require_outer_pieces(
    grid: Grid, pieces: Sequence[Segment | Section], lower: Fraction, upper: Fraction
) -> None:
    """A row beyond the bounds extends the outer piece, so that piece must stay."""
    if len(pieces) > 1 and (lower > pieces[0].upper or upper < pieces[-1].lower):
        inner = " and ".join(map(grid.text, (pieces[0].upper, pieces[-1].lower)))
        raise InputError(f"they would cut off a whole piece of the term; let them reach {inner}")


def _bounded(model: Model, feature: Feature, lower: Fraction, upper: Fraction) -> Feature:
    with located(f"the bounds of {quoted(feature.name)}"):
        if not isinstance(feature, Real | Piecewise | Curved):
            raise InputError(f"a {feature.kind} feature has none; leave it out")
        lower, upper = feature.grid.rounded(lower), feature.grid.rounded(upper)
        for bound in (lower, upper):
            model.reading.require_within_limits(feature, bound)
        if isinstance(feature, Real):
            return replace(feature, lower=lower, upper=upper)
        if isinstance(feature, Curved):
            _require_outer_pieces(feature.grid, feature.sections, lower, upper)
            bounded = feature.between(lower, upper)
            for bound in (lower, upper):
                bounded.term(bound)  # This refuses a bound at which it is undefined.
            return bounded
        _require_outer_pieces(feature.grid, feature.segments, lower, upper)
        segments = [replace(feature.segments[0], lower=lower), *feature.segments[1:]]
        return replace(feature, segments=(*segments[:-1], replace(segments[-1], upper=upper)))


def reach(feature: Numeric) -> Fraction:
    """How far from 0 its bounds lie."""
    return max(-(feature.bounds.lower or ZERO), feature.bounds.upper or ZERO, ZERO)


def _growth(before: Numeric, after: Numeric) -> Fraction:
    growth = reach(after) / reach(before) if reach(before) else 1 + reach(after)
    if isinstance(before, Curved) and isinstance(after, Curved):
        return max(growth, before.growth_to(after))
    return growth


def with_scores(model: Model, scores: tuple[Score, ...]) -> Model:
    """The model over other bounds. Its rounding error grows as its inputs and formulas do."""
    growth = Fraction(1)
    for before, after in zip(model.features, scores[0].features, strict=True):
        if before is not after and isinstance(before, Numeric) and isinstance(after, Numeric):
            growth = max(growth, _growth(before, after))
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
                _bounded(model, f, *bounds[f.name]) if f.name in bounds else f for f in s.features
            ),
        )
        for s in model.scores
    )
    return with_scores(model, tuple(scores))
