"""The fewest allowed changes that give another class, in a model with trees.

No tree tells the values of a cell apart, so a feature has one *option* for each cell that it may move
to. Sets of features are tried in order of size, each as a box that holds their options. The point that
is found is then drawn back, one feature at a time, until none can be.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

from xlcverify.claims.constraints import Constraints, origin_of
from xlcverify.claims.statements import Action
from xlcverify.claims.steps import Steps, steps_for
from xlcverify.engine.threshold.actions import doors_of
from xlcverify.engine.trees.cells import Box
from xlcverify.engine.trees.forest import Forest, VersusTrees
from xlcverify.engine.trees.least_sum import Reached, Short
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Value
from xlcverify.model.numeric import ZERO, Binned
from xlcverify.model.rows import Row
from xlcverify.support.budget import Budget


class _Option(NamedTuple):
    """The least is preferred. Categories, and the numbers for a missing one, are all at the distance 0."""

    is_off_step: bool
    distance: Fraction
    cell: int
    value: Value


_Point = dict[int, _Option]


def _cells_of(point: _Point) -> Box:
    return {index: option.cell for index, option in point.items()}


class TreeChanges:
    """A point *clears* if some rival is ahead there by more than the rounding error."""

    def __init__(self, row: Row, forest: Forest, constraints: Constraints, budget: Budget) -> None:
        self._row, self._constraints, self._budget = row, constraints, budget
        self._rivals = forest.each_versus
        self._own, self._cells = self._rivals[0].own, self._rivals[0].ensemble.cells
        self._band = self._rivals[0].rounding_error
        self._options = {
            index: options for index in forest.tested if (options := self._options_of(index))
        }
        self._reach = {
            index: reduce(or_, (option.cell for option in options), self._own[index])
            for index, options in self._options.items()
        }

    def _steps(self, index: int) -> Steps | None:
        feature = self._row.model.features[index]
        if isinstance(feature, Categorical):
            return None
        return steps_for(feature, self._row.values[index], self._constraints.steps)

    def _numbers(self, index: int, steps: Steps, way: int) -> Iterable[_Option]:
        """Each bin's nearest multiple, or if it has none, any of its values."""
        feature = steps.feature
        assert isinstance(feature, Binned)
        origin = origin_of(feature, self._row.values[index])
        for piece, entries in doors_of(steps):
            numbers = [number for _, number, _ in entries] or [feature.point_in(piece.interval)]
            number = min(numbers, key=lambda own: abs(own - (origin or ZERO)))
            move = ZERO if origin is None else number - origin
            if way * move >= 0:
                yield _Option(not entries, abs(move), self._cells[index].of(number), number)

    def _options_of(self, index: int) -> list[_Option]:
        feature, value = self._row.model.features[index], self._row.values[index]
        if (way := self._constraints.way(feature, value)) is None:
            return []
        if isinstance(feature, Categorical):
            allowed = self._constraints.narrowed(feature, value)
            labels = (label for label in allowed.weights if label.strip())
            options = [_Option(False, ZERO, self._cells[index].of(own), own) for own in labels]
        else:
            steps = steps_for(feature, value, self._constraints.steps)
            options = list(self._numbers(index, steps, way))
        return sorted(option for option in options if option.cell != self._own[index])

    def _outcome(
        self, versus: VersusTrees, moved: Iterable[int], band: Fraction
    ) -> Reached | Short:
        self._budget.check()
        cells = dict(enumerate(self._own)) | {index: self._reach[index] for index in moved}
        box = {index: cells[index] for index in versus.ensemble.influence}
        return versus.outcome(box, self._budget, -band)

    def _escape(self, moved: Iterable[int], band: Fraction) -> Box | None:
        """A box in which only these features move, and all over which a rival is ahead by more than the band."""
        outcomes = (self._outcome(versus, moved, band) for versus in self._rivals)
        return next((found.box for found in outcomes if isinstance(found, Short)), None)

    def _leads(self, point: _Point) -> list[Fraction]:
        return [versus.lead_with(_cells_of(point)) for versus in self._rivals]

    def _least_lead_alone(self, index: int) -> Fraction:
        self._budget.check()
        return min(min(self._leads({index: option})) for option in self._options[index])

    def _fewest(self) -> _Point:
        """Some set is known to clear. Features that do most alone are tried first."""
        order = sorted(self._options, key=self._least_lead_alone)
        for size in range(1, len(order) + 1):
            for moved in combinations(order, size):
                if (box := self._escape(moved, self._band)) is not None:
                    return {
                        index: next(own for own in self._options[index] if own.cell & box[index])
                        for index in sorted(moved)
                    }
        raise AssertionError("all the features together clear")

    def _least_option(self, index: int, point: _Point) -> _Option:
        """The nearest that clears, and among equals the one with least to spare."""
        costs = {}
        for option in (point[index], *self._options[index]):
            self._budget.check()
            if (option.is_off_step, option.distance) > point[index][:2]:
                break
            if not self._rivals[0].is_possible(_cells_of(point | {index: option})):
                continue
            leads = self._leads(point | {index: option})
            pairs = zip(self._rivals, leads, strict=True)
            if any(versus.loses_at(lead, -self._band) for versus, lead in pairs):
                costs[option] = option.is_off_step, option.distance, -min(leads)
        return min(costs, key=costs.__getitem__)

    def action(self) -> Action:
        """Raises OutOfBudgetError."""
        if self._escape(self._options, self._band) is None:
            if not self._band or self._escape(self._options, -self._band) is None:
                return Action(self._constraints, "impossible")
            if self._escape(self._options, ZERO) is None:
                return Action(self._constraints, "impossible", comes_close=True)
            return Action(self._constraints, "borderline")
        point, earlier = self._fewest(), None
        while point != earlier:
            earlier = dict(point)
            for index in earlier:
                point[index] = self._least_option(index, point)
        features = self._row.model.features
        return Action(
            self._constraints,
            "change",
            {index: str(features[index].write(option.value)) for index, option in point.items()},
            {index: steps.size for index in point if (steps := self._steps(index))},
        )

    def cases_against_change(self, *, is_borderline: bool) -> dict[str, list[int]]:
        """By rival, the steps which prove that no allowed change flips, or that none clears."""
        band = self._band if is_borderline else ZERO
        outcomes = {v.rival: self._outcome(v, self._options, band) for v in self._rivals}
        return {rival: own.steps for rival, own in outcomes.items() if isinstance(own, Reached)}
