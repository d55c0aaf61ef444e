"""The values and the rounding of formulas over a box, which is a range for each numeric column.

The rules are those of ``formulas.rounding``. A spread holds the real values, the pipeline's floats and the
model's. Each of the last two is within the spread's error of the first.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from xlcverify.importers.formulas.floats import Floats
from xlcverify.importers.formulas.rounding import Rounding, Spread
from xlcverify.model.blocks.formulas import Call, Column, Formula, Is, Range

Box = Mapping[str, Range]

_WIDTHS_BEYOND = 3
_ONE = Spread(1.0, 1.0, 0.0)


class Guard(NamedTuple):
    """A branch was taken to hold, which it does while the formula stays in this closed range."""

    formula: Formula
    low: float
    high: float


class Ranges(Rounding):
    """``known`` has the formulas that look up a category's value, whose intervals would overstate.

    ``reordered`` are sums that the steps may add in any order.
    """

    def __init__(self, arithmetic: Floats) -> None:
        super().__init__(arithmetic, arithmetic)
        self.known: dict[Formula, Spread] = {}
        self.reordered: set[Formula] = set()

    def _addends(self, formula: Formula, box: Box) -> list[Spread]:
        if isinstance(formula, Call) and formula.operator == "+" and formula not in self.known:
            return [own for operand in formula.operands for own in self._addends(operand, box)]
        return [self.over(formula, box)]

    def _in_any_order(self, formula: Formula, box: Box) -> Spread:
        addends = self._addends(formula, box)
        own = 2 * len(addends) * self._unit * sum(addend.size for addend in addends)
        low, high = sum(addend.low for addend in addends), sum(addend.high for addend in addends)
        error = own + sum(addend.error for addend in addends)
        return Spread(
            0.0 if min(a.low for a in addends) >= 0 and low < own else low - own, high + own, error
        )

    def _of_call(self, call: Call, box: Box) -> Spread:
        operands = [self.over(operand, box) for operand in call.operands]
        left, right = operands[0], operands[-1]
        error = max(left.error, right.error)
        match call.operator:
            case "min":
                return Spread(min(left.low, right.low), min(left.high, right.high), error)
            case "max":
                return Spread(max(left.low, right.low), max(left.high, right.high), error)
            case "fill":
                return Spread(min(left.low, right.low), max(left.high, right.high), error)
            case "abs":
                return Spread(left.least_size, left.size, error)
            case "sqrt":
                return self._power(left, 0.5)
            case "log1p":
                return self._log(self._add(left, _ONE))
            case "**":
                assert isinstance(call.operands[1], float)
                return self._power(left, call.operands[1])
        return self._rules[call.operator](*operands)

    def _given(self, low: float, high: float) -> Spread:
        """Steps that compute in float32 round what they are given."""
        ends = self._outward(low, high)
        is_kept = self._unit < 2.0**-50 or (low == high and ends == (low, high))
        return Spread(low, high, 0.0) if is_kept else self._sum(low, high, 0.0)

    def over(self, formula: Formula, box: Box) -> Spread:
        if isinstance(formula, Column):
            return self._given(*box[formula.name])
        if isinstance(formula, Is):
            return Spread(0.0, 1.0, 0.0)
        if not isinstance(formula, Call):
            return self._given(formula, formula)
        if self.known and formula in self.known:
            return self._given(*self.known[formula][:2])
        if self.reordered and formula in self.reordered:
            return self._in_any_order(formula, box)
        spread = self._of_call(formula, box)
        return spread._replace(error=math.inf) if math.isnan(spread.error) else spread

    def holds(self, guard: Guard, box: Box) -> bool:
        spread = self.over(guard.formula, box)
        return guard.low <= spread.low and spread.high <= guard.high


def _further(end: float, way: int, width: float) -> Iterator[float]:
    """Ends to try beyond this one, the furthest first. A divisor can only go part of the way to 0."""
    far = end + way * _WIDTHS_BEYOND * (width or max(abs(end), 1.0))
    yield far
    if way * end < 0:
        yield from (near for near in (0.0, end / 10, end / 2) if way * near < way * far)
    yield end + way * width / 10


def widest(box: Box, is_sound: Callable[[Box, str], bool]) -> dict[str, Range]:
    """A box around this one, for rows beyond the bounds. ``is_sound`` is told the column that was moved."""
    wide = dict(box)
    for name, (low, high) in box.items():
        for way, end in ((1, high), (-1, low)):
            for further in _further(end, way, high - low):
                trial = Range(min(wide[name].low, further), max(wide[name].high, further))
                if is_sound(wide | {name: trial}, name):
                    wide[name] = trial
                    break
    return wide
