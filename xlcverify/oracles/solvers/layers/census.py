"""What a recount finds."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.statements import Shares, Sizes

BySize = Sequence[int]
"""How many sets there are of each size, from 0."""


class Census(NamedTuple):
    """``holding`` has, for each gap or feature, the sets that hold it."""

    sets: BySize
    holding: Sequence[BySize]

    def sizes(self) -> Sizes:
        present = [size for size, number in enumerate(self.sets) if number]
        return Sizes(sum(self.sets), min(present, default=None), max(present, default=None))

    def shares(self) -> Shares:
        count = sum(self.sets)
        unit = math.lcm(*(size for size, number in enumerate(self.sets) if size and number))
        # Features with equal gaps may share one list.
        distinct = {id(own): own for own in self.holding}
        plain = {key: Fraction(sum(own), count) for key, own in distinct.items()}
        weighted = {
            key: Fraction(sum(n * (unit // size) for size, n in enumerate(own) if n), count * unit)
            for key, own in distinct.items()
        }
        keys = [id(own) for own in self.holding]
        return Shares(count, [plain[key] for key in keys], [weighted[key] for key in keys])
