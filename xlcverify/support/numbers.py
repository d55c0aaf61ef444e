"""Exact numbers: reading them and writing them.

Integers pass through ``Decimal`` on their way to and from text, because ``int`` and ``str``
refuse more than 4,300 digits.
"""

import math
import re
from array import array
from collections.abc import Sequence
from decimal import Decimal, localcontext
from fractions import Fraction

from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

MAX_CHARACTERS = 100_000
MAX_EXPONENT = 5_000
MAX_SCALED_BITS = 1 << 32
# So few numbers, with denominators so short, are far from that limit.
_FEW_NUMBERS, _SHORT_DENOMINATOR = 128, 1 << 256

_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?([0-9]+))?")
_RATIO = re.compile(r"([+-]?[0-9]+)/([0-9]+)")


def parse_number(text: str) -> Fraction:
    """The exact value of a decimal, an exponent form or ``p/q``."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a number has over {MAX_CHARACTERS:,} characters; round it")
    if match := _DECIMAL.fullmatch(text):
        exponent = (match[1] or "").lstrip("0")
        if exponent and (len(exponent) > 4 or int(exponent) > MAX_EXPONENT):
            raise InputError(
                f"the exponent of {quoted(text)} is beyond ±{MAX_EXPONENT:,}; rescale the number"
            )
        return Fraction(*Decimal(text).as_integer_ratio())
    if match := _RATIO.fullmatch(text):
        if not (denominator := int(Decimal(match[2]))):
            raise InputError(f"{quoted(text)} divides by zero; write a finite number")
        return Fraction(int(Decimal(match[1])), denominator)
    raise InputError(f"{quoted(text)} is not a finite number; write one such as 2.5, 1e-3 or 1/3")


def digits(number: int) -> str:
    """``str(number)`` at any length."""
    return str(number) if number.bit_length() < 2000 else str(Decimal(number))


def format_ratio(value: Fraction) -> str:
    """``p/q``, in lowest terms, even when q is 1."""
    numerator, denominator = value.as_integer_ratio()
    return f"{digits(numerator)}/{digits(denominator)}"


def format_number(value: Fraction) -> str:
    """Text that :func:`parse_number` reads back exactly: a decimal if there is one, else ``p/q``."""
    numerator, denominator = value.as_integer_ratio()
    twos = (denominator & -denominator).bit_length() - 1
    fives = round(math.log(denominator >> twos, 5))
    if 5**fives << twos != denominator:
        return format_ratio(value)
    places = max(twos, fives)
    whole = digits(abs(numerator) * 10**places // denominator)
    significant = whole.rstrip("0") or "0"
    exponent = len(whole) - 1 - places
    if not -8 < exponent < 20 and abs(exponent) <= MAX_EXPONENT:
        text = f"{significant[0]}.{significant[1:]}".rstrip(".") + f"e{exponent}"
    elif places:
        whole = whole.rjust(places + 1, "0")
        text = f"{whole[:-places]}.{whole[-places:]}"
    else:
        text = whole
    text = "-" + text if numerator < 0 else text
    return text if len(text) <= MAX_CHARACTERS else format_ratio(value)


def approximate(value: Fraction, figures: int = 6) -> str:
    """A few significant figures, for display only."""
    with localcontext(prec=figures):
        return format_number(Fraction(Decimal(value.numerator) / Decimal(value.denominator)))


def outward(value: Fraction, direction: int) -> float:
    """The nearest float at or above (1) or below (-1) the value, as bits and as printed text."""
    nearest = float(value)
    while True:
        forms = nearest.as_integer_ratio(), Decimal(repr(nearest)).as_integer_ratio()
        if all(direction * (p * value.denominator - value.numerator * q) >= 0 for p, q in forms):
            return nearest
        nearest = math.nextafter(nearest, direction * math.inf)


def common_integers(values: Sequence[Fraction]) -> tuple[list[int], int]:
    """The values as integers over their least common denominator, and that denominator."""
    ratios = [value.as_integer_ratio() for value in values]  # Cheaper than reading two properties.
    denominators = {denominator for _, denominator in ratios}
    if len(values) <= _FEW_NUMBERS and max(denominators, default=1) < _SHORT_DENOMINATOR:
        common = math.lcm(*denominators)
        return [numerator * (common // denominator) for numerator, denominator in ratios], common
    common = 1
    most_bits = min(MAX_SCALED_BITS // max(1, len(values)), 1 << 20)
    for denominator in denominators:
        common = math.lcm(common, denominator)
        if common.bit_length() > most_bits:
            raise InputError(
                f"the common denominator of {len(values):,} numbers has over "
                f"{common.bit_length():,} bits; write the weights as decimals, not as p/q"
            )
    factors = {denominator: common // denominator for denominator in denominators}
    return [numerator * factors[denominator] for numerator, denominator in ratios], common


def nearest_float32(number: float) -> float:
    """Infinite beyond the largest one."""
    return array("f", [number])[0]


def exact_sum(numbers: Sequence[Fraction]) -> Fraction:
    """Several times as fast as ``sum``, which reduces the fraction at every step."""
    numerators, denominator = common_integers(numbers)
    return Fraction(sum(numerators), denominator)
