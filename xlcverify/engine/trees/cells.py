"""A feature's cells: its bins or categories, and the missing value. No tree tells a cell's values apart."""

from fractions import Fraction

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numeric import Binned
from xlcverify.model.trees import Split


class Cells:
    """One feature's cells as bits: the bins or the categories, then any unlisted one, then missing."""

    def __init__(self, feature: Feature) -> None:
        self._feature = feature
        if isinstance(feature, Categorical):
            self._bits = {label: 1 << place for place, label in enumerate(feature.weights)}
            self._absent = 2 << len(self._bits)
            self.all = (1 << len(self._bits) + (feature.other is not None)) - 1
            self.all |= 0 if feature.missing is None else self._absent
        else:
            self._absent = 1 << len(feature.pieces)
            self.all = (self._absent << (feature.missing is not None or bool(feature.special))) - 1

    def of(self, value: Value) -> int:
        feature = self._feature
        if isinstance(feature, Categorical):
            return self._absent if value is None else self._bits.get(str(value), self._absent >> 1)
        assert isinstance(feature, Binned)
        is_number = isinstance(value, Fraction) and value not in feature.special
        return 1 << feature.bin_of(Fraction(value or 0)) if is_number else self._absent

    def passing(self, split: Split) -> int:
        cells = sum(self._bits[label] for label in split.among)
        if split.below is not None and isinstance(self._feature, Binned):
            cells = (1 << self._feature.bin_of(split.below)) - 1
        return (cells | (self._absent if split.missing else 0)) & self.all
