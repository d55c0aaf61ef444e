"""The inverse of the normal distribution function, in whole multiples of a tiny unit.

The area under exp(-t**2 / 2) from 0 to z is a power series. A guess at z is corrected until that
area is so near the one wanted that the least slope in the allowed range bounds the guess's error.
"""

import math
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from statistics import NormalDist

from xlcverify.oracles.meaning.curves.ranges import NotDefinedError, Range, exactly

_TAIL = Fraction(1, 10**12)
# Up to z = 7.1 the slope is above 1e-11 and no term of the series is above 1e11. So an area that is
# within _NEAR units, after truncations that cost far fewer, puts z within 1e-(digits + 4).
_SPARE_DIGITS = 35
_NEAR = 10**20


def _arccotangent(number: int, unit: int) -> int:
    total, power, odd = 0, unit // number, 1
    while power:
        total += power // odd if odd % 4 == 1 else -(power // odd)
        power //= number * number
        odd += 2
    return total


@cache
def _root_two_pi(unit: int) -> int:
    """By Machin's formula."""
    pi = 16 * _arccotangent(5, unit) - 4 * _arccotangent(239, unit)
    return math.isqrt(2 * pi * unit)


def _area(z: int, unit: int) -> int:
    """z - z**3 / (2 * 3) + z**5 / (8 * 5) - ..., for z of 0 or more."""
    total, power, square, place = 0, z, z * z // unit, 0
    while power:
        total += (-1) ** place * (power // (2 * place + 1))
        place += 1
        power = power * square // (2 * place * unit)
    return total


@lru_cache(maxsize=1 << 13)
def _probit_at(number: Decimal, digits: int) -> Range:
    above_half = Fraction(number) - Fraction(1, 2)
    unit = 10 ** (digits + _SPARE_DIGITS)
    wanted = math.floor(abs(above_half) * _root_two_pi(unit))
    guess = -NormalDist().inv_cdf(float(Fraction(1, 2) - abs(above_half)))
    z, run_per_rise = math.floor(Fraction(guess) * unit), Fraction(math.exp(guess * guess / 2))
    while abs(short := wanted - _area(z, unit)) > _NEAR:
        z = max(0, z + math.floor(short * run_per_rise))
    found, error = Fraction(z if above_half > 0 else -z, unit), Fraction(1, 10**digits)
    return exactly(found - error, digits) | exactly(found + error, digits)


def probit(chance: Range) -> Range:
    if chance.least < _TAIL or chance.most > 1 - _TAIL:
        raise NotDefinedError
    return _probit_at(chance.least, chance.digits) | _probit_at(chance.most, chance.digits)


def probit_slope(z: Range) -> Range:
    """That of the probit where its value is z."""
    unit = 10 ** (z.digits + _SPARE_DIGITS)
    root = _root_two_pi(unit)
    factor = z.of(Fraction(root - _NEAR, unit)) | z.of(Fraction(root + _NEAR, unit))
    return factor * (z ** Fraction(2) / z.of(2)).exp()
