"""Measuring a set's precision: cheap methods first, and dearer ones until the question is settled."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from xlcverify.engine.precision import exact
from xlcverify.engine.precision.laws import Problem
from xlcverify.engine.precision.rounded import Bounds, Programme
from xlcverify.support.bit_sets import select
from xlcverify.support.budget import Budget, OutOfBudgetError

# Each grid's cells, and the work up to which an exact answer is tried after it.
_STAGES = (
    (1 << 11, 1 << 10),
    (1 << 14, 1 << 13),
    (1 << 17, 1 << 17),
    (1 << 20, 1 << 22),
    (1 << 21, 0),
    (1 << 22, 0),
    (1 << 23, 0),
    (1 << 24, 0),
)
_CHEAP_EXACT = 1 << 17
_REPORTED_WIDTH = Fraction(1, 2000)
_REPORTING_WORK = 1 << 29
_ZERO, _ONE = Fraction(0), Fraction(1)


class Meter:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem = problem
        self.budget = budget
        self.programme = Programme(problem, budget)
        self._passed: dict[int, Bounds] = {}
        self._decided: dict[tuple[int, Fraction], bool | None] = {}

    def _is_certain(self, fixed: int) -> bool:
        """Is the precision exactly 1? That needs no counting, only the least possible sum."""
        problem = self.problem
        if threshold := problem.threshold_with(fixed):
            return threshold < 0
        free = select(problem.laws, problem.varying & ~fixed)
        return problem.wins_ties or not all(law.can_be_zero for law in free)

    def _narrowing(self, fixed: int, delta: Fraction | None = None) -> Iterator[Bounds]:
        """Ever narrower bounds: to compare with ``delta``, or without one, to report."""
        reporting = delta is None
        problem = self.problem
        free, threshold = problem.varying & ~fixed, problem.threshold_with(fixed)
        laws = list(select(problem.laws, free))
        if self._is_certain(fixed):
            yield _ONE, _ONE
            return
        if not laws or threshold > sum(law.span for law in laws):
            yield _ZERO, _ZERO
            return
        lower, upper = self._passed.get(fixed, (_ZERO, _ONE))
        work = exact.work(laws) if reporting else None
        if work is None or work > _CHEAP_EXACT:
            parts = sum(len(law.atoms) + 4 * len(law.segments) for law in laws)
            enough = 0
            for cells, exact_work in _STAGES:
                if not exact_work and cells < min(enough, _STAGES[-1][0]):
                    continue
                if (
                    reporting
                    and min(parts, cells // 4) * cells > _REPORTING_WORK
                    and cells > 1 << 14
                ):
                    return
                low, high = self.programme.bounds(free, threshold, cells)
                lower, upper = max(lower, low), min(upper, high)
                yield lower, upper
                if delta is not None and (distance := abs(lower + upper - 2 * delta)):
                    # The truth tends to be central, which tells what grid is likely to decide.
                    enough = int(cells * (upper - lower) / distance)
                if (work := work or exact.work(laws)) <= exact_work:
                    break
            else:
                return
        value = exact.precision(laws, threshold, self.budget, wins_ties=problem.wins_ties)
        yield value, value

    def reaches(self, fixed: int, delta: Fraction) -> bool | None:
        """Is the precision at least delta? None if no method that fits can tell."""
        if self._is_certain(fixed):
            self._passed[fixed] = _ONE, _ONE
            return True
        self.budget.check()
        if delta == 1:
            return False
        if (fixed, delta) not in self._decided:
            self._decided[fixed, delta] = self._decide(fixed, delta)
        return self._decided[fixed, delta]

    def _decide(self, fixed: int, delta: Fraction) -> bool | None:
        for lower, upper in self._narrowing(fixed, delta):
            if lower >= delta:
                self._passed[fixed] = lower, upper
                return True
            if upper < delta:
                return False
        return None

    def measure(self, fixed: int) -> Bounds:
        """Exact where that is cheap, and otherwise narrow enough to print. The budget may cut it short."""
        lower, upper = self._passed.get(fixed, (_ZERO, _ONE))
        if lower < upper:
            with suppress(OutOfBudgetError):
                for lower, upper in self._narrowing(fixed):
                    if upper - lower <= _REPORTED_WIDTH:
                        break
        return lower, upper
