"""From a tree's splits on a booster's inputs to splits on the user's own columns."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.sample import Sample, column_of
from xlcverify.importers.scikit_learn.probing import halfway
from xlcverify.importers.xgboost.booster import Node
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Binned
from xlcverify.model.trees import Split

Inputs = Mapping[int, float] | np.ndarray[Any, Any]
"""The booster's inputs for one value of a column, by their place. NaN is missing."""

_REACH = 2.0**100  # Far beyond any data, and still a float32 after scaling.


@dataclass
class Route:
    """One column: its domain, and what the booster sees of each of its values.

    ``crossings`` has, for a transformed number, the first value at which a node goes the other way
    (None if it never does), and whether it goes left before that.
    """

    domain: Feature
    missing: Inputs | None
    categories: Mapping[str, Inputs] = field(default_factory=dict)
    unlisted: Inputs | None = None
    crossings: dict[Node, tuple[float | None, bool]] = field(default_factory=dict)

    def _threshold(self, node: Node) -> tuple[Fraction | None, bool]:
        """The test on the column, and whether passing it goes left."""
        assert isinstance(self.domain, Binned)
        edge, left = self.crossings.get(node, (node.threshold, True))
        if edge is None or not edge <= float(np.finfo(np.float32).max):
            return None, not left
        if edge <= float(np.finfo(np.float32).min):
            return None, left
        return self.domain.grid.beside(Fraction(edge), 1, strictly=False), left

    def split(self, node: Node, index: int) -> Split:
        def goes_left(inputs: Inputs) -> bool:
            return node.goes_left(float(inputs[node.input]))

        below, among = None, frozenset[str]()
        if isinstance(self.domain, Categorical):
            yes_is_left = self.unlisted is None or not goes_left(self.unlisted)
            among = frozenset(
                c for c, seen in self.categories.items() if goes_left(seen) == yes_is_left
            )
        else:
            below, yes_is_left = self._threshold(node)
        missing = (
            node.missing_left if self.missing is None else goes_left(self.missing)
        ) == yes_is_left
        yes, no = (node.left, node.right) if yes_is_left else (node.right, node.left)
        return Split(index, below, among, missing, yes, no)


class Steps:
    """Asks a pipeline's transformers what the booster gets for chosen values."""

    def __init__(self, sample: Sample, transform: Callable[[Any], Any], missing: float) -> None:
        self._sample, self._transform, self._missing = sample, transform, missing
        first = sample.rows([0])
        self._first = first.with_columns([first.column(i) for i in range(len(sample.names))])
        self.is_sparse = hasattr(transform(self._first.table()), "tocoo")

    def inputs(self, index: int, values: Sequence[object]) -> np.ndarray[Any, Any]:
        """A row per value. Raises ValueError or TypeError if the steps refuse one."""
        columns = [
            np.repeat(self._first.column(i), len(values)) for i in range(len(self._sample.names))
        ]
        columns[index] = column_of(values, columns[index])
        with warnings.catch_warnings(action="ignore"):
            found = self._transform(self._sample.with_columns(columns).table())
        if self.is_sparse:  # To XGBoost an absent entry is missing, and not 0.
            entries, found = found.tocoo(), np.full(found.shape, math.nan)
            found[entries.row, entries.col] = entries.data
        found = np.asarray(found, float)
        return np.where(found == self._missing, math.nan, found)

    def accepted(self, index: int, value: object) -> Inputs | None:
        try:
            return np.asarray(self.inputs(index, [value])[0])
        except (ValueError, TypeError):
            return None

    def crossings(
        self,
        index: int,
        nodes: Sequence[Node],
        grid: Grid,
        ends: tuple[float, float] = (-_REACH, _REACH),
    ) -> dict[Node, tuple[float | None, bool]]:
        """By bisection over floats, on the transformers themselves; each input is monotone between the ends."""

        def lefts(values: Sequence[float]) -> list[bool]:
            rows = zip(nodes, self.inputs(index, values), strict=True)
            return [node.goes_left(row[node.input]) for node, row in rows]

        lows, highs = ([end] * len(nodes) for end in ends)
        first, last = lefts(lows), lefts(highs)
        for _ in range(64):
            middles = [halfway(low, high, grid) for low, high in zip(lows, highs, strict=True)]
            for at, left in enumerate(lefts(middles)):
                (lows if left == first[at] else highs)[at] = middles[at]
        found = zip(nodes, highs, first, last, strict=True)
        return {
            node: (edge if before != after else None, before) for node, edge, before, after in found
        }
