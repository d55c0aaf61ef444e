"""What allowed changes can do against one rival, in a model with trees.

The points that differ from the row only by allowed values of some features make a box. A smaller set's
box lies inside a larger one's. So no k changes clear if, for each set of k features, the engine's case
splits show that nothing in its box does.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations

from xlcverify.claims.statements import Action
from xlcverify.oracles.checks.actions import ChangeChecks
from xlcverify.oracles.judges.guided_forest import GuidedForest
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.rows import Cells
from xlcverify.oracles.meaning.values import Value


class TreeActionChecks(ChangeChecks):
    def __init__(self, judge: GuidedForest, rival: str, claim: Action) -> None:
        super().__init__(judge.row.versus(rival), judge.budget, claim)
        self._judge, self._rival = judge, rival

    @cached_property
    def _options(self) -> dict[int, list[Value]]:
        """For each feature that can leave the row's cell, an allowed value in every cell that it can reach.

        A constraint cuts only the row's own bin, so one value speaks for each of the others.
        """
        cells, options = self._judge.cells, {}
        for index, values in cells.values.items():
            own = cells.place_of(index, self._row.values[index])
            allowed = filter(self._allowed(index).allows, values)
            if others := [value for value in allowed if cells.place_of(index, value) != own]:
                options[index] = others
        return options

    def _enough(self, most: int, margin: Fraction) -> Cells | None:
        own = {index: [value] for index, value in enumerate(self._row.values)}
        for moved in combinations(self._options, min(most, len(self._options))):
            self._budget.check()
            within = own | {index: own[index] + self._options[index] for index in moved}
            if (moves := self._judge.escape_from(within, self._rival, -margin)) is None:
                continue
            values = [moves.get(index, value) for index, value in enumerate(self._row.values)]
            is_allowed = all(i in moved and self._allowed(i).allows(values[i]) for i in moves)
            is_allowed = is_allowed and self._row.is_possible(values)
            if not is_allowed or not self._clears(self._row.model.scores[0].at(values), margin):
                raise RuntimeError("the engine's point does not clear when the model scores it")
            return self._point({i: self._features[i].write(value) for i, value in moves.items()})
        return None

    def smaller_numbers(self, index: int) -> Iterator[Value]:
        feature, changed = self._features[index], self._changed_values
        assert isinstance(feature, Numeric)
        by_bin = {feature.place_of(n): n for n in self._nearer_numbers(index, feature)}
        for number in by_bin.values():
            self._budget.check()
            values = [*changed[:index], number, *changed[index + 1 :]]
            if self.clears_at(values) and self._row.is_possible(values):
                yield number
