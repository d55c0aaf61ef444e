"""Exact numbers, and the values that a numeric feature can take.

Every number is a Fraction or an integer, so no comparison is off by a rounding error. Where a model
reads its inputs as floats, that rounding is itself done exactly here, to the nearest and ties to even.
"""

from __future__ import annotations

import json
import re
from collections.abc import Container, Mapping
from decimal import Decimal
from fractions import Fraction
from math import ceil, inf
from typing import NamedTuple

from xlcverify.checker.findings import MALFORMED, Finding, K, need, typed

MOST_CHARACTERS = 100_000
MOST_EXPONENT = 5000
NUMBER = re.compile(
    r"(?P<numerator>[+-]?\d+)/(?P<denominator>\d+)"
    r"|[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE](?P<exponent>[+-]?\d+))?",
    re.ASCII,
)


def exact(text: object) -> Fraction:
    """The value of a decimal, an exponent form or p/q. Decimal, unlike int, reads any length."""
    written = typed(text, str)
    match = NUMBER.fullmatch(written) if len(written) <= MOST_CHARACTERS else None
    if match is None or Decimal(match["exponent"] or 0).copy_abs() > MOST_EXPONENT:
        raise Finding(MALFORMED, f"{written[:40]} is no usable number")
    if match["denominator"] is None:
        return Fraction(Decimal(written))
    denominator = int(Decimal(match["denominator"]))
    need(denominator, f"{written[:40]} is no usable number", MALFORMED)
    return Fraction(int(Decimal(match["numerator"])), denominator)


def ratio_text(value: Fraction) -> str:
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}"


def canonical_json(value: object) -> bytes:
    """The bytes that a fingerprint is taken of."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), default=ratio_text).encode()


def in_whole_units(values: Mapping[K, Fraction], scale: int) -> dict[K, int]:
    """Each value times a scale that all their denominators divide. Integers add much faster."""
    return {key: x.numerator * (scale // x.denominator) for key, x in values.items()}


class End(NamedTuple):
    """An end of an interval: the number itself (side 0), or just above (1) or below (-1) it.

    Ends compare as tuples do, which is their order on the line. The only floats are the infinities.
    """

    at: Fraction | float
    side: int = 0


BOTTOM = End(-inf)
TOP = End(inf)


class FloatFormat(NamedTuple):
    """Floats with this many significant bits, whose magnitudes are below 2**top."""

    bits: int
    top: int

    def spacing(self, value: Fraction) -> Fraction:
        """The distance between neighbouring floats of the value's magnitude."""
        power = 3 - self.top  # That of the subnormal floats.
        if value:
            length = value.numerator.bit_length() - value.denominator.bit_length()
            if abs(value) >= Fraction(2) ** length:
                length += 1
            power = max(power, length)
        return Fraction(2) ** (power - self.bits)

    def largest(self) -> Fraction:
        return Fraction(2**self.top - 2 ** (self.top - self.bits))


FLOAT64 = FloatFormat(53, 1024)
FLOAT32 = FloatFormat(24, 128)
ROUNDINGS = {"decimal": (), "float64": (FLOAT64,), "float32": (FLOAT64, FLOAT32)}
BELOW_ANY_SPACING = Fraction(1, 2**1100)


class Grid(NamedTuple):
    """The values that a feature can take. A number is rounded to each format in turn."""

    formats: tuple[FloatFormat, ...]
    integer: bool

    def rounded(self, value: Fraction, *, may_overflow: bool = False) -> Fraction:
        for float_format in self.formats:
            spacing = float_format.spacing(value)
            value = round(value / spacing) * spacing
            fits = may_overflow or abs(value) < 2**float_format.top
            need(fits, "a number overflows its float", MALFORMED)
        return value

    def largest(self) -> Fraction | float:
        return self.formats[-1].largest() if self.formats else inf

    def first_value(self, end: End, way: int, codes: Container[object]) -> End:
        """The first value from an end, going up (1) or down (-1), that is no special code."""
        value = end.at
        if isinstance(value, float):
            return end
        if not (self.formats or self.integer):
            return End(value, way) if value in codes else end
        while True:
            step = Fraction(self.integer)
            if self.formats:
                step = max(step, self.formats[-1].spacing(value))
            value = way * ceil(way * value / step) * step
            is_before_the_end = End(value, way) == end
            if value not in codes and not is_before_the_end:
                return End(value)
            value += way * BELOW_ANY_SPACING
