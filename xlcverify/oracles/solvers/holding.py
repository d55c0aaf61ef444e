"""Closed formulas that are held back, so that Z3 decides many rows' in one query.

While they are held, each is *assumed* false, as it is for a true claim. So whatever is worked out
meanwhile is only a draft. ``Drafts`` gives it up once Z3 has found every one of them false,
and otherwise throws it away. Nothing that outlives a row is learnt from a closed formula.
"""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from xlcverify.oracles.solvers.closed_queries import Formula
from xlcverify.oracles.solvers.z3_runner import is_any_true
from xlcverify.support.budget import Budget, OutOfBudgetError

_T = TypeVar("_T")
_MOST_HELD = 256


class _Held(threading.local):
    formulas: list[Formula] | None = None


_held = _Held()


def is_true(formula: Formula, budget: Budget, *, may_wait: bool) -> bool:
    """Only a short formula ``may_wait``, since the time for it is then not its own row's."""
    if may_wait and _held.formulas is not None and len(_held.formulas) < _MOST_HELD:
        budget.check()
        _held.formulas.append(formula)
        return False
    return is_any_true([formula], budget)


class Drafts(Generic[_T]):
    def __init__(self) -> None:
        self._formulas: list[Formula] = []
        self._drafts: list[_T] | None = []

    def add(self, work: Callable[[], _T]) -> None:
        if self._drafts is None:
            return
        _held.formulas = self._formulas
        try:
            self._drafts.append(work())
        except RuntimeError:  # The oracles disagree, perhaps because of what was assumed.
            self._drafts = None
        finally:
            _held.formulas = None

    def settled(self, budget: Budget) -> list[_T] | None:
        """None if any rests on a formula that Z3 does not find false in time."""
        try:
            return None if self._formulas and is_any_true(self._formulas, budget) else self._drafts
        except OutOfBudgetError:
            return None
