"""Numbers held as doubles. Under decimal inputs a double stands for the decimal that it prints as."""

import math
from fractions import Fraction

from xlcverify.model.grid import Grid


def value_of(number: float, grid: Grid) -> Fraction:
    """It rises strictly with the double, so doubles compare as their values do."""
    return Fraction(repr(number)) if grid.inputs == "decimal" else Fraction(number)


def first_double(value: Fraction, grid: Grid, *, strictly: bool) -> float:
    """The least double that stands for the value or more, or ``strictly`` for more."""
    number = math.nextafter(float(value), -math.inf)
    while (own := value_of(number, grid)) < value or (strictly and own == value):
        number = math.nextafter(number, math.inf)
    return number
