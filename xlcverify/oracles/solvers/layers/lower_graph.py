"""The lower layers of the graph, in arrays. A state is a sum of the gaps from its layer on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlcverify.oracles.solvers.layers.long_integers import Longs, Places, Scale, count_below
from xlcverify.support.budget import Budget

Counts = NDArray[np.float64]
"""Whole numbers. ``arrays`` has the reason that they are exact."""

MOST_PATHS = 1 << 31  # The sum of two fewer still fits in 32 bits.


class _Layer(NamedTuple):
    """Where each state leads, and the paths from each state there by size. The last state there is dead."""

    skip: Places
    take: Places
    onward: NDArray[np.uint32]


def _before_each(flags: NDArray[np.bool_]) -> Places:
    return np.cumsum(flags) - flags


def _moved(paths: Counts, to: Places, states: int) -> Counts:
    return np.asarray(np.bincount(to, paths, states), np.float64)


class LowerGraph:
    """It grows upward. ``sums`` are the states of its first layer, and ``paths`` has a row of sizes for each."""

    def __init__(self, scale: Scale) -> None:
        self._scale, self._layers = scale, list[_Layer]()
        self.sums: Longs = scale.of([0])
        self.paths = np.array([[1], [0]], np.uint32)
        self.entries = 0

    @property
    def width(self) -> int:
        return int(self.sums.shape[1])

    def _merged_with(self, raised: Longs) -> tuple[Longs, NDArray[np.bool_], NDArray[np.bool_]]:
        """The distinct sums in order, and which of them are among the old and among the raised."""
        below = count_below(self.sums, raised)
        is_new = (self.sums.take(below, axis=1, mode="clip") != raised).any(axis=0)
        places = below + _before_each(is_new)
        size = self.width + int(is_new.sum())
        is_old, is_raised = np.ones(size, bool), np.zeros(size, bool)
        is_old[places[is_new]] = False
        is_raised[places] = True
        merged = np.empty((len(raised), size), np.int64)
        for limb, old, new in zip(merged, self.sums, raised, strict=True):
            limb[is_old], limb[places] = old, new
        return merged, is_old, is_raised

    def grow(self, gap: int, least_need: int, most_need: int) -> None:
        """By a layer above, for needs between those two. The least must be at most its greatest sum."""
        merged, is_old, is_raised = self._merged_with(self._scale.plus(self.sums, gap))
        first, last = count_below(merged, self._scale.of([least_need, most_need]))
        kept = slice(first, last + 1)
        # The next old sum is where a skip leads, and the next raised one where the gap does.
        skip, take = _before_each(is_old)[kept], _before_each(is_raised)[kept]
        if least_need <= 0:
            take[0] = self.width  # That is the sum 0.
        onward = self.paths
        self.paths = np.zeros((len(skip) + 1, onward.shape[1] + 1), np.uint32)
        self.paths[:-1, :-1] = onward.take(skip, axis=0)
        self.paths[:-1, 1:] += onward.take(take, axis=0)
        if not self.paths[:, -1].any():
            self.paths = np.ascontiguousarray(self.paths[:, :-1])
        self.sums = np.ascontiguousarray(merged[:, kept])
        self.entries += self.paths.size
        self._layers.append(_Layer(skip, take, onward))

    def holding(self, arriving: dict[int, Counts], sizes: int, budget: Budget) -> Iterator[Counts]:
        """For each gap from the first, the paths that take it. This uses the graph up.

        ``arriving`` has, by size, the paths to each state of the first layer.
        """
        del self.paths, self.sums
        while self._layers:
            skip, take, onward = self._layers.pop()
            onward_counts, through = onward.astype(np.float64), np.zeros(2 * sizes)
            following: dict[int, Counts] = {}
            for size in sorted(arriving):
                budget.check()
                paths = arriving.pop(size)[: len(skip)]
                skipped, taken = (_moved(paths, to, len(onward)) for to in (skip, take))
                through[size + 1 : size + 1 + onward.shape[1]] += taken @ onward_counts
                following[size] = following.get(size, 0) + skipped
                if taken[:-1].any():
                    following[size + 1] = taken
            arriving = {size: paths for size, paths in following.items() if paths[:-1].any()}
            yield through[:sizes]
