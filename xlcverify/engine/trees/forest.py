"""Trees: a set suffices when, against each rival, no box that agrees with it falls short."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from operator import or_
from weakref import WeakKeyDictionary

from xlcverify.claims.statements import Kind
from xlcverify.claims.tree_splits import Cases, Escape
from xlcverify.engine.hitting_sets.solver import Marco
from xlcverify.engine.hitting_sets.sufficiency import Sufficiency
from xlcverify.engine.trees.cells import Box
from xlcverify.engine.trees.least_sum import Ensemble, Reached, Short
from xlcverify.model.classifier import Model, Value
from xlcverify.model.rows import Row
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import Budget
from xlcverify.support.memos import memo_of

_REMEMBERED = 1024
_MOST_KEPT_STEPS = 2_000_000
_ensembles: WeakKeyDictionary[Model, dict[bool, Ensemble]] = WeakKeyDictionary()


def _ensemble_of(model: Model, *, positive: bool) -> Ensemble:
    known = memo_of(_ensembles, model)
    if positive not in known:
        known[positive] = Ensemble(model, 1 if positive else -1)
    return known[positive]


class VersusTrees:
    """A row in a binary model of trees. ``own`` has each feature's cell.

    It keeps its proofs, since the oracles and a bundle will ask for those of the AXps.
    """

    def __init__(self, row: Row) -> None:
        model, plain = row.model, _ensemble_of(row.model, positive=True)
        self.own = [cells.of(value) for cells, value in zip(plain.cells, row.values, strict=True)]
        score = Fraction(plain.bias + plain.least_in(dict(enumerate(self.own))), plain.scale)
        positive = model.is_positive(score)
        self.label, self.rival = model.classes[positive], model.classes[not positive]
        self.lead, self.ensemble = abs(score), _ensemble_of(model, positive=positive)
        self.rounding_error = model.rounding_error or Fraction(0)
        self._wins_ties = model.is_positive(0) == positive
        self._proofs: dict[frozenset[tuple[int, int]], Reached] = {}
        self._kept_steps = 0
        self._own_box = {index: self.own[index] for index in self.ensemble.influence}

    def box_of(self, fixed: int) -> Box:
        """Features that no tree tests are left out."""
        return {
            index: self.own[index] for index in members(fixed) if index in self.ensemble.influence
        }

    def _goal(self, margin: Fraction | int) -> int:
        """The least sum that wins. With a margin that is not 0, a lead of just that much counts as within it."""
        if not margin:
            return int(not self._wins_ties) - self.ensemble.bias
        if margin > 0:
            return math.floor(margin * self.ensemble.scale) + 1 - self.ensemble.bias
        return math.ceil(margin * self.ensemble.scale) - self.ensemble.bias

    def lead_with(self, moved: Mapping[int, int]) -> Fraction:
        """At the row, with these features in other cells."""
        ensemble, point = self.ensemble, {**self._own_box, **moved}
        return Fraction(ensemble.bias + ensemble.least_in(point), ensemble.scale)

    def is_possible(self, moved: Mapping[int, int]) -> bool:
        """Whether the row, with these features in other cells, meets no exclusion."""
        return not self.ensemble.exclusions.cover({**self._own_box, **moved})

    def loses_at(self, lead: Fraction, margin: Fraction | int) -> bool:
        return lead * self.ensemble.scale - self.ensemble.bias < self._goal(margin)

    def outcome(self, box: Box, budget: Budget, margin: Fraction | int = 0) -> Reached | Short:
        goal, key = self._goal(margin), frozenset(box.items())
        if (proof := self._proofs.get(key)) is not None and proof.least >= goal:
            return proof
        found = self.ensemble.search(goal, box, budget)
        if isinstance(found, Reached):
            if self._kept_steps > _MOST_KEPT_STEPS:
                self._proofs, self._kept_steps = {}, 0
            self._proofs[key] = found
            self._kept_steps += len(found.steps) + len(box)
        return found

    def escape(self, fixed: int, budget: Budget, margin: Fraction | int = 0) -> int | None:
        """Some free features that can flip the prediction, or bring it within the margin of that."""
        if isinstance(found := self.outcome(self.box_of(fixed), budget, margin), Reached):
            return None
        return mask_of(index for index, cells in found.box.items() if not cells & self.own[index])

    def settle(
        self, within: Mapping[int, Sequence[Value]], margin: Fraction | int, budget: Budget
    ) -> Cases | Escape:
        cells = self.ensemble.cells
        tested = (index for index in within if index in self.ensemble.influence)
        box = {index: reduce(or_, map(cells[index].of, within[index])) for index in tested}
        found = self.outcome(box, budget, margin)
        return Cases(found.steps) if isinstance(found, Reached) else Escape(found.cuts)


class Forest(Sufficiency):
    """It is also the ``TreeProver`` of its row."""

    def __init__(self, versus_rows: Sequence[Row]) -> None:
        self._each_versus = sorted(map(VersusTrees, versus_rows), key=lambda versus: versus.lead)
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

    @property
    def each_versus(self) -> Sequence[VersusTrees]:
        """The nearest rival is first."""
        return self._each_versus

    @property
    def tested(self) -> list[int]:
        return sorted({index for own in self._each_versus for index in own.ensemble.influence})

    @property
    def label(self) -> str:
        return self._each_versus[0].label

    @property
    def rivals(self) -> list[str]:
        return [versus.rival for versus in self._each_versus]

    def settle(
        self,
        rival: str,
        within: Mapping[int, Sequence[Value]],
        margin: Fraction | int,
        budget: Budget,
    ) -> Cases | Escape:
        return self._each_versus[self.rivals.index(rival)].settle(within, margin, budget)

    def cases_for(self, fixed: int, budget: Budget) -> dict[str, list[int]] | None:
        """By rival, the steps that prove a set sufficient. None if it is not."""
        cases = {}
        for versus in self._each_versus:
            if not isinstance(found := versus.outcome(versus.box_of(fixed), budget), Reached):
                return None
            cases[versus.rival] = found.steps
        return cases

    def smaller(self, kind: Kind, size: int, budget: Budget) -> int | None:
        return Marco(self).smaller(kind, size, budget) if size else None

    def smallest_addition(self, fixed: int, budget: Budget) -> int:
        return Marco(self).smallest_addition(fixed, budget)

    def is_close_call(self, band: Fraction) -> bool:
        return self._each_versus[0].lead <= band

    def is_tight(self, kind: Kind, mask: int, band: Fraction, budget: Budget) -> bool:
        if kind == "axp":
            return any(c.escape(mask, budget, band) is not None for c in self._each_versus)
        fixed = mask_of(self.order) & ~mask
        return all(c.escape(fixed, budget, -band) is None for c in self._each_versus)
