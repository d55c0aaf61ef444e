"""Where a curve turns, by bisection until each part is shown to be monotone.

Around a smooth extreme the parts shrink until the rounded term is level on them, which takes some
35 halvings. Between two neighbouring values of the grid there is nothing to show.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from xlcverify.model.curves.curve import FALLING, LEVEL, RISING, Curve
from xlcverify.model.grid import Grid
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import approximate

MAX_PARTS = 10_000


class _Part(NamedTuple):
    lower: Fraction
    trend: int


def trend_between(first: Fraction, last: Fraction) -> int:
    """Of a monotone term that has these two values."""
    if first == last:
        return LEVEL
    return RISING if first < last else FALLING


def _middle(lower: Fraction, upper: Fraction, grid: Grid) -> Fraction | None:
    middle = grid.beside((lower + upper) / 2, -1, strictly=False)
    if middle == lower:
        middle = grid.beside(lower, 1, strictly=True)
    return middle if middle < upper else None


def _monotone_parts(curve: Curve, lower: Fraction, upper: Fraction, grid: Grid) -> Iterator[_Part]:
    """In ascending order. Each ends at the value where the next begins."""
    pending = [(lower, upper)]
    for _ in range(MAX_PARTS):
        low, high = pending.pop()
        if (trend := curve.trend(low, high)) is not None:
            yield _Part(low, trend)
        elif (middle := _middle(low, high, grid)) is None:
            yield _Part(low, trend_between(curve.at(low), curve.at(high)))
        else:
            curve.at(middle)  # Where the term is undefined, this says so at once.
            pending += [(middle, high), (low, middle)]
        if not pending:
            return
    raise InputError(
        f"the term's shape near {approximate(pending[-1][0])} was not settled in {MAX_PARTS:,} steps; "
        "drop any formulas that cancel each other, or cut the piece in two"
    )


def turning_points(curve: Curve, lower: Fraction, upper: Fraction, grid: Grid) -> list[Fraction]:
    """Values strictly between the bounds. From a bound or one of these to the next, the term is monotone."""
    turns: list[Fraction] = []
    so_far = LEVEL
    if lower == upper:
        return turns
    for part in _monotone_parts(curve, lower, upper, grid):
        if part.trend * so_far < 0:
            turns.append(part.lower)
        so_far = part.trend or so_far
    return turns
