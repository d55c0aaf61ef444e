"""Two lists of pairwise sums, merged in exact order, a block at a time.

Each side is every sum of an *outer* and an *inner* value, so it is stored as the square root of
its length. A block is the sums in a range of int64 keys, the values' top bits. Keys can misorder
only sums that nearly tie; blocks are cut between those, and they are sorted again on all of
their bits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xlcverify.support.budget import Budget, OutOfBudgetError

Ints = NDArray[np.int64]

_BLOCK = 1 << 17
_LARGEST_BLOCK = 12_000_000
_MOST_LIMB_BYTES = 1 << 29
_LIMB = 60


class Side:
    def __init__(self, outer: Sequence[int], inner: Sequence[int], shift: int) -> None:
        self._values = outer, inner
        self._limbs: dict[int, list[Ints]] = {}
        self.outer, keys = (np.array([v >> shift for v in part], np.int64) for part in self._values)
        self._order = np.argsort(keys)
        self._inner = keys[self._order]

    def ranks(self, key: int) -> Ints:
        """For each outer value, how many of its sums have a key below this one."""
        return np.searchsorted(self._inner, key - self.outer)

    def between(self, first: Ints, last: Ints) -> tuple[Ints, Ints, Ints]:
        """The keys, outer indexes and inner indexes of the sums between two sets of ranks."""
        lengths = last - first
        outer = np.repeat(np.arange(len(lengths)), lengths)
        places = np.repeat(last - np.cumsum(lengths), lengths) + np.arange(len(outer))
        return self.outer.take(outer) + self._inner.take(places), outer, self._order.take(places)

    def limb(self, number: int, top: bool, outer: Ints, inner: Ints) -> Ints:
        if number not in self._limbs:
            mask = -1 if top else (1 << _LIMB) - 1
            self._limbs[number] = [
                np.array([v >> _LIMB * number & mask for v in p], np.int64) for p in self._values
            ]
        return self._limbs[number][0].take(outer) + self._limbs[number][1].take(inner)


@dataclass(frozen=True)
class Part:
    """One side's sums in a block, ascending. ``others`` counts the other side's that come first."""

    outer: Ints
    inner: Ints
    others: Ints


def _resolve(
    order: Ints, keys: Ints, sides: Sequence[Side], items: Sequence[tuple[Ints, Ints]], bits: int
) -> None:
    """Sort again, exactly, each run of near-equal keys in which both sides occur."""
    split = len(items[0][0])
    close = np.diff(keys.take(order)) < 8
    second = order >= split
    if not (contested := close & (second[1:] != second[:-1])).any():
        return
    runs = np.concatenate([[0], np.cumsum(~close, dtype=np.int32)])
    wanted = np.zeros(runs[-1] + 1, bool)
    wanted[runs[1:][contested]] = True
    places = np.flatnonzero(wanted[runs])
    chosen = np.sort(order[places])
    count = bits // _LIMB + 1
    if 8 * count * len(chosen) > _MOST_LIMB_BYTES:
        raise OutOfBudgetError("too many sums nearly tie to count them in memory")
    picks = chosen[chosen < split], chosen[chosen >= split] - split
    limbs, carry = [], np.zeros(len(chosen), np.int64)
    for number in range(count):
        top = number == count - 1
        parts = zip(sides, items, picks, strict=True)
        carry += np.concatenate(
            [side.limb(number, top, o[pick], i[pick]) for side, (o, i), pick in parts]
        )
        limbs.append(carry.copy() if top else carry & (1 << _LIMB) - 1)
        carry >>= _LIMB
    order[places] = chosen[np.lexsort(limbs)]  # Stable, so the first side stays first at a tie.


def blocks(
    first: tuple[Sequence[int], Sequence[int]],
    second: tuple[Sequence[int], Sequence[int]],
    budget: Budget,
) -> Iterator[tuple[Part, Part]]:
    """The sums of both sides that are about within the second's range, from 0 to its greatest.

    Every sum in that range is included. At a tie the first side's comes first.
    """
    bits = max(abs(value) for part in (*first, *second) for value in part).bit_length()
    shift = max(0, bits - 59)
    sides = Side(*first, shift), Side(*second, shift)
    low, end = -4, (max(second[0]) + max(second[1]) >> shift) + 1
    done = [side.ranks(low) for side in sides]
    step = end - low
    while low < end:
        budget.check()
        high = min(low + step, end)
        while (
            shift
            and high < end
            and all((s.ranks(high - 2) < s.ranks(high + 2)).any() for s in sides)
        ):
            budget.check()
            high += max(4, (high - low) // 16)
        ranks = [side.ranks(high) for side in sides]
        size = sum(int((now - before).sum()) for now, before in zip(ranks, done, strict=True))
        if size > 3 * _BLOCK and step > 1:
            step = max(1, step * _BLOCK // size)
            continue
        if size > _LARGEST_BLOCK:
            raise OutOfBudgetError("too many sums nearly tie to count them in memory")
        found = [side.between(*pair) for side, *pair in zip(sides, done, ranks, strict=True)]
        keys = np.concatenate([2 * found[0][0], 2 * found[1][0] + 1])
        items = [(outer, inner) for _, outer, inner in found]
        del found
        order, split = np.argsort(keys), len(items[0][0])
        if shift and size > 1:
            _resolve(order, keys, sides, items, bits)
        parts = []
        for (outer, inner), places, offset in zip(
            items,
            (np.flatnonzero(order < split), np.flatnonzero(order >= split)),
            (0, split),
            strict=True,
        ):
            chosen = order.take(places) - offset
            parts.append(
                Part(outer.take(chosen), inner.take(chosen), places - np.arange(len(places)))
            )
        del keys, order, items
        yield parts[0], parts[1]
        low, done = high, ranks
        step = max(1, min(64 * step, step * _BLOCK // max(size, 1), end))
