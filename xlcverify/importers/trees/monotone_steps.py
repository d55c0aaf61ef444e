"""Splits on a function of a column, as splits on the column itself.

That needs each split to change sides once at most. Analysis cuts the column's floats into stretches
that lie between two thresholds, and a few doubtful floats at each threshold. The fitted steps are
asked about every stretch and those floats, and bisection finds whatever lies between them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from xlcverify.importers.formulas.floats import FLOAT32, Floats
from xlcverify.importers.formulas.graph import NAN, matched
from xlcverify.importers.formulas.refusals import NoFormulaError, steps_fail
from xlcverify.importers.formulas.shapes import FAR, has_value, require_value, within
from xlcverify.importers.formulas.stretches import Cutter, Stretch
from xlcverify.importers.terms import Term
from xlcverify.importers.trees.nodes import Test
from xlcverify.importers.trees.routes import Steps
from xlcverify.support.errors import InputError

_DOUBTFUL_POINTS = 32


@dataclass(frozen=True)
class Monotone:
    """Each split changes sides at most once between the limits, and then between ``first`` and ``last``.

    ``margin`` is how far float32 arithmetic can move a threshold.
    """

    least: float
    greatest: float
    first: float
    last: float
    margin: float


def _points(stretch: Stretch, floats: Floats, *, is_whole: bool) -> list[float]:
    """One tells of a whole stretch that is not doubtful, so it is the one that is least far out."""
    if not stretch.is_doubtful:
        return [min(max(0.0, stretch.lower), stretch.upper)]
    first, last = floats.rank(stretch.lower), floats.rank(stretch.upper)
    if is_whole:  # No row has the floats in between, so their order does not matter.
        return [float(x) for x in {math.ceil(stretch.lower)} if x <= stretch.upper]
    step = max(1, (last - first) // _DOUBTFUL_POINTS)
    return [floats.at(rank) for rank in range(first, last + 1, step)]


class _Walk:
    """Follows one of the trees' inputs outward from the data, while no split changes sides twice."""

    def __init__(self, place: int, term: Term, steps: Steps, tests: Sequence[Test]) -> None:
        output = term.outputs[place]
        self._place, self._index, self._steps, self._tests = place, output.source, steps, tests
        self._is_whole = term.data.dtype.kind in "iu"
        self._rounding = term.rounding()
        self.lower, self.upper = map(float, term.bounds())
        knots = [test.threshold for test in tests if math.isfinite(test.threshold)]
        graph = matched(output.graph, knots, if_nan=NAN)
        self._stretches = within(
            Cutter(self._rounding, self.lower, self.upper).everywhere(graph), -FAR, FAR
        )
        self._inputs: dict[float, float] = {}

    def _ask(self, stretches: Sequence[Stretch]) -> dict[float, float]:
        floats = self._rounding.inputs
        points = [x for s in stretches for x in _points(s, floats, is_whole=self._is_whole)]
        if not points:
            return {}
        inputs = self._steps.numbers(self._index, points)[:, self._place]
        return dict(zip(points, inputs.tolist(), strict=True))

    def _turn(self, inputs: dict[float, float]) -> float | None:
        """A value at which some split changes sides for the second time."""
        points = sorted(inputs)
        seen = np.array([inputs[x] for x in points])
        for test in self._tests:
            is_left = np.where(np.isnan(seen), test.missing_left, seen < test.threshold)
            changes = np.flatnonzero(np.diff(is_left))
            if len(changes) > 1:
                return float(points[changes[1] + 1])
        return None

    def _outward(self, stretches: Sequence[Stretch]) -> Iterator[Stretch]:
        for stretch in stretches:
            if not all(has_value(stretch._replace(options=(o,))) for o in stretch.options):
                return
            try:
                inputs = self._inputs | self._ask([stretch])
            except (ValueError, TypeError):
                return
            if self._turn(inputs) is not None:
                return
            self._inputs = inputs
            yield stretch

    def monotone(self) -> Monotone:
        inside = within(self._stretches, self.lower, self.upper)
        for stretch in inside:
            # Trees take NaN for a missing value. An input that they never test needs no formula.
            if self._tests and stretch.options != (NAN,):
                require_value(stretch)
        self._inputs = self._ask(inside)
        if (turn := self._turn(self._inputs)) is not None:
            raise NoFormulaError(
                f"it is not monotone near {turn:.9g}, so a split on it is no split on the column",
                "give the trees the column itself, or a function that only rises or only falls",
            )
        floats = self._rounding.inputs
        below = within(self._stretches, -FAR, floats.beside(self.lower, -1))
        above = within(self._stretches, floats.beside(self.upper, 1), FAR)
        least = min((s.lower for s in self._outward(below[::-1])), default=self.lower)
        greatest = max((s.upper for s in self._outward(above)), default=self.upper)
        doubt = max((s.upper - s.lower for s in inside if s.is_doubtful), default=0.0)
        reach = max(-self.lower, self.upper)
        return Monotone(
            least if least > -FAR else -math.inf,
            greatest if greatest < FAR else math.inf,
            min(self.lower, *self._inputs),
            max(self.upper, *self._inputs),
            FLOAT32.unit * max(doubt / self._rounding.arithmetic.unit, 16 * reach),
        )


def monotone_inputs(
    term: Term, steps: Steps, tests: Sequence[Test]
) -> Iterator[tuple[list[Test], Monotone]]:
    """For each of the column's outputs: its splits, and where they are monotone."""
    for place in term.outputs:
        own = [test for test in tests if test.input == place]
        try:
            yield own, _Walk(place, term, steps, own).monotone()
        except InputError:
            raise
        except (ValueError, TypeError) as error:
            raise steps_fail(error) from None
