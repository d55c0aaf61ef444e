"""Counts, FFA and WFFA straight from their definitions, over a confirmed list."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import chain

from xlcverify.claims.statements import Shares, Sizes
from xlcverify.support.bit_sets import members, transposed
from xlcverify.support.budget import Budget
from xlcverify.support.polling import polled

_BITS_AT_ONCE = 1 << 20  # Sets times features. So many take a few milliseconds.


def sizes(sets: Sequence[int]) -> Sizes:
    seen = {mask.bit_count() for mask in sets}
    return Sizes(len(sets), min(seen, default=None), max(seen, default=None))


def _holding(sets: Sequence[int], width: int, budget: Budget) -> Mapping[int, int]:
    """How many of the sets hold each feature."""
    if len(sets) * width <= _BITS_AT_ONCE:
        return dict(enumerate(map(int.bit_count, transposed(sets, width))))
    return Counter(chain.from_iterable(map(members, polled(sets, budget, 16))))


def shares(axps: Sequence[int], width: int, budget: Budget) -> Shares:
    by_size: defaultdict[int, list[int]] = defaultdict(list)
    for axp in polled(axps, budget):
        if axp:
            by_size[axp.bit_count()].append(axp)
    unit = math.prod(by_size)
    plain, weighted = [0] * width, [0] * width
    for size, sets in by_size.items():
        budget.check()
        for feature, times in _holding(sets, width, budget).items():
            plain[feature] += times
            weighted[feature] += times * unit // size
    return Shares(
        len(axps),
        [Fraction(times, len(axps)) for times in plain],
        [Fraction(weight, unit * len(axps)) for weight in weighted],
    )
