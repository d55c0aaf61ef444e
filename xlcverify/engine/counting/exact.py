"""Choosing among the exact methods by their predicted time, from sizes alone."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from xlcverify.engine.counting import grid, groups, halves
from xlcverify.engine.counting.forecast import Forecast, forecast
from xlcverify.engine.tally import Tally
from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.support.budget import Budget


@dataclass(frozen=True)
class Core:
    """A problem less its leading gaps that need no search.

    Each of ``necessary`` is in every set that follows it. Each of ``enough`` completes, on its
    own, the necessary ones before it; it is paired with how many those are.
    """

    problem: Threshold
    necessary: list[int]
    enough: list[tuple[int, int]]

    def restored(self, inner: Tally) -> Tally:
        """The whole problem's tally from the core's."""
        extra = len(self.necessary)
        tally = Tally(
            inner.width,
            Counter({size + extra: n for size, n in inner.sets.items()}),
            alike=inner.alike,
        )
        for size, sets in inner.sets.items():
            tally.holding[size + extra].update(inner.holding[size])
            tally.holding[size + extra].update(dict.fromkeys(self.necessary, sets))
        for before, sets in Counter(before for _, before in self.enough).items():
            tally.sets[before + 1] += sets
            tally.holding[before + 1].update(dict.fromkeys(self.necessary[:before], sets))
        for feature, before in self.enough:
            tally.holding[before + 1][feature] += 1
        return tally


def core_of(problem: Threshold) -> Core:
    necessary: list[int] = []
    enough: list[tuple[int, int]] = []
    need, start = problem.need, 0
    for gap, feature, rest in zip(problem.gaps, problem.features, problem.rest[1:], strict=True):
        if need <= 0 or gap + rest < need or gap < need <= rest:
            break
        if rest < need:
            necessary.append(feature)
            need -= gap
        else:
            enough.append((feature, len(necessary)))
        start += 1
    if need <= 0 or problem.rest[start] < need:
        start = len(problem.gaps)
    return Core(
        Threshold(problem.gaps[start:], problem.features[start:], need, problem.width),
        necessary,
        enough,
    )


def _trivial(problem: Threshold, budget: Budget) -> Tally:
    return Tally(problem.width, Counter([0] if problem.need <= 0 else []))


class Plan:
    """What it would take to list, and to count, a problem's minimal sets."""

    def __init__(self, problem: Threshold) -> None:
        self.core = core_of(problem)

    @cached_property
    def _outlook(self) -> Forecast:
        return forecast(self.core.problem)

    @property
    def listing_seconds(self) -> float:
        problem = self.core.problem
        heads = self._outlook.open[max(len(problem.gaps) // 2, len(problem.gaps) - 16)]
        steps = sum(self._outlook.open[: max(0, len(problem.gaps) - 16)])
        return self._outlook.sets * (2e-8 + 1.2e-9 * problem.width) + heads * 5e-6 + steps * 6e-7

    @cached_property
    def _best(self) -> tuple[float, Callable[[Budget], Tally]]:
        problem = self.core.problem
        if not problem.gaps:
            return 0, partial(_trivial, problem)
        seconds, inner, tail = halves.plan(problem, self._outlook)
        methods: list[tuple[float, Callable[[Budget], Tally]]] = [
            (groups.seconds(problem), partial(groups.count, problem)),
            (grid.seconds(problem), partial(grid.count, problem)),
            (seconds, partial(halves.count, problem, inner, tail)),
        ]
        return min(methods, key=lambda method: method[0])

    @property
    def counting_seconds(self) -> float:
        """Infinite if no method would fit in memory."""
        return self._best[0] if self._best[0] < 1e9 else math.inf

    def count(self, budget: Budget) -> Tally:
        return self.core.restored(self._best[1](budget))
