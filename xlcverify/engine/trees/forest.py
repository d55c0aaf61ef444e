"""Trees: a set suffices when, against each rival, no box that agrees with it falls short."""

import math
from collections import deque
from collections.abc import Sequence
from fractions import Fraction
from weakref import WeakKeyDictionary

from xlcverify.claims.statements import Kind
from xlcverify.engine.hitting_sets.solver import Marco
from xlcverify.engine.hitting_sets.sufficiency import Sufficiency
from xlcverify.engine.trees.least_sum import Ensemble
from xlcverify.model.classifier import Model
from xlcverify.model.rows import Row
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.budget import Budget

_REMEMBERED = 1024
_ensembles: WeakKeyDictionary[Model, dict[bool, Ensemble]] = WeakKeyDictionary()


class _Versus:
    def __init__(self, row: Row) -> None:
        model, score = row.model, row.model.scores[0].at(row.values)
        positive, known = model.is_positive(score), _ensembles.setdefault(model, {})
        if positive not in known:
            known[positive] = Ensemble(model.scores[0], 1 if positive else -1)
        self.lead, self.ensemble = abs(score), known[positive]
        self._goal = int(model.is_positive(0) != positive) - self.ensemble.bias
        self._own = [cells.of(v) for cells, v in zip(self.ensemble.cells, row.values, strict=True)]
        self._alive = [self.ensemble.reachable(index, cell) for index, cell in enumerate(self._own)]

    def escape(self, fixed: int, budget: Budget, margin: Fraction | int = 0) -> int | None:
        """Some free features that can flip the prediction, or bring it within the margin of that."""
        goal = self._goal + math.floor(margin * self.ensemble.scale) + (margin > 0)
        box = self.ensemble.below(goal, list(select(self._alive, fixed)), budget)
        return None if box is None else mask_of(i for i in box if not box[i] & self._own[i])


class Forest(Sufficiency):
    def __init__(self, versus_rows: Sequence[Row]) -> None:
        self._each_versus = sorted(map(_Versus, versus_rows), key=lambda versus: versus.lead)
        ensembles = [versus.ensemble for versus in self._each_versus]
        influence = {
            index: sum(Fraction(e.influence[index], e.scale) for e in ensembles)
            for index in range(len(versus_rows[0].values))
        }
        self.order = sorted(filter(influence.get, influence), key=lambda i: -influence[i])
        self.cost = (
            20 + sum(len(t.nodes) for row in versus_rows for t in row.model.scores[0].trees) // 8
        )
        self._enough: deque[int] = deque(maxlen=_REMEMBERED)
        self._escapes: deque[int] = deque(maxlen=_REMEMBERED)

    def suffices(self, fixed: int, budget: Budget) -> bool:
        if not all(map(fixed.__and__, self._escapes)):
            return False
        if not all(map((~fixed).__and__, self._enough)):
            return True
        budget.check()
        for versus in self._each_versus:
            if (released := versus.escape(fixed, budget)) is not None:
                self._escapes.appendleft(released)
                return False
        self._enough.appendleft(fixed)
        return True

    def smaller(self, kind: Kind, size: int, budget: Budget) -> int | None:
        return Marco(self).smaller(kind, size, budget) if size else None

    def is_close_call(self, band: Fraction) -> bool:
        return self._each_versus[0].lead <= band

    def is_tight(self, kind: Kind, mask: int, band: Fraction, budget: Budget) -> bool:
        if kind == "axp":
            return any(c.escape(mask, budget, band) is not None for c in self._each_versus)
        fixed = mask_of(self.order) & ~mask
        return all(c.escape(fixed, budget, -band) is None for c in self._each_versus)
