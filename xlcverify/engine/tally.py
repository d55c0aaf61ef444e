"""Counting sets by size and by member, which is all that FFA and WFFA need."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from xlcverify.claims.statements import Shares, Sizes
from xlcverify.engine.threshold.numpy_enumerator import Words, to_words
from xlcverify.support.bit_sets import select

_BITS_OF_BYTE = (np.arange(256)[:, None] >> np.arange(8)) & 1
_FEW = 4096
_BITS_WITHOUT_ARRAYS = 2048


@dataclass
class Tally:
    """``sets[k]`` sets have size k, and ``holding[k][i]`` of them hold feature i.

    A feature in ``alike`` has no counts of its own, and shares those of the one it maps to.
    """

    width: int
    sets: Counter[int] = field(default_factory=Counter)
    holding: defaultdict[int, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    alike: dict[int, int] = field(default_factory=dict)

    def add(self, words: Words, *, members: bool = True) -> None:
        counts = np.bitwise_count(words)
        sizes = (counts[:, 0] if words.shape[1] == 1 else counts.sum(axis=1)).astype(np.intp)
        histogram = np.bincount(sizes)
        present = np.flatnonzero(histogram)
        self.sets.update(dict(zip(present.tolist(), histogram[present].tolist(), strict=True)))
        if not members:
            return
        octets = words.view(np.uint8)[:, : (self.width + 7) // 8]
        if len(words) < _FEW:
            bits = np.unpackbits(octets, axis=1, bitorder="little")
            table = np.array([bits[sizes == size].sum(axis=0) for size in present])
        else:
            # Counting whole bytes touches an eighth of the data that counting bits would.
            base = np.searchsorted(present, np.arange(len(histogram))).take(sizes) << 8
            by_byte = [
                np.bincount(base + column, minlength=len(present) << 8) for column in octets.T
            ]
            table = np.hstack([seen.reshape(-1, 256) @ _BITS_OF_BYTE for seen in by_byte])
        for size, row in zip(present.tolist(), table.tolist(), strict=True):
            self.holding[size].update({index: n for index, n in enumerate(row) if n})

    def add_few(self, masks: Iterable[int]) -> None:
        by_size: defaultdict[int, list[int]] = defaultdict(list)
        for mask in masks:
            size = mask.bit_count()
            self.sets[size] += 1
            by_size[size] += select(range(self.width), mask)
        for size, members in by_size.items():
            self.holding[size].update(members)

    def sizes(self) -> Sizes:
        return Sizes(self.sets.total(), min(self.sets, default=None), max(self.sets, default=None))

    def shares(self) -> Shares:
        count = self.sets.total()
        common = math.lcm(*(size for size in self.holding if size))
        plain, weighted = [0] * self.width, [0] * self.width
        for size, holding in self.holding.items():
            for index, number in holding.items():
                plain[index] += number
                weighted[index] += number * (common // size)
        sources = [self.alike.get(index, index) for index in range(self.width)]
        ffa = {index: Fraction(plain[index], count) for index in set(sources)}
        wffa = {index: Fraction(weighted[index], count * common) for index in ffa}
        return Shares(count, [ffa[index] for index in sources], [wffa[index] for index in sources])


def tally_of(masks: Iterable[int], width: int, onto: Tally | None = None) -> Tally:
    tally, masks = onto or Tally(width), list(masks)
    if len(masks) * width <= _BITS_WITHOUT_ARRAYS:
        tally.add_few(masks)
        return tally
    step = max(1, (1 << 22) // width)
    for start in range(0, len(masks), step):
        tally.add(to_words(masks[start : start + step], width))
    return tally
