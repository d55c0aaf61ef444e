"""The graph in arrays, for unrelated gaps, whose needs nearly all differ.

Only the lower layers are stored, within a fixed memory. The subsets of the *upper* gaps stream past them,
each an *outer* subset with a run of *inner* ones, and those that still need something go on into the graph.
The sets that end within the upper gaps are the minimal sets of those gaps alone, which is a smaller problem.

Counts of paths are held in floats, for the speed of their products. They are whole numbers that are only
added and multiplied, and each is part of the total, unless it is multiplied by 0. So if the total is below
2**53, none was rounded.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from xlcverify.oracles.solvers.layers.census import Census
from xlcverify.oracles.solvers.layers.long_integers import Scale, count_below
from xlcverify.oracles.solvers.layers.lower_graph import MOST_PATHS, Counts, LowerGraph
from xlcverify.support.budget import Budget, OutOfBudgetError

_MOST_STATES = 1 << 21
_MOST_ENTRIES = 100_000_000
_MOST_LIMB_BITS = 1 << 29
_MOST_OUTER = 1 << 21
_MOST_INNER_GAPS = 60
_MOST_INNER = 10_000
_INNER_PER_ROOT = 6  # An outer subset costs as much as dozens of inner ones.
_SUBSETS_PER_STATE = 16  # One more layer costs about as much as it saves, at this ratio.
_SECONDS_PER_SUBSET = 5e-8  # Less than any machine takes, so that only a hopeless count is refused.
_CELLS = 2048
_EXACT = 2**53


class TooManyPathsError(Exception):
    """They do not fit in the arrays' numbers."""


class _Subset(NamedTuple):
    need: int
    members: int


