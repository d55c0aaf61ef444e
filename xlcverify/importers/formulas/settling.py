"""Asking the fitted steps which formula they use, where analysis leaves that open.

A doubtful stretch is a few floats wide, and the steps are asked about every one. If it has too many,
as it has near 0, they are asked at even distances, and then by bisection wherever the answer changes.
A value that none of the formulas gives is kept as the constant that it is.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from xlcverify.importers.formulas.graph import Node, number
from xlcverify.importers.formulas.refusals import NoFormulaError
from xlcverify.importers.formulas.rounding import Rounding
from xlcverify.importers.formulas.stretches import Stretch

_ALL_FLOATS = 256
_EVEN_POINTS = 128
_POINTS_IN_A_GAP = 16
_MOST_CHANGES = 256


class Run(NamedTuple):
    """Floats on which an output is one formula."""

    lower: float
    upper: float
    formula: Node


class Question:
    """About one output on one stretch. Of ``formulas`` that all fit a value, the first is taken.

    ``error`` is how far a value can be from a formula that was taken to fit it.
    """

    def __init__(
        self,
        stretch: Stretch,
        formulas: Sequence[Node],
        rounding: Rounding,
        codes: Collection[float],
    ) -> None:
        self._stretch, self._formulas, self._codes = stretch, formulas, codes
        self._rounding, self._floats = rounding, rounding.inputs
        self._answers: dict[float, Node] = {}
        self.error = 0.0
        self.pending = self._first_points()

    def _between(self, lower: float, upper: float, most: int) -> set[float]:
        """Floats strictly between two, evenly spaced by their count."""
        first, last = self._floats.rank(lower), self._floats.rank(upper)
        step = max(1, (last - first) // most)
        return {self._floats.at(rank) for rank in range(first + step, last, step)}

    def _first_points(self) -> list[float]:
        lower, upper = self._stretch.lower, self._stretch.upper
        points = {lower, upper}
        if self._floats.rank(upper) - self._floats.rank(lower) <= _ALL_FLOATS:
            points |= self._between(lower, upper, _ALL_FLOATS)
        elif self._stretch.is_doubtful or len(self._stretch.options) > 1:
            step = (upper - lower) / _EVEN_POINTS
            points |= {self._floats.toward(lower + k * step, 1) for k in range(_EVEN_POINTS)}
        # A code says nothing of the formula, so its neighbours are asked.
        for code in points & set(self._codes):
            points |= {self._floats.beside(code, way) for way in (-1, 1)}
        return sorted(x for x in points if lower <= x <= upper and x not in self._codes)

    def _fitting(self, x: float, value: float) -> Node:
        for formula in self._formulas:
            low, high, _ = self._rounding.spread(formula, x, x)
            if low <= value <= high:
                self.error = max(self.error, high - low)
                return formula
        return number(value)

    def _changes(self) -> list[tuple[float, float]]:
        neighbours = pairwise(sorted(self._answers))
        return [(a, b) for a, b in neighbours if self._answers[a] is not self._answers[b]]

    def learn(self, values: Mapping[float, float]) -> None:
        for x in self.pending:
            self._answers[x] = self._fitting(x, values[x])
        changes = self._changes()
        if len(changes) > _MOST_CHANGES:
            raise NoFormulaError(f"near {self._stretch.lower:.6g}, rounding decides its value")
        points = (x for change in changes for x in self._between(*change, _POINTS_IN_A_GAP))
        self.pending = sorted(x for x in points if x not in self._codes)

    def runs(self) -> list[Run]:
        if not self._answers:  # The stretch is one special code, whose own weight wins.
            return [Run(self._stretch.lower, self._stretch.upper, number(0))]
        runs, start = [], self._stretch.lower
        for last, following in self._changes():
            runs.append(Run(start, self._floats.beside(following, -1), self._answers[last]))
            start = following
        return [*runs, Run(start, self._stretch.upper, self._answers[max(self._answers)])]
