"""The fewest features whose gaps reach several thresholds at once, by branch and bound.

A set that reaches every threshold reaches any positive mix of them, and for one threshold the
largest gaps are best. A linear programme proposes the mix. Its floats only steer: every cut is
made in integers, and holds whatever the mix.

Hitting sets do this for trees. Here they would have to learn each threshold one CXp at a time,
and with 64 features they do not finish.
"""

from collections.abc import Iterator, Sequence
from operator import le, mul
from typing import NamedTuple

import numpy as np

from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.support.bit_sets import mask_of, members, select
from xlcverify.support.budget import Budget

_MIX_BITS = 40


class _Rest(NamedTuple):
    """What some chosen features leave of the thresholds. No gap counts for more than its need."""

    features: Sequence[int]
    gaps: list[tuple[int, ...]]
    needs: list[int]


def _rest(problems: Sequence[Threshold], chosen: int, free: int) -> _Rest:
    unmet = [
        (problem.by_feature, need)
        for problem in problems
        if (need := problem.need - sum(select(problem.by_feature, chosen))) > 0
    ]
    features = members(free)
    gaps = [tuple(min(own[index], need) for own, need in unmet) for index in features]
    return _Rest(features, gaps, [need for _, need in unmet])


def _relaxed(rest: _Rest, room: int, budget: Budget) -> tuple[list[int], list[float], int]:
    """If features could be taken in part: the hardest mix, how much of each to take, and which to split on."""
    from scipy.optimize import linprog

    shares = np.array(
        [[g / n for g, n in zip(own, rest.needs, strict=True)] for own in rest.gaps]
    ).T
    height, width = shares.shape
    best = linprog(  # The last variable is the least share of a need that is met.
        [0] * width + [-1],
        np.block([[-shares, np.ones((height, 1))], [np.ones(width), 0]]),
        [0] * height + [room],
        bounds=[(0, 1)] * width + [(0, None)],
        options={"time_limit": max(0, budget.remaining())},
    )
    prices, taken = np.ones(height), shares.mean(axis=0)
    if best.success:
        prices, taken = np.maximum(0, -best.ineqlin.marginals[:-1]), best.x[:-1]
    top = max(rest.needs)
    mix = [int(p * 2**_MIX_BITS) * top // n for p, n in zip(prices, rest.needs, strict=True)]
    return mix, taken.tolist(), int(np.argmax(np.minimum(taken, 1 - taken) * shares.std(axis=0)))


def _nodes_below(rest: _Rest, chosen: int, room: int, budget: Budget) -> Iterator[tuple[int, int]]:
    """Pairs of chosen and free features that hold a cover within the room, if this node does."""
    for need, gaps in zip(rest.needs, zip(*rest.gaps, strict=True), strict=True):
        if sum(sorted(gaps, reverse=True)[:room]) < need:
            return
    mix, taken, split = _relaxed(rest, room, budget)
    worths = [sum(map(mul, mix, gaps)) for gaps in rest.gaps]
    ranked = [*sorted(worths, reverse=True), 0]
    if (slack := sum(ranked[:room]) - sum(map(mul, mix, rest.needs))) < 0:
        return
    pairs = list(zip(rest.features, worths, strict=True))
    needed = mask_of(index for index, worth in pairs if worth - ranked[room] > slack)
    useless = mask_of(index for index, worth in pairs if ranked[room - 1] - worth > slack)
    free, bit = mask_of(rest.features) & ~needed & ~useless, 1 << rest.features[split]
    if free & bit:
        # A cover that has a weaker feature and not this one may swap them.
        weaker = mask_of(
            index
            for index, gaps in zip(rest.features, rest.gaps, strict=True)
            if all(map(le, gaps, rest.gaps[split]))
        )
        yield chosen | needed, free & ~weaker
        yield chosen | needed | bit, free ^ bit
    else:
        yield chosen | needed, free
    likeliest = sorted(range(len(taken)), key=taken.__getitem__, reverse=True)[:room]
    yield chosen | mask_of(rest.features[place] for place in likeliest), 0


def smaller_cover(
    problems: Sequence[Threshold], size: int, budget: Budget, given: int = 0
) -> int | None:
    """A smallest set that holds ``given`` and reaches every threshold, if one has under ``size`` features."""
    useful = mask_of(i for problem in problems for i in problem.features)
    best, nodes = None, [(given, useful & ~given)]
    while nodes:
        budget.check()
        chosen, free = nodes.pop()
        if chosen.bit_count() >= size:
            continue
        rest = _rest(problems, chosen, free)
        if not rest.needs:
            best, size = chosen, chosen.bit_count()
        elif room := min(size - 1 - chosen.bit_count(), len(rest.features)):
            nodes += _nodes_below(rest, chosen, room, budget)
    return best
