"""The test of sufficiency for a model with blocks, of two classes or more."""

from collections.abc import Sequence
from fractions import Fraction

from xlcverify.claims.statements import Kind
from xlcverify.engine.blocks.descent import Goal
from xlcverify.engine.blocks.versus import BlockRow, fewest
from xlcverify.engine.hitting_sets.solver import Marco
from xlcverify.engine.hitting_sets.sufficiency import Sufficiency
from xlcverify.model.rows import Row
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import Budget


class Blocks(Sufficiency):
    def __init__(self, versus_rows: Sequence[Row]) -> None:
        self.rows = sorted(map(BlockRow, versus_rows), key=lambda row: row.lead)
        gaps = [sum(own) for own in zip(*(row.gaps for row in self.rows), strict=True)]
        self._alone = sorted(filter(gaps.__getitem__, range(len(gaps))), key=lambda i: -gaps[i])
        self._joined = members(self.rows[0].joined)
        self.order = [*self._joined, *self._alone]
        self.cost = 4 * len(self.rows)
        self._everything = mask_of(self.order)

    def suffices(self, fixed: int, budget: Budget) -> bool:
        budget.check()
        released = self._everything & ~fixed
        return not any(row.can_reach(released, row.flip, budget) for row in self.rows)

    def smaller(self, kind: Kind, size: int, budget: Budget) -> int | None:
        if len(self.rows) > 1:  # The rivals rank the features differently.
            return Marco(self).smaller(kind, size, budget) if size else None
        holds = self.suffices if kind == "axp" else self.flips
        return fewest(self._joined, self._alone, lambda mask: holds(mask, budget), size)

    def smallest_addition(self, fixed: int, budget: Budget) -> int:
        return Marco(self).smallest_addition(fixed, budget)

    def is_close_call(self, band: Fraction) -> bool:
        return self.rows[0].lead <= band

    def is_tight(self, kind: Kind, mask: int, band: Fraction, budget: Budget) -> bool:
        if kind == "axp":
            released, near = self._everything & ~mask, Goal(band, strict=False)
            return any(row.can_reach(released, near, budget) for row in self.rows)
        return not any(row.can_reach(mask, Goal(-band, strict=True), budget) for row in self.rows)