def _open_subsets(gaps: Sequence[int], need: int) -> list[float]:
    """About how many subsets of the first k gaps still need something that the rest can give, for each k.

    This only chooses where the graph begins. It counts what each subset leaves out in cells, and errs on the
    high side by a ``margin`` for their rounding, since light gaps may be far smaller than a cell.
    """
    allowed, margin = sum(gaps) - need + 1, len(gaps) // 2 + 1
    by_loss, estimates, before = np.zeros(_CELLS + margin), [1.0], 0
    by_loss[0] = 1
    for gap in gaps:
        before += gap
        if (step := (2 * _CELLS * gap // allowed + 1) // 2) < len(by_loss):
            by_loss[step:] += by_loss[: len(by_loss) - step].copy()
        by_loss[: max(0, (before - need) * _CELLS // allowed - margin)] = 0
        np.minimum(by_loss, 1e100, out=by_loss)
        estimates.append(float(by_loss.sum()))
    return estimates


def _outer_subsets(gaps: Sequence[int], need: int, rest: int, budget: Budget) -> list[_Subset]:
    """Those that still need something, which ``rest`` can give."""
    subsets, rest = [_Subset(need, 0)], rest + sum(gaps)
    for place, gap in enumerate(gaps):
        budget.check()
        rest -= gap
        taking = [_Subset(s.need - gap, s.members | 1 << place) for s in subsets if s.need > gap]
        subsets = [subset for subset in subsets if subset.need <= rest] + taking
        if len(subsets) > _MOST_OUTER or len(subsets) * need.bit_length() > _MOST_LIMB_BITS:
            raise OutOfBudgetError(f"the recount needs over {len(subsets) // 2:,} runs of subsets")
    return subsets


def _membership(members: Sequence[int], gaps: int) -> Counts:
    """A row for each gap, and a column for each subset."""
    octets = b"".join(own.to_bytes(gaps // 8 + 1, "little") for own in members)
    table = np.frombuffer(octets, np.uint8).reshape(len(members), -1)
    return np.unpackbits(table, axis=1, count=gaps, bitorder="little").T.astype(np.float64)


class _Inner:
    """The subsets of the last few upper ``gaps``, by descending sum. ``less`` has what each takes from a need.

    A subset may leave out no more than is ``spare``. It takes gaps until there are the ``wanted`` subsets.
    """

    def __init__(self, upper: Sequence[int], spare: int, wanted: int, scale: Scale) -> None:
        left_out, self.gaps = [(0, 0)], 0
        for gap in reversed(upper[-_MOST_INNER_GAPS:]):
            if len(left_out) >= wanted:
                break
            skipping = [(loss + gap, own << 1) for loss, own in left_out if loss + gap <= spare]
            left_out = sorted([(loss, own << 1 | 1) for loss, own in left_out] + skipping)
            self.gaps += 1
        total = sum(upper[len(upper) - self.gaps :])
        self.less = [loss - total for loss, _ in left_out]
        self.long_less = scale.of(self.less)
        self.membership = _membership([own for _, own in left_out], self.gaps)
        self.sizes = self.membership.sum(axis=0).astype(np.intp)
        self.of_size = (self.sizes == np.arange(self.gaps + 1)[:, None]).astype(np.float64)


class _Crossing:
    """The paths that pass from the upper gaps into the graph. Tables by size have room to spare."""

    def __init__(self, upper: int, inner: _Inner, graph: LowerGraph, scale: Scale) -> None:
        self._graph, self._scale, self._sizes = graph, scale, upper + graph.paths.shape[1] + 1
        self._outer_gaps, self._inner = upper - inner.gaps, inner
        self._sums_of_sizes = np.add.outer(
            np.arange(inner.gaps + 1), np.arange(graph.paths.shape[1])
        )
        self.sets = np.zeros(self._sizes)
        self.holding = np.zeros((upper, self._sizes))
        # The pages of the sizes that no subset has are never touched, and so take no memory.
        self._arriving = np.zeros((upper + 1) * graph.width)

    def _add_inner(self, by_inner: Counts, outer_size: int) -> None:
        inner, width = self._inner, by_inner.shape[1]
        for size in range(len(inner.of_size)):
            own, start = inner.sizes == size, outer_size + size
            holding = inner.membership[:, own] @ by_inner[own]
            self.holding[self._outer_gaps :, start : start + width] += holding

    def add(self, subsets: Sequence[_Subset], size: int, rest: int, budget: Budget) -> None:
        """Outer subsets of one size. ``rest`` is the sum of the graph's gaps."""
        graph, inner = self._graph, self._inner
        by_inner = np.zeros((len(inner.less), graph.paths.shape[1]))
        by_outer = np.zeros((len(subsets), int(self._sums_of_sizes.max()) + 1))
        starts = (size + inner.sizes) * graph.width
        for place, (need, _) in enumerate(subsets):
            budget.check()
            run = slice(bisect_left(inner.less, 1 - need), bisect_left(inner.less, rest + 1 - need))
            if run.start == run.stop:
                continue
            states = count_below(graph.sums, self._scale.plus(inner.long_less[:, run], need))
            np.add.at(self._arriving, starts[run] + states, 1.0)
            paths = graph.paths.take(states, axis=0).astype(np.float64)
            by_inner[run] += paths
            by_sizes = inner.of_size[:, run] @ paths
            by_outer[place] = np.bincount(self._sums_of_sizes.ravel(), by_sizes.ravel())
        self._add_inner(by_inner, size)
        sizes = slice(size, size + by_outer.shape[1])
        membership = _membership([subset.members for subset in subsets], self._outer_gaps)
        self.holding[: self._outer_gaps, sizes] += membership @ by_outer
        self.sets[sizes] += by_outer.sum(axis=0)

    def take_arriving(self) -> dict[int, Counts]:
        table = self._arriving.reshape(-1, self._graph.width)
        del self._arriving
        return {size: paths for size, paths in enumerate(table) if paths.any()}


def _has_room(graph: LowerGraph) -> bool:
    """For another layer, which is at most twice as wide."""
    return (
        2 * graph.width <= _MOST_STATES
        and 2 * graph.sums.size * 64 <= _MOST_LIMB_BITS
        and graph.entries + 2 * graph.paths.size <= _MOST_ENTRIES
    )


def _whole(counts: Counts, sizes: int) -> list[int]:
    return [int(count) for count in counts[:sizes]] + [0] * (sizes - len(counts))


def crossing_census(gaps: Sequence[int], need: int, budget: Budget) -> tuple[int, Census]:
    """How many gaps are upper ones, and the minimal sets that have another.

    The gaps are above 0 and descend, and the need is above 0 and at most their sum.
    """
    before, subsets = list(accumulate(gaps, initial=0)), _open_subsets(gaps, need)
    scale, upper = Scale(before[-1]), len(gaps)
    graph = LowerGraph(scale)
    while upper and graph.paths.max() < MOST_PATHS and _has_room(graph):
        if upper < len(gaps) and max(subsets[: upper + 1]) <= _SUBSETS_PER_STATE * graph.width:
            break
        budget.check()
        upper -= 1
        graph.grow(gaps[upper], need - before[upper], need)
    most_paths, is_narrow = int(graph.paths.max()), graph.width * len(gaps) <= _MOST_STATES
    if (most_paths >= MOST_PATHS and is_narrow) or subsets[upper] * most_paths > _EXACT * 2**6:
        raise TooManyPathsError
    if (seconds := subsets[upper] * _SECONDS_PER_SUBSET) > budget.seconds:
        raise OutOfBudgetError(f"the recount would take over {seconds:,.0f} s")

    fitting = _MOST_LIMB_BITS // before[-1].bit_length() // 4
    wanted = min(_MOST_INNER, fitting, _INNER_PER_ROOT * math.isqrt(int(subsets[upper])))
    inner = _Inner(gaps[:upper], before[-1] - need, wanted, scale)
    outer, rest = upper - inner.gaps, before[-1] - before[upper]
    by_size = defaultdict(list)
    for subset in sorted(_outer_subsets(gaps[:outer], need, before[-1] - before[outer], budget)):
        by_size[subset.members.bit_count()].append(subset)
    crossing = _Crossing(upper, inner, graph, scale)
    for size, own in by_size.items():
        crossing.add(own, size, rest, budget)
    if crossing.sets.sum() >= _EXACT:
        raise TooManyPathsError
    sizes = len(gaps) + 1
    holding = [*crossing.holding, *graph.holding(crossing.take_arriving(), sizes, budget)]
    return upper, Census(_whole(crossing.sets, sizes), [_whole(own, sizes) for own in holding])
