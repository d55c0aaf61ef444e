"""The cells of a model with trees. A feature's cells are its ``candidates``, and a set of them is a bit set."""

from bisect import bisect_left
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.meaning.binned import Binned
from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.joints import Test
from xlcverify.oracles.meaning.trees import Split, splits_in
from xlcverify.oracles.meaning.values import Value
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import Budget
from xlcverify.support.polling import polled


class CellTest(NamedTuple):
    """It is passed by these cells of a feature."""

    feature: int
    cells: int


class TreeCells:
    """``values`` has a value in each cell, by index, for the features that a split or an exclusion tests."""

    def __init__(self, model: Model, budget: Budget) -> None:
        self._features = model.features
        trees = (tree for score in model.scores for tree in score.trees)
        self._index_of = {name: index for index, name in enumerate(model.names)}
        excluding = {self._index_of[test.column] for tests in model.exclusions for test in tests}
        tested = sorted({split.feature for split in splits_in(trees)} | excluding)
        self._meeting: dict[Test, CellTest] = {}
        self.values: dict[int, list[Value]] = {
            index: list(polled(model.features[index].candidates(), budget))
            for index in polled(tested, budget)
        }
        self._places = {
            index: {value: place for place, value in enumerate(values)}
            for index, values in self.values.items()
        }

    def everything(self, index: int) -> int:
        return (1 << len(self.values[index])) - 1

    def place_of(self, index: int, value: Value) -> int:
        feature = self._features[index]
        if isinstance(feature, Categorical):
            return self._places[index][feature.standing_for(value)]
        assert isinstance(feature, Binned)
        if isinstance(value, Fraction) and not feature.is_code(value):
            return feature.bin_of(value)
        return self._places[index][value]

    def passing(self, split: Split) -> int:
        """The cells that go to ``yes``."""
        feature, values = self._features[split.feature], self.values[split.feature]
        if not isinstance(feature, Binned):
            return mask_of(place for place, value in enumerate(values) if split.says_yes(value))
        # The bins ascend, so those that pass come first. The cells after them count as missing.
        bins = len(feature.intervals)
        below = bisect_left(values, True, hi=bins, key=lambda value: not split.says_yes(value))
        absent = self.everything(split.feature) >> bins << bins
        return (1 << below) - 1 | (absent if split.says_yes(None) else 0)

    def meeting(self, test: Test) -> CellTest:
        """For a test of an exclusion."""
        if test not in self._meeting:
            index = self._index_of[test.column]
            feature = self._features[index]
            places = (
                place
                for place, value in enumerate(self.values[index])
                if test.passes(
                    value, is_code=isinstance(feature, Binned) and feature.is_code(value)
                )
            )
            self._meeting[test] = CellTest(index, mask_of(places))
        return self._meeting[test]
