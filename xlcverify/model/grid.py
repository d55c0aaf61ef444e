"""The values that a numeric feature can take: all rationals, floats of one width, or integers."""

import math
import struct
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from xlcverify.support.errors import InputError
from xlcverify.support.numbers import approximate, format_number

Inputs = Literal["decimal", "float64", "float32"]


@dataclass(frozen=True)
class Grid:
    """The values that a numeric feature can take: all rationals, floats of one width, integers."""

    inputs: Inputs = "decimal"
    integer: bool = False

    def rounded(self, value: Fraction) -> Fraction:
        """The value as the model sees it. Like NumPy, this reaches float32 by way of float64."""
        if self.inputs == "decimal":
            return value
        try:
            nearest = value.numerator / value.denominator
            if self.inputs == "float32":
                (nearest,) = struct.unpack("<f", struct.pack("<f", nearest))
        except OverflowError:
            raise InputError(
                f"{approximate(value)} is too large for {self.inputs}; correct the value"
            ) from None
        return Fraction(nearest)

    def holds(self, value: Fraction) -> bool:
        return self.rounded(value) == value and (value.denominator == 1 or not self.integer)

    @property
    def discrete(self) -> bool:
        return self.integer or self.inputs != "decimal"

    @lru_cache(maxsize=1024)  # noqa: B019
    def beside(self, value: Fraction, direction: int, *, strictly: bool) -> Fraction:
        """The nearest value of a discrete grid above (direction 1) or below (-1) ``value``."""
        if direction < 0:
            return -self.beside(-value, 1, strictly=strictly)
        if self.integer:
            value = Fraction(math.floor(value) + 1 if strictly else math.ceil(value))
            strictly = False
        nearest = self.rounded(value)
        if nearest > value or (nearest == value and not strictly):
            return nearest
        real, whole = ("<f", "<i") if self.inputs == "float32" else ("<d", "<q")
        (bits,) = struct.unpack(whole, struct.pack(real, float(nearest)))
        (above,) = struct.unpack(real, struct.pack(whole, bits + (1 if nearest >= 0 else -1)))
        if math.isinf(above):
            raise InputError(
                f"no {self.inputs} value lies beyond {approximate(value)}; use a smaller number"
            )
        return Fraction(above)

    @lru_cache(maxsize=1024)  # noqa: B019 - there are only six grids
    def text(self, value: Fraction) -> str:
        """The shortest text that is read back as ``value``, which must be on the grid."""
        if self.inputs == "decimal":
            return format_number(value)
        if self.inputs == "float32":
            for figures in range(1, 10):
                short = Fraction(f"{float(value):.{figures}g}")
                if abs(short) <= _FLOAT32_MAX and self.rounded(short) == value:
                    return format_number(short)
        return format_number(Fraction(repr(float(value))))


_FLOAT32_MAX = 2**128 - 2**104
