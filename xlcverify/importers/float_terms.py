"""The terms of numeric features in float64, for many rows and many features at once.

Features that are cut at the same places are taken together. A model of 20,000 words has one such
group, and of a sparse table only the stored cells are visited.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from xlcverify.importers.sample import Column
from xlcverify.model.classifier import Model
from xlcverify.model.numeric import Binned, Piecewise, Real, Straight
from xlcverify.support.errors import located
from xlcverify.support.text import quoted

_Line = tuple[float, float, float]
"""A slope, and a point on the line."""


class _Layout(NamedTuple):
    """``starts`` is where each piece but the first starts, and ``is_left`` that it includes that value."""

    starts: tuple[float, ...]
    is_left: bool
    codes: tuple[float, ...]
    is_float32: bool


def _float(value: Fraction) -> float:
    """As ``float``, which is three times as slow."""
    top, bottom = value.as_integer_ratio()
    return top / bottom


def _layout(feature: Straight) -> _Layout:
    starts: Sequence[Fraction] = ()
    if isinstance(feature, Binned):
        starts = feature.edges
    elif isinstance(feature, Piecewise):
        starts = [segment.lower for segment in feature.segments[1:]]
    return _Layout(
        tuple(map(_float, starts)),
        not isinstance(feature, Binned) or feature.closed == "left",
        tuple(map(_float, feature.special)),
        feature.grid.inputs == "float32",
    )


def _lines(feature: Straight) -> list[_Line]:
    """A segment may be so steep that its height at 0 would swamp its values, so its own start is used."""
    if isinstance(feature, Binned):
        return [(0.0, 0.0, _float(weight)) for weight in feature.weights]
    if isinstance(feature, Real):
        return [(_float(feature.weight), 0.0, 0.0)]
    return [
        (_float(s.weight), _float(s.lower), _float(s.weight * s.lower + s.offset))
        for s in feature.segments
    ]


class Alike:
    """One score's features of one layout. ``indexes`` are their places in the model, in ascending order."""

    def __init__(self, layout: _Layout, indexes: list[int], features: list[Straight]) -> None:
        self.indexes, self._layout, self._features = indexes, layout, features
        self._lines = np.array([_lines(feature) for feature in features])
        self._codes = np.array([list(map(_float, f.special.values())) for f in features])
        self._missing = np.array(
            [math.nan if f.missing is None else _float(f.missing) for f in features]
        )

    def _terms(self, members: Column, cells: Column) -> Column:
        """Each cell is of the member beside it. NaN is a missing value."""
        layout = self._layout
        cells = cells.astype(np.float32 if layout.is_float32 else float).astype(float)
        members = np.broadcast_to(members, cells.shape)
        places = np.searchsorted(layout.starts, cells, "right" if layout.is_left else "left")
        slopes, origins, heights = np.moveaxis(self._lines[members, places], -1, 0)
        terms = slopes * (cells - origins) + heights
        for place, code in enumerate(layout.codes):
            is_code = cells == code
            terms[is_code] = self._codes[members[is_code], place]
        is_absent = np.isnan(cells)
        lacking = members[is_absent]
        terms[is_absent] = self._missing[lacking]
        for member in lacking[np.isnan(self._missing[lacking])][:1]:
            with located(f"column {quoted(self._features[member].name)} of the data"):
                self._features[member].term(None)  # It says why that is an error.
        return np.asarray(terms)

    def total(self, members: range, cells: Any, unstored: float) -> Column:
        """For each row, over these members. ``cells`` has a column for each, and may be sparse."""
        numbers = np.arange(members.start, members.stop)
        if isinstance(cells, np.ndarray):
            return np.asarray(self._terms(numbers, cells).sum(axis=1))
        rows, entries = cells.shape[0], cells.tocoo()
        has_gaps = np.bincount(entries.col, minlength=len(numbers)) < rows
        usual = np.zeros(len(numbers))
        usual[has_gaps] = self._terms(numbers[has_gaps], np.full(has_gaps.sum(), unstored))
        changes = self._terms(numbers[entries.col], entries.data) - usual[entries.col]
        return np.asarray(usual.sum() + np.bincount(entries.row, changes, rows))


_groups: WeakKeyDictionary[Model, list[list[Alike]]] = WeakKeyDictionary()


def alike_features(model: Model) -> list[list[Alike]]:
    """The groups of the features that are linear on each piece. A group has an entry for each score."""
    if model not in _groups:
        by_layout: defaultdict[_Layout, list[int]] = defaultdict(list)
        for index, feature in enumerate(model.features):
            if isinstance(feature, Straight):
                by_layout[_layout(feature)].append(index)
        _groups[model] = [
            [
                Alike(layout, indexes, [cast(Straight, score.features[i]) for i in indexes])
                for score in model.scores
            ]
            for layout, indexes in by_layout.items()
        ]
    return _groups[model]
