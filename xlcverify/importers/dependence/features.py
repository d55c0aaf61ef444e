"""Making a column fit to depend on others: a feature of the model, on a discrete grid, with bounds."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.dependence.data import Data, distinct_cells
from xlcverify.importers.sample import Column
from xlcverify.importers.terms import categorical, unused
from xlcverify.model.blocks.limits import first_ordinary
from xlcverify.model.bounds import with_scores
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.curves.feature import Curved
from xlcverify.model.estimator_categories import null_of
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Binned, Numeric, Piecewise, Real, Segment
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_FLOATS = Grid("float64")


def feature_named(model: Model, name: str) -> Feature:
    return model.features[model.feature_names.index(name)]


def in_each_score(model: Model, name: str) -> list[Feature]:
    place = model.feature_names.index(name)
    return [score.features[place] for score in model.scores]


def is_ignored(model: Model, name: str) -> bool:
    """Whether the feature only holds the place of a column that the estimator does not read."""
    return name in model.unused and all(
        isinstance(own, Categorical) and own.weights == unused(name).weights
        for own in in_each_score(model, name)
    )


def shared_fields(feature: Numeric) -> dict[str, Any]:
    """What a numeric feature of any kind has."""
    return {key: getattr(feature, key) for key in ("name", "grid", "missing", "special")}


def changed(model: Model, name: str, change: Callable[[Any], Feature]) -> Model:
    """With one feature changed in every score."""
    scores = (
        replace(score, features=tuple(change(f) if f.name == name else f for f in score.features))
        for score in model.scores
    )
    return replace(model, scores=tuple(scores))


def _extent(name: str, numbers: Column) -> tuple[Fraction, Fraction]:
    present = numbers[~np.isnan(numbers)]
    if not len(present) or np.isinf(present).any():
        raise InputError(
            f"{quoted(name)} has no values in the data, or infinite ones, to take bounds from; correct it"
        )
    return Fraction(present.min()), Fraction(present.max())


def _without_effect(name: str, data: Data) -> Feature:
    try:
        numbers = data.numbers(name)
    except InputError:
        cells = distinct_cells(data.cells(name)).values
        labels = [cell for cell in cells if not null_of(cell)]
        missing = ZERO if len(labels) < len(cells) else None
        return categorical(name, labels, [ZERO] * len(labels), None, missing)
    lower, upper = _extent(name, numbers)
    absent = np.isnan(numbers)
    is_flag = bool(np.isin(numbers[~absent], (0, 1)).all())
    return Real(
        name=name,
        grid=Grid("float64", integer=is_flag),
        weight=ZERO,
        lower=lower,
        upper=upper,
        missing=ZERO if absent.any() else None,
    )


def with_new_feature(model: Model, feature: Feature) -> Model:
    scores = tuple(replace(score, features=(*score.features, feature)) for score in model.scores)
    return replace(model, scores=scores, columns=model.columns and (*model.columns, feature.name))


def with_feature(model: Model, name: str, data: Data | None) -> Model:
    """A column that the model ignores or lacks gets the domain that it has in the data."""
    if name in model.dependence.derived:
        raise InputError(f"{quoted(name)} is derived; name the columns that it comes from")
    if name in model.feature_names and not is_ignored(model, name):
        return model
    if data is None:
        raise InputError(f"the domain of {quoted(name)} comes from the data; give it")
    feature = _without_effect(name, data)
    if isinstance(feature, Real) and not model.is_additive:  # Beside trees, a number has no bounds.
        feature = Binned(edges=(), weights=(ZERO,), **shared_fields(feature))
    if name in model.feature_names:
        return changed(model, name, lambda _: feature)
    return with_new_feature(model, feature)


def on_discrete_grid(feature: Feature) -> Feature:
    """Rounding keeps order, so a number of up to 15 digits stays on its side of every edge."""
    if not isinstance(feature, Numeric) or feature.grid.discrete:
        return feature
    rounded = _FLOATS.rounded
    moved: dict[str, Any] = {
        "grid": _FLOATS,
        "special": {rounded(code): term for code, term in feature.special.items()},
    }
    if isinstance(feature, Binned):
        moved["edges"] = tuple(map(rounded, feature.edges))
    elif isinstance(feature, Piecewise):
        moved["segments"] = tuple(
            replace(own, lower=rounded(own.lower), upper=rounded(own.upper))
            for own in feature.segments
        )
    elif isinstance(feature, Real):
        moved |= {"lower": rounded(feature.lower), "upper": rounded(feature.upper)}
    return replace(feature, **moved)


def with_bounds_of_data(feature: Feature, numbers: Column) -> Feature:
    """Every bin stays, so that a row beyond the bounds still extends the right one."""
    if not isinstance(feature, Binned):
        return feature
    grid = feature.grid
    ordinary = numbers[~np.isin(numbers, [float(code) for code in feature.special])]
    least, greatest = map(grid.rounded, _extent(feature.name, ordinary))
    segments = []
    for piece in feature.pieces:
        own = piece.interval
        lower, upper = least, greatest
        if own.lower is not None:
            lower = first_ordinary(feature, own.lower, 1, strictly=own.lower_open)
        if own.upper is not None:
            upper = first_ordinary(feature, own.upper, -1, strictly=own.upper_open)
        if own.lower is None:
            lower = min(lower, upper)
        segments.append(Segment(lower, max(lower, upper), ZERO, piece.offset))
    return Piecewise(segments=tuple(segments), **shared_fields(feature))


def segments_of(feature: Real | Piecewise) -> tuple[Segment, ...]:
    if isinstance(feature, Piecewise):
        return feature.segments
    return (Segment(feature.lower, feature.upper, feature.weight, ZERO),)


def without_gap(feature: Real | Piecewise | Curved, below: Fraction, above: Fraction) -> Feature:
    """Without the numbers strictly between these two."""
    pieces: Any = feature.sections if isinstance(feature, Curved) else segments_of(feature)
    kept = [replace(own, upper=min(own.upper, below)) for own in pieces if own.lower <= below]
    kept += [replace(own, lower=max(own.lower, above)) for own in pieces if own.upper >= above]
    if isinstance(feature, Curved):
        return replace(feature, sections=tuple(kept))
    return Piecewise(segments=tuple(kept), **shared_fields(feature))


def error_over(model: Model, name: str, lower: float, upper: float) -> Fraction:
    """The estimator's rounding error, were the feature to range as far as these."""

    def widened(feature: Numeric) -> Feature:
        for end, direction in ((lower, -1), (upper, 1)):
            on_grid = feature.grid.beside(Fraction(end), direction, strictly=False)
            feature = feature.covering(on_grid)
        return feature

    return with_scores(model, changed(model, name, widened).scores).rounding_error or ZERO
