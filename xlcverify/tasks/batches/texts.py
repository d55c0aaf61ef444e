"""Cells and conditions as text, for many rows at once."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from xlcverify.engine.arrays.compiled import Compiled, Floats, Indices, Points, Stretch
from xlcverify.engine.conditions import condition
from xlcverify.model.float_values import value_of
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Numeric, Real

Texts = NDArray[np.object_]


def as_texts(texts: list[str] | list[str | None]) -> Texts:
    return np.array(texts, object)


def number_texts(numbers: Floats, grid: Grid) -> Texts:
    """Where Python prints a double without an exponent, the grid does too, and in the same digits."""
    distinct, places = np.unique(numbers, return_inverse=True)
    sizes = np.abs(distinct)
    are_plain = (sizes >= 1e-4) & (sizes < 1e15) & (grid.inputs != "float32")
    texts = as_texts([text.removesuffix(".0") for text in map(repr, distinct.tolist())])
    others = distinct[~are_plain].tolist()
    texts[~are_plain] = [grid.text(value_of(number, grid)) for number in others]
    return texts[places]


class Conditions:
    """A level stretch has one condition for each class. On a slope, it depends on the number."""

    def __init__(self, compiled: Compiled) -> None:
        self._compiled = compiled
        self._exact = lru_cache(1 << 14)(self._condition)
        self._of_stretches = np.full((2, len(compiled.stretches)), None, object)
        self._is_known = np.zeros(self._of_stretches.shape, bool)

    def _condition(self, stretch: Stretch, value: str | Fraction | None, side: int) -> str:
        return condition(self._compiled.features[stretch.place], value, positive=bool(side))

    def _on_slope(self, index: int, side: int, numbers: Floats) -> Texts:
        stretch = self._compiled.stretches[index]
        feature = self._compiled.features[stretch.place]
        assert isinstance(feature, Numeric)
        if isinstance(feature, Real) and not feature.special:  # Only the number at the end differs.
            start = self._of_stretches[side, index].removesuffix(feature.write(stretch.value))
            texts: Texts = start + number_texts(numbers, feature.grid)
            return texts
        values = (value_of(number, feature.grid) for number in numbers.tolist())
        return as_texts([self._exact(stretch, value, side) for value in values])

    def of(self, points: Points, sides: Indices, rows: Indices, features: Indices) -> Texts:
        """For each pair of a row and a feature."""
        stretches, sides = points.stretches[rows, features], sides[rows]
        keys = 2 * stretches + sides
        for key in np.unique(keys[~self._is_known[sides, stretches]]).tolist():
            index, side = divmod(key, 2)
            stretch = self._compiled.stretches[index]
            self._of_stretches[side, index] = self._condition(stretch, stretch.value, side)
            self._is_known[side, index] = True
        texts: Texts = self._of_stretches[sides, stretches]
        sloped = np.flatnonzero(self._compiled.is_sloped[stretches])
        numbers, keys = points.numbers[rows[sloped], features[sloped]], keys[sloped]
        for key in np.unique(keys).tolist():
            which, (index, side) = keys == key, divmod(key, 2)
            texts[sloped[which]] = self._on_slope(index, side, numbers[which])
        return texts


def by_stretch(compiled: Compiled, text: Callable[[Stretch], str | None]) -> Texts:
    return as_texts([text(stretch) for stretch in compiled.stretches])
