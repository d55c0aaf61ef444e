"""Numbers held as doubles. Under decimal inputs a double stands for the decimal that it prints as."""

import math
import sys
from fractions import Fraction

from xlcverify.model.grid import Grid


def value_of(number: float, grid: Grid) -> Fraction:
    """It rises strictly with the double, so doubles compare as their values do."""
    return Fraction(repr(number)) if grid.inputs == "decimal" else Fraction(number)


def first_double(value: Fraction, grid: Grid, *, strictly: bool) -> float:
    """The least double that stands for the value or more, or ``strictly`` for more. It may be infinite."""
    number = max(math.nextafter(float(value), -math.inf), -sys.float_info.max)
    while number < math.inf:
        if (own := value_of(number, grid)) > value or (own == value and not strictly):
            break
        number = math.nextafter(number, math.inf)
    return number
