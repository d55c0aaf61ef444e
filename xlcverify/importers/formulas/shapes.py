"""The shape of a column: the parts of its range on which each of its outputs is one smooth formula.

It does not depend on the weights, so every class of a model has the same one.
"""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from xlcverify.importers.formulas.floats import FLOAT32, Floats
from xlcverify.importers.formulas.graph import ONE, UNDEFINED, ZERO, Node, X, nodes_of, select
from xlcverify.importers.formulas.refusals import NoFormulaError
from xlcverify.importers.formulas.rounding import Extent, Rounding
from xlcverify.importers.formulas.settling import Question, Run
from xlcverify.importers.formulas.stretches import Cutter, Stretch

FAR = 1e30
"""What happens only beyond this, such as an overflow, sets no limit."""

_KINK_ROUNDINGS = 256  # Formulas that are this close across a doubtful stretch are as good as one.
_DOUBTFUL_ROUNDINGS = 1 << 16  # A doubtful stretch that is wider is no mere edge.
_NO_VALUE_MEND = "clip the column first, or narrow the data and the bounds"


class Part(NamedTuple):
    """``formulas`` has one for each output, by its place."""

    lower: float
    upper: float
    formulas: Mapping[int, Node]


@dataclass(frozen=True)
class Shape:
    """The outer parts stay true as far as the limits, which are infinite if they always do.

    ``margin`` is how far float32 arithmetic can move the place where a part ends.
    """

    parts: Sequence[Part]
    extents: Mapping[int, Extent]
    least: float
    greatest: float
    margin: float
    rounding: Rounding


def rounding_for(graphs: Iterable[Node], inputs: Floats, *, is_narrow: bool) -> Rounding:
    is_narrow = is_narrow or any(node.operator == "float32" for node in nodes_of(*graphs))
    return Rounding(inputs, FLOAT32 if is_narrow else inputs)


def has_value(stretch: Stretch) -> bool:
    """Whether the steps may give finite numbers there, as far as a formula can tell."""
    return any(o.is_ordinary or o.operator == "level" for o in stretch.options)


def require_value(stretch: Stretch) -> None:
    if has_value(stretch):
        return
    option = stretch.options[0]
    if option.operator == "unknown" and option is not UNDEFINED:
        raise NoFormulaError(option.detail)
    raise NoFormulaError(
        f"it has no finite value at {stretch.upper:.6g}, which is within the column's bounds",
        _NO_VALUE_MEND,
    )


def within(stretches: Iterable[Stretch], lower: float, upper: float) -> list[Stretch]:
    return [
        stretch._replace(lower=max(stretch.lower, lower), upper=min(stretch.upper, upper))
        for stretch in stretches
        if stretch.lower <= upper and lower <= stretch.upper
    ]


def _is_outside_the_knots(node: Node) -> Node:
    """1 where a select takes its first or its last branch."""
    subject, _, *branches = node.operands
    first = len(list(takewhile(lambda branch: branch is branches[0], branches)))
    last = len(list(takewhile(lambda branch: branch is branches[-1], reversed(branches))))
    places = range(len(branches))
    marks = [ZERO if first <= place < len(branches) - last else ONE for place in places]
    return select(subject, node.detail.knots, marks)


