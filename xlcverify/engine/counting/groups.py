"""Counting when there are few distinct gaps, however large they are and however many features.

Features with equal gaps are interchangeable, so it is enough to enumerate how many to take
from each group, and to weigh each choice by a product of binomial coefficients.
"""

import math
from collections import Counter, defaultdict
from itertools import accumulate

from xlcverify.engine.tally import Tally
from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.support.budget import Budget


def seconds(problem: Threshold) -> float:
    sizes = list(Counter(problem.gaps).values())
    choices = math.prod(size + 1 for size in sizes[:-1])
    digits = len(problem.gaps) / 30
    return min(choices, 1 << 100) * (3e-6 + len(sizes) * (3e-7 + 4e-9 * digits) + 1e-9 * digits**2)


def _binomials(size: int) -> list[int]:
    return list(accumulate(range(size), lambda ways, k: ways * (size - k) // (k + 1), initial=1))


def count(problem: Threshold, budget: Budget) -> Tally:
    groups = list(Counter(problem.gaps).items())
    rest = list(accumulate((gap * size for gap, size in reversed(groups)), initial=0))[::-1]
    binomials = [_binomials(size) for _, size in groups]
    tally = Tally(problem.width)
    taken_by_size: defaultdict[int, Counter[int]] = defaultdict(Counter)
    branches: list[tuple[tuple[int, ...], int, int]] = [((), problem.need, 1)]
    while branches:
        budget.check()
        taken, need, ways = branches.pop()
        place = len(taken)
        gap, size = groups[place]
        enough = -(-need // gap)
        if enough <= size:
            sets, members = ways * binomials[place][enough], sum(taken) + enough
            tally.sets[members] += sets
            for (group, _), number in zip(groups, (*taken, enough), strict=False):
                taken_by_size[members][group] += sets * number
        for number in range(max(0, -((rest[place + 1] - need) // gap)), min(size + 1, enough)):
            branches.append(
                ((*taken, number), need - number * gap, ways * binomials[place][number])
            )
    firsts = problem.first_features()
    for members, totals in taken_by_size.items():
        tally.holding[members].update({firsts[gap]: totals[gap] // size for gap, size in groups})
    tally.alike = problem.alike()
    return tally
