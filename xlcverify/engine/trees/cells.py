"""A feature's cells: its bins or categories, and the missing value. No tree tells a cell's values apart."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from xlcverify.model.blocks.exclusions import Test
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numeric import Binned
from xlcverify.model.trees import Split

Box = dict[int, int]
"""Some features' cells. The others are free."""


class Turn(NamedTuple):
    """One side of a test: the cells of its feature that go that way, and the cut that names the side."""

    feature: int
    cells: int
    cut: int


class Cells:
    """One feature's cells as bits: the bins or the categories, then any unlisted one, then missing.

    Last come its special codes, which only an exclusion can tell from missing.
    """

    def __init__(self, feature: Feature) -> None:
        self._feature = feature
        if isinstance(feature, Categorical):
            self._bits = {label: 1 << place for place, label in enumerate(feature.weights)}
            self._absent = 2 << len(self._bits)
            self._codes = {}
            self.all = (1 << len(self._bits) + (feature.other is not None)) - 1
        else:
            self._absent = 1 << len(feature.pieces)
            self._codes = {code: self._absent << at for at, code in enumerate(feature.special, 1)}
            self.all = self._absent - 1
        self._taken_as_missing = sum(
            self._codes.values(), self._absent * (feature.missing is not None)
        )
        self.all |= self._taken_as_missing

    def of(self, value: Value) -> int:
        feature = self._feature
        if value is None:
            return self._absent
        if isinstance(feature, Categorical):
            return self._bits.get(str(value), self._absent >> 1)
        assert isinstance(feature, Binned) and isinstance(value, Fraction)
        return self._codes.get(value) or 1 << feature.bin_of(value)

    def passing(self, split: Split) -> int:
        cells = sum(self._bits[label] for label in split.among)
        if split.below is not None and isinstance(self._feature, Binned):
            cells = (1 << self._feature.bin_of(split.below)) - 1
        return (cells | (self._taken_as_missing if split.missing else 0)) & self.all

    def _samples(self) -> Iterator[Value]:
        feature = self._feature
        yield None
        if isinstance(feature, Categorical):
            yield from (*feature.weights, feature.unlisted_label)
        else:
            assert isinstance(feature, Binned)
            yield from feature.special
            yield from (feature.point_in(piece.interval) for piece in feature.pieces)

    def meeting(self, test: Test) -> int:
        passed = (value for value in self._samples() if test.holds(self._feature, value))
        return sum(map(self.of, passed)) & self.all
