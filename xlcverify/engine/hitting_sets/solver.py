"""Finding explanations as hitting sets of their duals, with a SAT solver that the oracles do not use.

Variable i + 1 says that the i-th feature of the test's order is fixed.

Source: Algorithm 1 of Yu, Ignatiev and Stuckey, "On Formal Feature Attribution and Its Approximation".
"""

from collections.abc import Iterable
from typing import Any

from xlcverify.claims.statements import Kind
from xlcverify.engine.hitting_sets.sufficiency import Sufficiency
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import Budget

_SLICE_PROPAGATIONS = 20_000


class Marco:
    """A step that runs out of budget leaves it ready for another."""

    def __init__(self, test: Sufficiency) -> None:
        from pysat.solvers import Minisat22

        self._test, self._order = test, test.order
        self._solver: Any = Minisat22()
        self._blocked_all = False

    def _block(self, kind: Kind, mask: int) -> None:
        sign = -1 if kind == "axp" else 1
        clause = [sign * at for at, index in enumerate(self._order, 1) if mask >> index & 1]
        self._blocked_all |= not clause
        if clause:
            self._solver.add_clause(clause)

    def _candidate(self, budget: Budget, assumptions: Iterable[int] = ()) -> int | None:
        """Fixed features that no known explanation accounts for, with as many fixed as comes easily."""
        self._solver.set_phases(range(1, len(self._order) + 1))
        while not self._blocked_all:
            budget.check()
            self._solver.prop_budget(_SLICE_PROPAGATIONS)
            if answer := self._solver.solve_limited(list(assumptions), expect_interrupt=True):
                model = self._solver.get_model()[: len(self._order)]
                return mask_of(self._order) ^ mask_of(self._order[-v - 1] for v in model if v < 0)
            if answer is not None:
                break
        return None

    def _explanation_at(self, fixed: int, budget: Budget) -> tuple[Kind, int]:
        kind: Kind = "axp" if self._test.suffices(fixed, budget) else "cxp"
        mask = self._test.shrunk(
            kind, fixed if kind == "axp" else ~fixed & mask_of(self._order), budget
        )
        self._block(kind, mask)
        return kind, mask

    def step(self, budget: Budget) -> tuple[Kind, int] | None:
        """A new explanation, or None if there are no more. Aiming at CXps makes the AXps come varied."""
        fixed = self._candidate(budget)
        return None if fixed is None else self._explanation_at(fixed, budget)

    def smaller(self, kind: Kind, size: int, budget: Budget) -> int | None:
        """A smallest explanation of under ``size`` features: a smallest hitting set that turns out to hold."""
        from pysat.card import ITotalizer

        sign, width = 1 if kind == "axp" else -1, len(self._order)
        with ITotalizer([sign * v for v in range(1, width + 1)], size, top_id=width) as counter:
            self._solver.append_formula(counter.cnf.clauses)
            at_most = [-literal for literal in counter.rhs]
        for most in range(size):
            while (fixed := self._candidate(budget, [at_most[most]])) is not None:
                found, mask = self._explanation_at(fixed, budget)
                if found == kind:
                    return mask
        return None

    def smallest_addition(self, fixed: int, budget: Budget) -> int:
        """The fewest other features that meet every CXp which the set misses."""
        from pysat.card import ITotalizer

        others = mask_of(self._order) & ~fixed
        if not others:
            return 0
        variables = dict(enumerate(self._order, 1))
        given = [at for at, index in variables.items() if fixed >> index & 1]
        free = [at for at, index in variables.items() if others >> index & 1]
        with ITotalizer(free, len(free), top_id=len(variables)) as counter:
            self._solver.append_formula(counter.cnf.clauses)
            at_most = [-literal for literal in counter.rhs]
        for bound in at_most:
            while (candidate := self._candidate(budget, [*given, bound])) is not None:
                if self._test.suffices(candidate, budget):
                    return candidate & others
                self._block("cxp", self._test.shrunk("cxp", others & ~candidate, budget))
        return others
