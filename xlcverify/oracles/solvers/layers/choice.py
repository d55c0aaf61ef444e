"""Counting the minimal sets of any gaps, by whichever form of the graph suits them."""

from collections.abc import Sequence
from itertools import zip_longest

from xlcverify.oracles.solvers.layers import arrays, plain
from xlcverify.oracles.solvers.layers.census import BySize, Census
from xlcverify.support.budget import Budget, OutOfBudgetError

_FEW_GAPS = 18
_MOST_GAPS_IN_ARRAYS = 1000
_MOSTLY = 0.8


def _added(one: BySize, other: BySize) -> BySize:
    return [a + b for a, b in zip_longest(one, other, fillvalue=0)]


def in_arrays(gaps: Sequence[int], need: int, budget: Budget) -> Census:
    upper, crossing = arrays.crossing_census(gaps, need, budget)
    within = _of_descending(gaps[:upper], need, budget)
    holding = zip_longest(crossing.holding, within.holding, fillvalue=())
    return Census(_added(crossing.sets, within.sets), [_added(*pair) for pair in holding])


def _of_descending(gaps: Sequence[int], need: int, budget: Budget) -> Census:
    if need <= 0 or sum(gaps) < need:
        return Census([int(need <= 0)], [()] * len(gaps))
    if not _FEW_GAPS < len(gaps) <= _MOST_GAPS_IN_ARRAYS:
        return plain.census_of(gaps, need, budget)
    try:
        return in_arrays(gaps, need, budget)
    except arrays.TooManyPathsError:
        pass
    except OutOfBudgetError:
        if len(set(gaps)) > len(gaps) * _MOSTLY:  # Otherwise the upper layers may fold too.
            raise
    return plain.census_of(gaps, need, budget)


def census_of(gaps: Sequence[int], need: int, budget: Budget) -> Census:
    """The gaps are 0 or more, and in any order. One that the others cannot do without is in every set."""
    spare = sum(gaps) - need
    if spare < 0 or need <= 0:
        return _of_descending(gaps, need, budget)
    necessary = [gap for gap in gaps if gap > spare]
    others = sorted((gap for gap in gaps if 0 < gap <= spare), reverse=True)
    found = _of_descending(others, need - sum(necessary), budget)
    smaller = [0] * len(necessary)
    sets = [*smaller, *found.sets]
    by_gap = dict(zip(others, found.holding, strict=True))
    holding = {gap: [*smaller, *own] for gap, own in by_gap.items()} | dict.fromkeys(
        necessary, sets
    )
    return Census(sets, [holding.get(gap, ()) for gap in gaps])
