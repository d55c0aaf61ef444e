"""Arrays of integers of any length, which can be added to, compared and searched exactly.

An array has one row for each *limb* of 62 bits, the most significant first. Numbers are scaled up to fill
that first limb, so that it alone settles nearly every comparison.
"""

import numpy as np
from numpy.typing import NDArray

Longs = NDArray[np.int64]
Places = NDArray[np.intp]

_BITS = 62
_MASK = (1 << _BITS) - 1


class Scale:
    """For numbers of either sign, up to a size, and sums of two of them."""

    def __init__(self, largest: int) -> None:
        self._limbs = largest.bit_length() // _BITS + 1
        self._shift = self._limbs * _BITS - 1 - largest.bit_length()

    def of(self, numbers: list[int]) -> Longs:
        scaled = [number << self._shift for number in numbers]
        first, *others = range(_BITS * (self._limbs - 1), -1, -_BITS)
        rows = [[number >> first for number in scaled]]
        rows += [[number >> start & _MASK for number in scaled] for start in others]
        return np.array(rows, np.int64)

    def plus(self, numbers: Longs, addend: int) -> Longs:
        total = numbers + self.of([addend])
        for limb in range(self._limbs - 1, 0, -1):
            total[limb - 1] += total[limb] >> _BITS
            total[limb] &= _MASK
        return total


def _is_less(one: Longs, other: Longs) -> NDArray[np.bool_]:
    less: NDArray[np.bool_] = one[-1] < other[-1]
    for limb in range(len(one) - 2, -1, -1):
        less = (one[limb] < other[limb]) | ((one[limb] == other[limb]) & less)
    return less


def count_below(ascending: Longs, numbers: Longs) -> Places:
    """For each number, how many of the ascending ones are less."""
    firsts = ascending[0]
    counts: Places = firsts.searchsorted(numbers[0])
    if len(ascending) == 1:
        return counts
    tied = np.flatnonzero(firsts.take(counts, mode="clip") == numbers[0])
    ends = firsts.searchsorted(numbers[0, tied], side="right")
    while len(tied):  # Each bisects the run that has its first limb.
        middle = (counts[tied] + ends) // 2
        is_less = _is_less(ascending[:, middle], numbers[:, tied])
        counts[tied[is_less]] = middle[is_less] + 1
        ends = np.where(is_less, ends, middle)
        is_open = counts[tied] < ends
        tied, ends = tied[is_open], ends[is_open]
    return counts
