"""Counts, FFA and WFFA straight from their definitions, over a confirmed list."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction

from xlcverify.claims.statements import Shares, Sizes
from xlcverify.support.bit_sets import select
from xlcverify.support.budget import Budget


def sizes(sets: Sequence[int]) -> Sizes:
    seen = {mask.bit_count() for mask in sets}
    return Sizes(len(sets), min(seen, default=None), max(seen, default=None))


def shares(axps: Sequence[int], width: int, budget: Budget) -> Shares:
    by_size: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for axp in axps:
        budget.check()
        if axp:
            by_size[axp.bit_count()].update(select(range(width), axp))
    unit = math.prod(by_size)
    return Shares(
        len(axps),
        [Fraction(sum(seen[i] for seen in by_size.values()), len(axps)) for i in range(width)],
        [
            Fraction(
                sum(seen[i] * unit // size for size, seen in by_size.items()), unit * len(axps)
            )
            for i in range(width)
        ],
    )
