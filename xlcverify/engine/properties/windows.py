"""Whether a sum of one term per variable can fall into a narrow window. This is subset sum.

A feature can have weight and still never decide: scores that are all multiples of 10 are never within 3
of a cutoff at 605. The reachable sums are kept as intervals. A gap narrower than the window cannot hold
it, so such gaps are closed, and with a real feature little is left. Two halves are summed apart, and then met.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.engine.properties.boxes import Box
from xlcverify.engine.properties.systems import System
from xlcverify.engine.properties.terms import Terms
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers

MOST_WHOLE_NUMBERS = 1024
_MOST_SUMS = 300_000

_Span = tuple[int, int]


class Window(NamedTuple):
    """From 0 to ``width``."""

    width: Fraction
    without_zero: bool
    without_top: bool


def _spans(terms: Terms, box: Box, inequality: int, width: Fraction) -> Iterator[Fraction]:
    """Both ends of each. A few whole numbers count one by one, if their steps are wider than the window."""
    grid = terms.column.grid
    for cell in box[terms.variable]:
        least, most = terms.span(cell, inequality)
        steps = int(cell.ends[1] - cell.ends[0]) if cell.is_wide and grid and grid.integer else 0
        if 0 < steps < MOST_WHOLE_NUMBERS and most - least >= steps * width and most > least:
            for step in range(steps + 1):
                yield from terms.span(cell.just(cell.ends[0] + step), inequality)
        else:
            yield from (least, most)


def _joined(spans: Sequence[_Span], width: int) -> list[_Span]:
    joined: list[_Span] = []
    for low, high in sorted(spans):
        if joined and low - joined[-1][1] < max(width, 1):
            joined[-1] = joined[-1][0], max(high, joined[-1][1])
        else:
            joined.append((low, high))
    return joined


def _sums(
    items: Sequence[list[_Span]], rest: _Span, window: _Span, width: int, budget: Budget
) -> list[_Span] | None:
    """Those that can still reach the window. ``rest`` spans all that is not yet added. None if too many."""
    sums, (least, most) = [(0, 0)], rest
    for spans in items:
        budget.check()
        if len(sums) * len(spans) > _MOST_SUMS:
            return None
        least, most = least - spans[0][0], most - spans[-1][1]
        floor, ceiling = window[0] - most, window[1] - least
        added = [(a + c, b + d) for a, b in sums for c, d in spans]
        sums = _joined([own for own in added if own[1] >= floor and own[0] <= ceiling], width)
    return sums


def misses_window(
    system: System, box: Box, inequality: int, window: Window, budget: Budget
) -> bool:
    """False also if there are trees or joint terms, or too many sums."""
    groups = [group for group in system.groups if isinstance(group, Terms)]
    if len(groups) < len(system.groups):
        return False
    ends = [list(_spans(group, box, inequality, window.width)) for group in groups]
    numbers = [window.width, system.constants[inequality], *(end for own in ends for end in own)]
    # In halves of the common unit, the first value within an open end is one step from it.
    whole = (2 * number for number in common_integers(numbers)[0])
    width, constant = next(whole), next(whole)
    target = window.without_zero - constant, width - window.without_top - constant
    items = [_joined([(next(whole), next(whole)) for _ in own[::2]], width) for own in ends]
    items.sort(key=lambda spans: (len(spans) > 1, spans[0][0] - spans[-1][1]))
    everything = sum(spans[0][0] for spans in items), sum(spans[-1][1] for spans in items)
    if (first := _sums(items[::2], everything, target, width, budget)) is None:
        return False
    if (second := _sums(items[1::2], everything, target, width, budget)) is None:
        return False
    tops = [high for _, high in second]
    for low, high in first:
        place = bisect_left(tops, target[0] - high)
        if place < len(second) and low + second[place][0] <= target[1]:
            return False
    return True
