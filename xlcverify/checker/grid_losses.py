"""One loss on a grid. It is an origin, plus whole steps, plus a *remainder*, give or take a *stray*.

Losses are in whole units here, which are far smaller than any step. A cell's weight over the `total` is
at most its true probability.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from xlcverify.checker.spreads import Outline, Spread

CHANCE_BITS = 48
VALUES_PER_STEP_OF_STRAY = 256


class Segment(NamedTuple):
    """A single value or an even interval, which is within `stray` of what it stands for."""

    low: int
    high: int
    mass: Fraction | int
    stray: int


class CellRun(NamedTuple):
    """Each of so many neighbouring cells has this weight."""

    first: int
    length: int
    weight: int


class GridLoss(NamedTuple):
    """`cells` lists the cells of each weight, which add to those of the `runs`.

    A remainder is from 0 to `most_remainder`. Its mean is `mean_remainder`, or less than 1 more.
    """

    origin: int
    length: int
    cells: dict[int, list[int]]
    runs: list[CellRun]
    total: int
    most_remainder: int
    mean_remainder: int
    stray: int

    def passes(self) -> int:
        """About how often adding this loss goes over a sum."""
        return sum(map(len, self.cells.values())) + len(self.cells) + 4 * len(self.runs) + 8


def segments_of(spread: Spread, scale: int, step: int) -> Iterator[Segment]:
    """Whole values are listed, unless they are many and close. Then each is spread over half a spacing on
    either side, which makes one even interval of them."""
    start, stop = spread.start * scale, spread.stop * scale
    mass = spread.mass
    if not spread.whole or start == stop:
        is_exact = start.denominator == stop.denominator == 1
        yield Segment(floor(start), floor(stop), mass, 0 if is_exact else 1)
        return
    spacing = (stop - start) / (mass - 1)
    if spacing <= step * (1 + mass // VALUES_PER_STEP_OF_STRAY):
        half = spacing / 2
        yield Segment(floor(start - half), floor(stop + half), mass, ceil(half) + 1)
        return
    for place in range(int(mass)):
        value = start + place * spacing
        yield Segment(floor(value), floor(value), 1, 0 if value.denominator == 1 else 1)


def remainder_area(up_to: int, step: int) -> Fraction:
    """The integral of the remainder, from 0."""
    steps, rest = divmod(up_to, step)
    return Fraction(steps * step * step + rest * rest, 2)


def on_grid(outline: Outline, scale: int, step: int) -> GridLoss:
    """A unit is 1 / scale."""
    segments = [each for spread in outline.spreads for each in segments_of(spread, scale, step)]
    origin = min(segment.low for segment in segments)

    masses: dict[int, Fraction | int] = defaultdict(int)
    inner = []  # The cells that lie wholly inside an interval, with the mass of each.
    most_remainder = 0
    remainders: Fraction | int = 0
    for segment in segments:
        low, high = segment.low - origin, segment.high - origin
        first, last = low // step, high // step
        if low == high:
            masses[first] += segment.mass
            most_remainder = max(most_remainder, low % step)
            remainders += segment.mass * (low % step)
            continue
        density = Fraction(segment.mass, high - low)
        for cell in {first, last}:
            masses[cell] += density * (min(high, (cell + 1) * step) - max(low, cell * step))
        if last - first > 1:
            inner.append((range(first + 1, last), density * step))
        most_remainder = step
        remainders += density * (remainder_area(high, step) - remainder_area(low, step))

    total = 2**CHANCE_BITS
    are_whole = all(mass.denominator == 1 for mass in (outline.total, *masses.values()))
    if are_whole and not inner:  # Then small weights need no rounding, and less room.
        total = min(total, int(outline.total))
    cells = defaultdict(list)
    for cell, mass in sorted(masses.items()):
        cells[mass * total // outline.total].append(cell)
    runs = [CellRun(run.start, len(run), mass * total // outline.total) for run, mass in inner]
    return GridLoss(
        origin=origin,
        length=max(masses) + 1,
        cells=cells,
        runs=runs,
        total=total,
        most_remainder=most_remainder,
        mean_remainder=remainders // outline.total,
        stray=ceil(outline.stray * scale) + max(segment.stray for segment in segments),
    )
