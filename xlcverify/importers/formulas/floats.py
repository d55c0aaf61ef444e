"""The floats of one width, counted in their order."""

import struct
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Floats:
    """``unit`` is the most by which one rounding changes a number, relative to its size."""

    real: str
    whole: str
    unit: float
    least_normal: float
    largest: float

    def rank(self, value: float) -> int:
        """How many floats lie between 0 and the nearest one to this value, with its sign."""
        count: int = struct.unpack(self.whole, struct.pack(self.real, abs(value)))[0]
        return -count if value < 0 else count

    def at(self, rank: int) -> float:
        value: float = struct.unpack(self.real, struct.pack(self.whole, abs(rank)))[0]
        return -value if rank < 0 else value

    def beside(self, value: float, steps: int) -> float:
        return self.at(self.rank(value) + steps)

    def halfway(self, lower: float, upper: float) -> float:
        """The middle one of the floats between two, which is below the upper."""
        return self.at((self.rank(lower) + self.rank(upper)) // 2)

    def toward(self, value: float, way: int) -> float:
        """The first float from the value on, up (1) or down (-1). It may be infinite."""
        rank = self.rank(min(max(value, -self.largest), self.largest))
        nearest = self.at(rank)
        return self.at(rank + way) if way * (value - nearest) > 0 else nearest


FLOAT64 = Floats("<d", "<q", 2.0**-53, sys.float_info.min, sys.float_info.max)
FLOAT32 = Floats("<f", "<i", 2.0**-24, 2.0**-126, float(2**128 - 2**104))
