"""Whether one term of each variable can add up to something in a narrow *window*.

Each variable's terms are covered by intervals, and so are the sums of two halves of the variables,
which are then met. A cover may hold more than can be reached, but never less. Intervals that are
nearer than the window is wide are joined, since it could not fit between them.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import lcm
from typing import TypeVar

from xlcverify.checker.arithmetic import End
from xlcverify.checker.boxes import Extent, Portion, QuestionSpace
from xlcverify.checker.effort import need_within_limit
from xlcverify.checker.term_bounds import VariableTerm

MOST_TAKEN_SINGLY = 1024
MOST_INTERVALS = 4_000_000

Amount = TypeVar("Amount", int, Fraction)


def joined_cover(
    intervals: Iterable[tuple[Amount, Amount]], width: Amount
) -> list[tuple[Amount, Amount]]:
    cover: list[tuple[Amount, Amount]] = []
    for low, high in sorted(intervals):
        if cover and (low <= cover[-1][1] or low - cover[-1][1] < width):
            cover[-1] = cover[-1][0], max(cover[-1][1], high)
        else:
            cover.append((low, high))
    return cover


def range_on(term: VariableTerm, portion: Portion) -> tuple[Fraction, Fraction]:
    return -Fraction(term.top(portion, -1).at), Fraction(term.top(portion).at)


def ranges_in(
    term: VariableTerm, extent: Extent, width: Fraction
) -> Iterator[tuple[Fraction, Fraction]]:
    """A few whole numbers are taken one by one, unless their terms are evenly spaced and close."""
    grid = term.column.grid
    for portion in extent.portions:
        low, high = range_on(term, portion)
        if low == high or portion.ends is None or grid is None or not grid.integer:
            yield low, high
            continue
        first, last = (int(end.at) for end in portion.ends)
        is_dense = high - low < width * (last - first) and not term.on_cell(portion.place).curves
        if is_dense or last - first > MOST_TAKEN_SINGLY:
            yield low, high
            continue
        for number in range(first, last + 1):
            end = End(Fraction(number))
            yield range_on(term, Portion(portion.place, (end, end)))


def can_sum_into(
    space: QuestionSpace,
    terms: Sequence[tuple[VariableTerm, Extent]],
    lower: End,
    upper: End,
) -> bool:
    """False proves that no sum lies between the ends."""
    if lower > upper:
        return False
    ends = Fraction(lower.at), Fraction(upper.at)
    width = ends[1] - ends[0]
    covers = [joined_cover(ranges_in(term, extent, width), width) for term, extent in terms]
    numbers = [*ends, *(number for cover in covers for pair in cover for number in pair)]
    scale = lcm(*(number.denominator for number in numbers))
    start, stop = (int(end * scale) for end in ends)

    halves = [[(0, 0)], [(0, 0)]]
    for cover in sorted(covers, key=lambda cover: (len(cover) > 1, cover[-1][1] - cover[0][0])):
        smaller = min(halves, key=len)
        count = len(smaller) * len(cover)
        need_within_limit(count, MOST_INTERVALS, "a window has too many sums")
        space.spend(count)
        whole = [(int(low * scale), int(high * scale)) for low, high in cover]
        sums = ((low + a, high + b) for low, high in smaller for a, b in whole)
        smaller[:] = joined_cover(sums, stop - start)

    # Of the intervals that reach the window's start, the first begins lowest.
    left, right = halves
    highs = [(high, 0) for _, high in right]
    for low, high in left:
        place = bisect_left(highs, (start - high, lower.side))
        if place < len(right) and (low + right[place][0], 0) <= (stop, upper.side):
            return True
    return False
