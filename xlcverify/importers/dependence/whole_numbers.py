"""Making a number take only whole values, so that no point lies just beside an exclusion."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

import numpy as np

from xlcverify.importers.dependence.data import Data
from xlcverify.importers.dependence.features import changed, feature_named
from xlcverify.model.classifier import Model
from xlcverify.model.curves.feature import Curved, Section
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Binned, Numeric, Piecewise, Real, Segment
from xlcverify.support.errors import InputError

_Piece = TypeVar("_Piece", Segment, Section)


def _inward(feature: Numeric, end: Fraction, way: int) -> Fraction:
    whole = Fraction(math.ceil(end) if way > 0 else math.floor(end))
    while whole in feature.special:
        whole += way
    return whole


def _whole_pieces(feature: Numeric, pieces: Sequence[_Piece]) -> tuple[_Piece, ...]:
    """The outer pieces stay even if they are empty, since a row beyond the bounds extends them."""
    kept = []
    for place, piece in enumerate(pieces):
        lower, upper = _inward(feature, piece.lower, 1), _inward(feature, piece.upper, -1)
        if lower <= upper or place in (0, len(pieces) - 1):
            kept.append(replace(piece, lower=lower, upper=upper))
    return tuple(kept)


def _whole_bins(feature: Binned, grid: Grid) -> Binned:
    """Without the bins that hold no whole number."""
    is_strict = feature.closed == "right"
    starts = [grid.beside(edge, 1, strictly=is_strict) for edge in feature.edges]
    weight_from = dict(zip(starts, feature.weights[1:], strict=True))
    weights = (feature.weights[0], *weight_from.values())
    return replace(feature, grid=grid, edges=tuple(weight_from), weights=weights, closed="left")


def _on_whole_numbers(feature: Numeric) -> Numeric:
    """Raises InputError if an outer piece has no whole number, or if a special code is none."""
    grid = replace(feature.grid, integer=True)
    if isinstance(feature, Binned):
        return _whole_bins(feature, grid)
    if isinstance(feature, Piecewise):
        return replace(feature, grid=grid, segments=_whole_pieces(feature, feature.segments))
    if isinstance(feature, Curved):
        return replace(feature, grid=grid, sections=_whole_pieces(feature, feature.sections))
    assert isinstance(feature, Real)
    lower, upper = _inward(feature, feature.lower, 1), _inward(feature, feature.upper, -1)
    return replace(feature, grid=grid, lower=lower, upper=upper)


def is_whole_in(data: Data | None, name: str) -> bool:
    if data is None:
        return False
    numbers = data.numbers(name)
    return not (numbers[~np.isnan(numbers)] % 1 != 0).any()


def with_whole_numbers(model: Model, name: str, data: Data | None) -> Model:
    """The same model, unless the feature is a real number whose data is all whole."""
    feature = feature_named(model, name)
    if not isinstance(feature, Numeric) or feature.grid.integer or not is_whole_in(data, name):
        return model
    try:
        return changed(model, name, _on_whole_numbers)
    except InputError:
        return model
