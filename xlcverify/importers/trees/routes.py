"""From a tree's tests of its own inputs to splits on the user's own columns."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xlcverify.importers.formulas.floats import FLOAT32, FLOAT64
from xlcverify.importers.sample import Sample, column_of
from xlcverify.importers.trees.ensemble import Ensemble
from xlcverify.importers.trees.nodes import Node, Test
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Binned
from xlcverify.model.trees import Split

Array = np.ndarray[Any, Any]
Inputs = Mapping[int, float] | Array
"""The trees' inputs for one value of a column, by their place. NaN is missing."""

_REACH = 2.0**100  # Far beyond any data, and still a float32 after scaling.


class Crossing(NamedTuple):
    """The first value at which a test goes the other way, or None if it never does."""

    edge: float | None
    starts_left: bool


class _ColumnTest(NamedTuple):
    below: Fraction | None
    among: frozenset[str]
    missing: bool
    yes_is_left: bool


@dataclass
class Route:
    """One column: its domain, and what the trees see of each of its values.

    A number that is transformed on its way has ``crossings``.
    """

    domain: Feature
    missing: Inputs | None
    categories: Mapping[str, Inputs] = field(default_factory=dict)
    unlisted: Inputs | None = None
    crossings: dict[Test, Crossing] = field(default_factory=dict)
    _known: dict[Test, _ColumnTest] = field(default_factory=dict)

    def threshold(self, test: Test) -> tuple[Fraction | None, bool]:
        """The test on a numeric column, and whether passing it goes left. No number passes None."""
        assert isinstance(self.domain, Binned)
        grid = self.domain.grid
        largest = (FLOAT32 if grid.inputs == "float32" else FLOAT64).largest
        edge, left = self.crossings.get(test, (test.threshold, True))
        if edge is None or not edge <= largest:
            return None, not left
        if edge <= -largest:
            return None, left
        return grid.beside(Fraction(edge), 1, strictly=False), left

    def _on_column(self, test: Test) -> _ColumnTest:
        def goes_left(inputs: Inputs) -> bool:
            return test.goes_left(float(inputs[test.input]))

        below, among = None, frozenset[str]()
        if isinstance(self.domain, Categorical):
            yes_is_left = self.unlisted is None or not goes_left(self.unlisted)
            among = frozenset(
                c for c, seen in self.categories.items() if goes_left(seen) == yes_is_left
            )
        else:
            below, yes_is_left = self.threshold(test)
        missing_left = test.missing_left if self.missing is None else goes_left(self.missing)
        return _ColumnTest(below, among, missing_left == yes_is_left, yes_is_left)

    def split(self, node: Node, index: int) -> Split:
        if node.test not in self._known:
            self._known[node.test] = self._on_column(node.test)
        own = self._known[node.test]
        yes, no = (node.left, node.right) if own.yes_is_left else (node.right, node.left)
        return Split(index, own.below, own.among, own.missing, yes, no)


def _halfway(lows: Array, highs: Array, grid: Grid) -> Array:
    """The middle one of the floats between each two, so that bisection takes at most 64 steps."""
    real, whole = (np.float32, np.int32) if grid.inputs == "float32" else (np.float64, np.int64)
    low, high = (
        np.where(ends < 0, -1, 1) * np.abs(ends).astype(real).view(whole) for ends in (lows, highs)
    )
    middle = low // 2 + high // 2 + (low & high & 1)  # Their sum could overflow.
    return np.asarray(np.copysign(np.abs(middle).astype(whole).view(real).astype(float), middle))


class Steps:
    """Asks a pipeline's transformers, and any encoder of the estimator's, what the trees get."""

    def __init__(self, sample: Sample, transform: Callable[[Any], Any], trees: Ensemble) -> None:
        self._sample, self._transform, self._ensemble = sample, transform, trees
        first = sample.rows([0])
        self._first = first.with_columns([first.column(i) for i in range(len(sample.names))])
        self.is_sparse = hasattr(trees.inputs(transform(self._first.table())), "tocoo")
        self._zones = trees.zones(is_sparse=self.is_sparse)
        self._takes_nan = trees.takes_nan(is_sparse=self.is_sparse or sample.sparse)

    def _dense(self, matrix: Any) -> Array:
        """If the trees tell a stored 0 from an absent one, it becomes the next float."""
        entries, found = matrix.tocoo(), np.zeros(matrix.shape)
        stored = entries.data.astype(float)
        if math.isnan(self._ensemble.unstored) and self._ensemble.missing_code != 0:
            stored = np.where(stored == 0, np.copysign(math.ulp(0), stored), stored)
        found[entries.row, entries.col] = stored
        return found

    def numbers(self, index: int, values: Sequence[object]) -> Array:
        """A row per value. Raises ValueError or TypeError if the steps refuse one."""
        columns = [
            np.repeat(self._first.column(i), len(values)) for i in range(len(self._sample.names))
        ]
        columns[index] = column_of(values, columns[index])
        with warnings.catch_warnings(action="ignore"):
            table = self._sample.with_columns(columns).table()
            found = self._ensemble.inputs(self._transform(table))
        return self._dense(found) if self.is_sparse else np.array(found, float)

    def inputs(self, index: int, values: Sequence[object]) -> Array:
        """As ``numbers``, with NaN for each number that the trees take for missing."""
        found = self.numbers(index, values)
        found[found == self._ensemble.missing_code] = math.nan
        for place, zone in self._zones.items():
            own = found[:, place]
            own[(own >= zone.lower) & (own < zone.upper)] = math.nan
        return found

    def accepted(self, index: int, value: object) -> Inputs | None:
        try:
            found = np.asarray(self.inputs(index, [value])[0])
        except (ValueError, TypeError):
            return None
        return found if self._takes_nan or not np.isnan(found).any() else None

    def crossings(
        self,
        index: int,
        tests: Sequence[Test],
        grid: Grid,
        ends: tuple[float, float] = (-_REACH, _REACH),
    ) -> dict[Test, Crossing]:
        """By bisection over floats, on the transformers themselves; each input is monotone between the ends."""
        places = np.arange(len(tests)), [test.input for test in tests]

        def lefts(values: Array) -> Array:
            seen = self.numbers(index, values.tolist())[places].tolist()
            return np.array([test.goes_left(x) for test, x in zip(tests, seen, strict=True)])

        lows, highs = (np.full(len(tests), end) for end in ends)
        first, last = lefts(lows), lefts(highs)
        for _ in range(64):
            middles = _halfway(lows, highs, grid)
            is_before = lefts(middles) == first
            lows, highs = np.where(is_before, middles, lows), np.where(is_before, highs, middles)
        found = zip(tests, highs.tolist(), first.tolist(), last.tolist(), strict=True)
        return {
            test: Crossing(edge if before != after else None, before)
            for test, edge, before, after in found
        }
