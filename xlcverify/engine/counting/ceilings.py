"""Upper bounds on how many ways there are to finish a minimal set, for the sampler to steer by.

Level i has a table over the amount r that is still needed. Each cell is at least the number of
completions, from gap i on, for any r in the cell, because it is the sum of the largest cells
that taking or leaving the gap can lead to. The tables hold logarithms, plus ``tilt * r``: that
flattens them along the likely path, so that little is lost within a cell.

Gaps are cut to int64 keys. A set may then stop anywhere within ``slack`` of the threshold, so the
tables cover every true minimal set and perhaps a few more, which the sampler throws away.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from xlcverify.support.budget import Budget

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_TOTAL_CELLS = 1 << 26


def _tilt(gaps: Floats, needs: Floats, log_ways: Floats) -> float:
    """The tilt under which the gaps' mean sum is the need that seems to have the most sets."""
    sizes = np.geomspace(1e-3 / gaps[0], 20 / max(gaps[-1], 1e-9 * gaps[0]), 400)
    tilts = np.concatenate([-sizes, [0], sizes])
    partition = np.array([np.logaddexp(0, tilt * gaps).sum() for tilt in tilts])
    entropies = np.min(partition[::10] - needs[:, None] * tilts[::10], axis=1)
    return float(tilts[np.argmin(partition - needs[np.argmax(log_ways + entropies)] * tilts)])


class Ceilings:
    def __init__(
        self, gaps: Sequence[int], needs: Sequence[int], log_ways: Floats, budget: Budget
    ) -> None:
        """``needs`` are the amounts that sets arrive with, and ``log_ways`` how many do."""
        unit = math.gcd(*gaps)
        if (excess := (sum(gaps) // unit).bit_length() - 61) > 0:
            unit <<= excess
        self.slack = len(gaps) if excess > 0 else 0
        self.gaps = [gap // unit for gap in gaps]
        self.starts = np.array([-(-need // unit) for need in needs], np.int64)
        self.tilt = _tilt(np.array(self.gaps, float), self.starts.astype(float), log_ways)
        cells = max(64, min(_TOTAL_CELLS // len(gaps), 4096 + int(3 * len(gaps) ** 1.5)))
        rests = accumulate(reversed(self.gaps), initial=self.slack)
        self._tops = [min(rest, int(self.starts.max())) for rest in rests][::-1]
        self._shifts = [(top // cells).bit_length() for top in self._tops]
        self._tables = [np.full((self._tops[-1] >> self._shifts[-1]) + 1, -np.inf, np.float32)]
        for level in reversed(range(len(gaps))):
            budget.check()
            self._tables.append(self._table(level, self._tables[-1]))
        self._tables.reverse()

    def _table(self, level: int, after: NDArray[np.float32]) -> NDArray[np.float32]:
        gap, shift = self.gaps[level], self._shifts[level]
        size = (self._tops[level] >> shift) + 1
        if merged := shift - self._shifts[level + 1]:
            after = np.maximum.reduceat(
                after, np.arange(0, len(after), min(1 << merged, len(after)))
            )
        table, taken = np.full(size, -np.inf), np.full(size, -np.inf)
        table[: len(after)] = after
        for offset in {gap >> shift, -(-gap >> shift)}:
            reached = taken[offset : offset + len(after)]
            np.maximum(reached, after[: len(reached)], out=reached)
        table = np.logaddexp(table, taken + self.tilt * gap)
        stops = min(size, (gap + self.slack >> shift) + 1)
        best = np.clip((np.arange(stops) + (self.tilt > 0) << shift) - (self.tilt > 0), 1, None)
        table[:stops] = np.logaddexp(table[:stops], self.tilt * np.minimum(best, gap + self.slack))
        rounded: NDArray[np.float32] = table.astype(np.float32)
        np.nextafter(rounded, np.float32(np.inf), out=rounded, where=rounded < table)
        return rounded

    def at(self, level: int, needs: Ints) -> Floats:
        """The tilted ceilings of these needs; minus infinity where there is nothing to finish."""
        values = (
            self._tables[level].take(needs >> self._shifts[level], mode="clip").astype(np.float64)
        )
        values[(needs - 1).view(np.uint64) >= self._tops[level]] = -np.inf
        return values
