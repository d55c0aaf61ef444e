"""Drawing minimal sets uniformly and independently, by rejection.

A draw walks down the gaps. At each it takes or leaves the gap with the probability of that
branch's ceiling over the current one, and gives up with whatever probability is left. The
ratios telescope, so every minimal set is drawn with the same probability, one over the first
ceiling. Loose ceilings cost time, and never accuracy.

While the distinct amounts still needed are few, they are followed exactly. That is where ties
among equal weights and weights of very different sizes are settled; the tables take the rest.

After Dyer, "Approximate counting by dynamic programming", who samples knapsack solutions so.
"""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from xlcverify.engine.counting.ceilings import Ceilings, Floats, Ints
from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.support.budget import Budget

Bits = NDArray[np.bool_]
"""One set per column, and one row per gap."""

_EXACT_STATES = 1 << 14
_EXACT_STEPS = 1 << 21
_DONE, _DEAD = 0, 1


@dataclass
class _Level:
    """Each state's successor on taking and on leaving the gap. States 0 and 1 are done and dead."""

    taken: Ints
    left: Ints
    chance: Floats | None = None


class Sampler:
    """For a problem with at least one minimal set that is not empty."""

    def __init__(
        self, problem: Threshold, seed: int, budget: Budget, exact_states: int = _EXACT_STATES
    ) -> None:
        self._problem, self._budget, self._exact_states = problem, budget, exact_states
        self._random = np.random.default_rng(seed)
        self._levels: list[_Level] = []
        needs, log_ways = self._follow_exactly()
        depth = len(self._levels)
        self._ceilings = (
            Ceilings(problem.gaps[depth:], needs, log_ways[2:], budget) if needs else None
        )
        logs = np.array([0, -np.inf])
        if (ceilings := self._ceilings) is not None:
            logs = np.concatenate(
                [logs, ceilings.at(0, ceilings.starts) - ceilings.tilt * ceilings.starts]
            )
        for level in reversed(self._levels):
            taken = logs[level.taken]
            logs = np.logaddexp(taken, logs[level.left])
            level.chance = np.exp(taken - np.where(np.isfinite(logs), logs, 0))
        self._log_ceiling = float(logs[2])
        self.attempts = self.accepted = 0

    def _follow_exactly(self) -> tuple[list[int], Floats]:
        needs, log_ways, steps = [self._problem.need], np.array([-np.inf, -np.inf, 0]), 0
        for gap, rest in zip(self._problem.gaps, self._problem.rest[1:], strict=True):
            self._budget.check()
            if (
                not needs
                or len(needs) > self._exact_states
                or (steps := steps + len(needs)) > _EXACT_STEPS
            ):
                break
            states: dict[int, int] = {}
            taken = [
                states.setdefault(n - gap, len(states) + 2) if n > gap else _DONE for n in needs
            ]
            left = [states.setdefault(n, len(states) + 2) if n <= rest else _DEAD for n in needs]
            level = _Level(np.array([_DEAD, _DEAD, *taken]), np.array([_DONE, _DEAD, *left]))
            arriving = np.full(len(states) + 2, -np.inf)
            for successors in (level.taken, level.left):
                arriving[successors] = np.logaddexp(arriving[successors], log_ways)
            self._levels.append(level)
            needs, log_ways = list(states), arriving
        return needs, log_ways

    def log_count(self) -> float:
        """The logarithm of the estimated number of minimal sets."""
        return self._log_ceiling + math.log(self.accepted / self.attempts)

    def draw(self, attempts: int) -> Bits:
        bits = np.zeros((len(self._problem.gaps), attempts), bool)
        states = np.full(attempts, 2)
        for row, level in zip(bits, self._levels, strict=False):
            assert level.chance is not None
            np.less(self._random.random(attempts), level.chance.take(states), out=row)
            states = np.where(row, level.taken.take(states), level.left.take(states))
        done = states == _DONE
        if self._ceilings is not None:
            alive = np.flatnonzero(states > _DEAD)
            self._finish(
                self._ceilings, bits, done, alive, self._ceilings.starts[states[alive] - 2]
            )
        self.attempts += attempts
        self.accepted += int(done.sum())
        return bits[:, done]

    def _finish(self, ceilings: Ceilings, bits: Bits, done: Bits, alive: Ints, needs: Ints) -> None:
        """A draw that has ended keeps an infinite ceiling until it is swept out."""
        depth, current = len(self._levels), ceilings.at(0, needs)
        for level, gap in enumerate(ceilings.gaps):
            if level % 16 == 0:
                self._budget.check()
                going = np.isfinite(current)
                alive, needs, current = alive[going], needs[going], current[going]
            luck, after = self._random.random(len(alive)), needs - gap
            if_taken, if_left = ceilings.at(level + 1, after), ceilings.at(level + 1, needs)
            luck -= np.exp(if_taken - current + ceilings.tilt * gap)
            take = luck < 0
            luck -= np.exp(if_left - current)
            bits[depth + level, alive] = take
            ending = np.flatnonzero(luck >= 0)
            can_stop = ending[after[ending] <= ceilings.slack]
            stops = can_stop[
                luck[can_stop] < np.exp(ceilings.tilt * needs[can_stop] - current[can_stop])
            ]
            bits[depth + level, alive[stops]] = done[alive[stops]] = True
            if ceilings.slack:
                near = stops[(after[stops] > 0) | (needs[stops] <= ceilings.slack)]
                for column in alive[near]:
                    done[column] = self._is_minimal(bits[:, column])
            needs, current = np.where(take, after, needs), np.where(take, if_taken, if_left)
            current[ending] = np.inf

    def _is_minimal(self, column: Bits) -> bool:
        gaps = list(compress(self._problem.gaps, column.tolist()))
        return sum(gaps) - gaps[-1] < self._problem.need <= sum(gaps)