class Survey:
    """Finds a column's shape. The fitted steps' outputs at the ``pending`` values go to ``learn``."""

    def __init__(
        self,
        graphs: Mapping[int, Node],
        rounding: Rounding,
        bounds: tuple[float, float],
        codes: Collection[float],
    ) -> None:
        self._graphs, self._rounding, self._codes = graphs, rounding, codes
        self._floats = rounding.inputs
        self._cutter = Cutter(rounding, *bounds)
        self._whole = {place: self._cutter.everywhere(graph) for place, graph in graphs.items()}
        self._lower, self._upper = self._bounds = bounds
        for stretches in self._whole.values():
            for stretch in within(stretches, *bounds):
                if not self._is_code(stretch):
                    require_value(stretch)
        self._reach_outer_parts()
        self._errors = dict.fromkeys(graphs, 0.0)
        self._widest_doubt = 0.0
        self._plans = {place: self._plan(place) for place in graphs}

    def _is_code(self, stretch: Stretch) -> bool:
        return stretch.lower == stretch.upper and stretch.lower in self._codes

    def _has_values(self, lower: float, upper: float) -> bool:
        whole = self._whole.values()
        return all(has_value(s) for stretches in whole for s in within(stretches, lower, upper))

    def _ends_of_steps(self) -> list[float]:
        """If every output is constant between its cuts, a value before the first and one after the last."""
        near = [within(stretches, -FAR, FAR) for stretches in self._whole.values()]
        options = (option for stretches in near for s in stretches for option in s.options)
        if any(option.varies for option in options) or not self._has_values(-FAR, FAR):
            return []
        cut = [stretches for stretches in near if len(stretches) > 1]
        return [end for stretches in cut for end in (stretches[0].upper, stretches[-1].lower)]

    def _ends_of_fitted_knots(self) -> list[float]:
        """The nearest values, from the bounds outward, that are beyond a spline's knots or the like."""
        fitted = (n for n in nodes_of(*self._graphs.values()) if n.operator == "select")
        ends = []
        for mark in dict.fromkeys(_is_outside_the_knots(n) for n in fitted if n.detail.fitted):
            outside = [s for s in self._cutter.everywhere(mark) if s.options == (ONE,)]
            below = [min(s.upper, self._lower) for s in outside if s.lower <= self._lower]
            above = [max(s.lower, self._upper) for s in outside if s.upper >= self._upper]
            ends += below[-1:] + above[:1]
        return ends

    def _reach_outer_parts(self) -> None:
        """Widens the bounds to where the steps were fitted, so that a row may lie anywhere beyond."""
        for end in self._ends_of_steps() or self._ends_of_fitted_knots():
            while end in self._codes:
                end = self._floats.beside(end, -1 if end <= self._lower else 1)
            lower, upper = min(end, self._lower), max(end, self._upper)
            if self._has_values(lower, self._lower) and self._has_values(self._upper, upper):
                self._lower, self._upper = lower, upper

    def _plan(self, place: int) -> list[Run | Question]:
        stretches = within(self._whole[place], self._lower, self._upper)
        size = 0.0
        if any(len(stretch.options) > 1 for stretch in stretches):
            ends = (
                self._rounding.spread(s.options[0], end, end)
                for s in stretches
                if not s.is_doubtful
                for end in (s.lower, s.upper)
            )
            size = max((end.size for end in ends if end.is_finite), default=0.0)
        plan: list[Run | Question] = []
        for index, stretch in enumerate(stretches):
            first = stretch.options[0]
            if len(stretch.options) == 1 and first.is_ordinary and not stretch.is_doubtful:
                plan.append(Run(stretch.lower, stretch.upper, first))
                continue
            neighbours = stretches[max(0, index - 1) : index] + stretches[index + 1 : index + 2]
            if index == len(stretches) - 2:  # Then the last part starts as early as it can.
                neighbours.reverse()
            preferred = [option for neighbour in neighbours for option in neighbour.options]
            plan.append(self._open_stretch(place, stretch, preferred, size))
        return plan

    def _open_stretch(
        self, place: int, stretch: Stretch, preferred: Sequence[Node], size: float
    ) -> Run | Question:
        """At a kink any option will do, and its distance from the others counts as an error."""
        lower, upper, unit = stretch.lower, stretch.upper, self._rounding.arithmetic.unit
        options = dict.fromkeys(o for o in (*preferred, *stretch.options) if o in stretch.options)
        spreads = {option: self._rounding.spread(option, lower, upper) for option in options}
        formulas = [option for option, spread in spreads.items() if spread.is_finite]
        if len(formulas) == len(options) == 1:
            return Run(lower, upper, formulas[0])
        gap = max(s.high for s in spreads.values()) - min(s.low for s in spreads.values())
        if len(formulas) == len(options) and gap <= _KINK_ROUNDINGS * unit * size:
            self._errors[place] = max(self._errors[place], gap)
            return Run(lower, upper, formulas[0])
        if stretch.is_doubtful:
            if upper - lower > _DOUBTFUL_ROUNDINGS * unit * max(-self._lower, self._upper, 1):
                raise NoFormulaError(f"from {lower:.6g} to {upper:.6g}, rounding decides its value")
            self._widest_doubt = max(self._widest_doubt, upper - lower)
        return Question(stretch, formulas, self._rounding, self._codes)

    def _questions(self) -> Iterable[tuple[int, Question]]:
        for place, plan in self._plans.items():
            yield from ((place, step) for step in plan if isinstance(step, Question))

    @property
    def pending(self) -> list[float]:
        return sorted({x for _, question in self._questions() for x in question.pending})

    def learn(self, readings: Sequence[Mapping[int, float]]) -> None:
        """A reading leaves out the outputs that are 0."""
        at = dict(zip(self.pending, readings, strict=True))
        for place, question in self._questions():
            if question.pending:
                question.learn({x: at[x].get(place, 0.0) for x in question.pending})
                self._errors[place] = max(self._errors[place], question.error)

    def _runs(self, place: int) -> list[Run]:
        runs: list[Run] = []
        for step in self._plans[place]:
            for run in step.runs() if isinstance(step, Question) else [step]:
                if runs and runs[-1].formula is run.formula:
                    runs[-1] = runs[-1]._replace(upper=run.upper)
                else:
                    runs.append(run)
        return runs

    def _extent(self, place: int, runs: Sequence[Run]) -> Extent:
        extents = [self._rounding.extent(run.formula, run.lower, run.upper) for run in runs]
        size, error = (max(figures) for figures in zip(*extents, strict=True))
        if not math.isfinite(size + error):
            raise NoFormulaError("a number in it overflows within the bounds", _NO_VALUE_MEND)
        return Extent(size, error + self._errors[place])

    def _limits(self) -> tuple[float, float]:
        least, greatest = -math.inf, math.inf
        for stretches in self._whole.values():
            first = next(s for s in stretches if s.upper >= self._lower)
            last = next(s for s in stretches if s.upper >= self._upper)
            least = max(least, first.lower if _is_settled(first) else self._lower)
            greatest = min(greatest, last.upper if _is_settled(last) else self._upper)
        return least if least > -FAR else -math.inf, greatest if greatest < FAR else math.inf

    def _margin(self) -> float:
        selects = (n for n in nodes_of(*self._graphs.values()) if n.operator == "select")
        if all(node.operands[0] is X for node in selects):
            return 0.0
        doubt = self._widest_doubt / self._rounding.arithmetic.unit
        return FLOAT32.unit * max(doubt, 16 * max(-self._lower, self._upper))

    def _parts(self, runs: Mapping[int, Sequence[Run]]) -> list[Part]:
        """No part starts or ends on a special code."""
        starts = sorted({run.lower for own in runs.values() for run in own})
        ends = [self._floats.beside(start, -1) for start in starts[1:]] + [self._upper]
        parts = []
        for lower, upper in zip(starts, ends, strict=True):
            formulas = {
                place: own[bisect_right(own, lower, key=lambda run: run.lower) - 1].formula
                for place, own in runs.items()
            }
            while lower in self._codes:
                lower = self._floats.beside(lower, 1)
            while upper in self._codes:
                upper = self._floats.beside(upper, -1)
            if lower <= upper:
                parts.append(Part(lower, upper, formulas))
        return self._trimmed(parts)

    def _trimmed(self, parts: list[Part]) -> list[Part]:
        """The outer parts need reach no farther than the bounds that were asked for."""
        lower, upper = self._bounds
        parts[0] = parts[0]._replace(lower=max(parts[0].lower, min(lower, parts[0].upper)))
        parts[-1] = parts[-1]._replace(upper=min(parts[-1].upper, max(upper, parts[-1].lower)))
        return parts

    def shape(self) -> Shape:
        runs = {place: self._runs(place) for place in self._graphs}
        extents = {place: self._extent(place, own) for place, own in runs.items()}
        return Shape(self._parts(runs), extents, *self._limits(), self._margin(), self._rounding)


def _is_settled(stretch: Stretch) -> bool:
    return len(stretch.options) == 1 and not stretch.is_doubtful
