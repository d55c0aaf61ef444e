"""One free term on a grid: the chance of each cell, and what is known of the rest of the term.

The grid starts at the term's least value. A term is then its origin, plus a whole number of steps,
plus a *remainder*, give or take its *stray*. All of this is exact.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

_VALUES_PER_STEP_OF_STRAY = 256

Weight = Fraction | int


class Spread(NamedTuple):
    """Terms that lie evenly from ``low`` to ``high``: so many ``values``, or with None all between."""

    low: int
    high: int
    weight: Weight
    values: int | None = None


class Outline(NamedTuple):
    """A stand-in for a term, which is never further than ``stray`` from it.

    Where the weights sum to less than the ``total``, nothing is known of the term for the rest.
    """

    spreads: Sequence[Spread]
    total: Weight
    stray: int = 0


class Run(NamedTuple):
    """Neighbouring cells that each have this chance."""

    first: int
    length: int
    chance: Fraction


@dataclass(frozen=True)
class Rounded:
    """``cells`` lists the cells that have each chance. A cell's chances, there and in ``runs``, add up.

    A remainder is from 0 to ``most_remainder``. Its mean is ``mean_remainder``, or less than 1 more.
    """

    origin: int
    length: int
    cells: dict[Fraction, list[int]]
    runs: list[Run]
    most_remainder: int
    mean_remainder: int
    stray: int

    @property
    def passes(self) -> int:
        """About how many times adding this term goes over the array of a sum."""
        return sum(map(len, self.cells.values())) + 4 * len(self.cells) + 12 * len(self.runs)


def _listed(spread: Spread, values: int) -> Iterator[Spread]:
    weight = Fraction(spread.weight, values)
    for place in range(values):
        term = spread.low + (spread.high - spread.low) * place // (values - 1)
        yield Spread(term, term, weight)


def _without_rows_of_values(outline: Outline, step: int) -> Outline:
    """Evenly spaced values are listed, or if they are many and close, smoothed into an interval.

    To smooth them, each is spread over the half spacing on either side of it.
    """
    spreads: list[Spread] = []
    stray = 0
    for spread in outline.spreads:
        if spread.values is None or spread.low == spread.high:
            spreads.append(spread)
            continue
        spacing, uneven = divmod(spread.high - spread.low, spread.values - 1)
        if spacing > step * (1 + spread.values // _VALUES_PER_STEP_OF_STRAY):
            spreads += _listed(spread, spread.values)
            stray = max(stray, 1 if uneven else 0)
        else:
            half = spacing // 2
            spreads.append(Spread(spread.low - half, spread.high + half, spread.weight))
            stray = max(stray, half + 2)  # The division and the halving each lose under 1.
    return Outline(spreads, outline.total, outline.stray + stray)


def _twice_area_of_remainders(up_to: int, step: int) -> int:
    steps, rest = divmod(up_to, step)
    return steps * step * step + rest * rest


def rounded(outline: Outline, step: int) -> Rounded:
    spreads, total, stray = _without_rows_of_values(outline, step)
    origin = min(spread.low for spread in spreads)
    weights: defaultdict[int, Weight] = defaultdict(int)
    runs = []
    most_remainder = 0
    remainders: Weight = 0
    for spread in spreads:
        low, high = spread.low - origin, spread.high - origin
        first, last = low // step, high // step
        if low == high:
            weights[first] += spread.weight
            most_remainder = max(most_remainder, low % step)
            remainders += spread.weight * (low % step)
            continue

        density = Fraction(spread.weight, high - low)
        if first == last:
            weights[first] += spread.weight
        else:
            weights[first] += density * (step - low % step)
            weights[last] += density * (high % step)
        if last - first > 1:
            runs.append(Run(first + 1, last - first - 1, density * step / total))
        most_remainder = step
        area = _twice_area_of_remainders(high, step) - _twice_area_of_remainders(low, step)
        remainders += density * area / 2

    by_weight = defaultdict(list)
    for cell, weight in sorted(weights.items()):
        by_weight[weight].append(cell)
    cells = {Fraction(weight, total): found for weight, found in by_weight.items()}
    length = max(weights) + 1
    return Rounded(origin, length, cells, runs, most_remainder, remainders // total, stray)
