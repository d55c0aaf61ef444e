"""Whether no sum of one term per variable lies in a window.

The sums are covered by intervals, and covering more is always safe. So intervals that are nearer than
the window is wide are joined, and those that can no longer reach it are dropped.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from xlcverify.oracles.meaning.intervals import Cover, Interval, just
from xlcverify.oracles.properties.cells import Cell
from xlcverify.oracles.properties.parties import UnconvincedError
from xlcverify.oracles.properties.terms import OnCell, Weighted
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers
from xlcverify.support.polling import polled

_MOST_STEPS = 1024
_MOST_INTERVALS = 3_000_000

Range = tuple[Fraction, Fraction]


def _range_on(leads: Weighted, cell: Cell, budget: Budget) -> Range:
    total = OnCell(leads, cell, budget)
    return -total.ceiling(-1).most, total.ceiling().most


def ranges_of(
    leads: Weighted, cells: Sequence[Cell], width: Fraction, budget: Budget
) -> Iterator[Range]:
    """A cell of few whole numbers, whose steps are on average as wide as the window, has one for each."""
    for cell in cells:
        least, most = _range_on(leads, cell, budget)
        is_whole = (
            isinstance(cell.content, Interval) and cell.grid is not None and cell.grid.integer
        )
        if is_whole and least < most:
            assert isinstance(cell.content, Interval)
            first, last = map(int, cell.content.ends())
            if last - first < _MOST_STEPS and most - least >= (last - first) * width:
                each = (cell.within(just(Fraction(number))) for number in range(first, last + 1))
                yield from (_range_on(leads, own, budget) for own in each if own)
                continue
        yield least, most


def _covering(ranges: list[tuple[int, int]], gap: int) -> list[tuple[int, int]]:
    ranges.sort()
    cover = ranges[:1]
    for low, high in ranges:
        if low <= cover[-1][1] or low - cover[-1][1] < gap:
            cover[-1] = cover[-1][0], max(cover[-1][1], high)
        else:
            cover.append((low, high))
    return cover


def is_missed(window: Interval, items: Sequence[Sequence[Range]], budget: Budget) -> bool:
    """Each item has the ranges of one variable's term. Two halves of them are summed apart."""
    numbers = [*window.ends(), *(end for ranges in items for own in ranges for end in own)]
    units = iter(common_integers(numbers)[0])
    start, stop = next(units), next(units)
    covers = [_covering([(next(units), next(units)) for _ in own], stop - start) for own in items]
    covers.sort(key=lambda cover: (len(cover) > 1, cover[0][0] - cover[-1][1]))
    halves = []
    for half in (covers[0::2], covers[1::2]):
        least_left = sum(cover[0][0] for cover in covers)
        most_left = sum(cover[-1][1] for cover in covers)
        sums = [(0, 0)]
        for cover in polled(half, budget, 1):
            if len(sums) * len(cover) > _MOST_INTERVALS:
                raise UnconvincedError("the sums that miss a window are too many to cover")
            least_left, most_left = least_left - cover[0][0], most_left - cover[-1][1]
            longer = ((a + low, b + high) for a, b in sums for low, high in cover)
            alive = [(a, b) for a, b in longer if a + least_left <= stop and b + most_left >= start]
            sums = _covering(alive, stop - start)
        halves.append(sums)
    second = Cover(Interval(Fraction(low), Fraction(high)) for low, high in halves[1])
    return not any(
        second.meets(
            Interval(
                Fraction(start - high), Fraction(stop - low), window.lower_open, window.upper_open
            )
        )
        for low, high in polled(halves[0], budget)
    )
