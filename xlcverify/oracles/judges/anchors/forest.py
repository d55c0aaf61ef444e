"""A point that meets a rule and gets another class, in trees.

Z3 is asked as it is for the empty set, with each feature held to the cells that the rule reaches.
"""

from collections.abc import Sequence
from functools import cached_property

from xlcverify.oracles.judges.forest import ForestJudge
from xlcverify.oracles.meaning.ranges import Admitted
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.meaning.trees import values_like
from xlcverify.oracles.meaning.values import Value
from xlcverify.oracles.solvers.smtlib import applied
from xlcverify.oracles.solvers.z3_runner import Session
from xlcverify.support.budget import Budget
from xlcverify.support.polling import polled


class RangedForest(ForestJudge):
    """Its domain is the points that meet the rule. The row must be one."""

    def __init__(self, row: Row, admitted: Sequence[Admitted], budget: Budget) -> None:
        super().__init__(row, budget, ())
        # For each tested feature with a condition: the places of its admitted cells, and a value in each.
        self._inside = {
            index: self._admitted_cells(admitted[index], cells)
            for index, cells in self.cells.values.items()
            if admitted[index].conditions
        }

    def _admitted_cells(self, admitted: Admitted, cells: Sequence[Value]) -> dict[int, Value]:
        feature = admitted.feature
        places = {values_like(feature, cell): place for place, cell in enumerate(cells)}
        cases = polled(admitted.cases(), self.budget)
        return {places[values_like(feature, value)]: value for value in cases}

    def _held(self, index: int) -> str:
        within = (self._encoding.within(index, place, place) for place in self._inside[index])
        alternatives = (applied("and", literals, "true") for literals in within)
        return f"(assert {applied('or', alternatives, 'false')})\n"

    @cached_property
    def _session(self) -> Session:
        return Session(self._setup + "".join(map(self._held, self._inside)), self.budget)

    def _moves(self, released: int) -> dict[int, Value]:
        """A cell's usual value may be outside a range that cuts the cell."""
        moves = super()._moves(released)
        for index in moves.keys() & self._inside.keys():
            moves[index] = self._inside[index][self.cells.values[index].index(moves[index])]
        return moves

    def escape(self) -> Cells | None:
        return self.point(self.everything) if self.flips(self.everything) else None
