"""What the import does with a formula: substitute in it, run it on the data, and bound its rounding."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from xlcverify.importers.float_joints import IN_NUMPY
from xlcverify.importers.sample import Column as Numbers
from xlcverify.model.blocks.comparisons import as_comparison
from xlcverify.model.blocks.formulas import Call, Column, Formula, Is, Operand, Range, range_of

FLOAT64_UNIT, FLOAT32_UNIT = 2.0**-53, 2.0**-24
_UNITS_OF_A_FUNCTION = 8  # NumPy's logs and powers are within four units in the last place.


def rewritten(formula: Formula, leaf_for: Callable[[Column | Is], Formula]) -> Formula:
    if isinstance(formula, Call):
        return Call(formula.operator, tuple(rewritten(own, leaf_for) for own in formula.operands))
    return leaf_for(formula) if isinstance(formula, Column | Is) else formula


def substituted(formula: Formula, name: str, replacement: Formula) -> Formula:
    return rewritten(formula, lambda leaf: replacement if leaf == Column(name) else leaf)


def calls_of(formula: Formula) -> Iterator[Call]:
    """Each comes after those within it."""
    if isinstance(formula, Call):
        for operand in formula.operands:
            yield from calls_of(operand)
        yield formula


def divisors_of(formula: Formula) -> Iterator[Formula]:
    for call in calls_of(formula):
        match call:
            case Call("/", (_, divisor)):
                yield divisor
            case Call("**", (base, float(exponent))) if exponent < 0:
                yield base


def on_rows(formula: Formula, numbers_of: Callable[[Column | Is], Numbers]) -> Numbers:
    if isinstance(formula, Call):
        operands = [on_rows(operand, numbers_of) for operand in formula.operands]
        with np.errstate(all="ignore"):
            return np.asarray(IN_NUMPY[formula.operator](*operands))
    return numbers_of(formula) if isinstance(formula, Column | Is) else np.array(formula)


class Estimate(NamedTuple):
    """A value's range, and how far a float computation of it can be from the model's."""

    range: Range
    error: float = 0.0

    @property
    def reach(self) -> float:
        return max(-self.range.low, self.range.high)

    @property
    def clearance(self) -> float:
        """How near to 0 the computed value can get."""
        return max(0.0, max(self.range.low, -self.range.high) - self.error)


def _over(error: float, divisor: float) -> float:
    if not error:
        return 0.0
    return error / divisor if divisor > 0 else math.inf


def _power_error(base: Estimate, exponent: float) -> float:
    if not base.error:
        return 0.0
    if 0 < exponent < 1 and not base.clearance:
        return float(base.error**exponent)
    steepest = base.reach + base.error if exponent >= 1 else base.clearance
    with np.errstate(all="ignore"):
        return abs(exponent) * float(np.power(steepest, exponent - 1)) * base.error


def _inherited_error(operator: str, left: Estimate, right: Estimate, reach: float) -> float:
    match operator:
        case "+" | "-":
            return left.error + right.error
        case "*":
            return left.error * (right.reach + right.error) + right.error * left.reach
        case "/":
            return _over(left.error + reach * right.error, right.clearance)
        case "**":
            return _power_error(left, right.range.low)
        case "sqrt":
            return _power_error(left, 0.5)
        case "log":
            return _over(left.error, left.clearance)
        case "log1p":
            return _over(left.error, 1 + left.range.low - left.error)
        case "exp":
            return reach * math.expm1(left.error) if left.error < 1 else math.inf
    return max(left.error, right.error)


def estimate(
    formula: Formula,
    columns: Mapping[str, Estimate | str],
    unit: float,
    *,
    shares_floats: bool = False,
) -> Estimate:
    """A running error bound, where each operation rounds by ``unit``.

    If the model ``shares_floats`` with the computation, only logs, powers and the like can differ.
    """
    if isinstance(formula, Column):
        own = columns[formula.name]
        assert isinstance(own, Estimate)
        return own
    if isinstance(formula, Is):
        formula = float(columns[formula.name] == formula.label)
    if not isinstance(formula, Call):
        return Estimate(Range(formula, formula))
    if as_comparison(formula) is not None:
        return Estimate(Range(0.0, 1.0))
    operands = [
        estimate(own, columns, unit, shares_floats=shares_floats) for own in formula.operands
    ]
    left, right = operands[0], operands[-1]
    if formula.operator == "fill":
        either = Range(min(left.range.low, right.range.low), max(left.range.high, right.range.high))
        return Estimate(either, max(left.error, right.error))
    ranges: dict[str, Operand] = {"left": left.range, "right": right.range}
    values = range_of(Call(formula.operator, (Column("left"), Column("right"))), ranges)
    assert values is not None
    reach = Estimate(values).reach
    error = _inherited_error(formula.operator, left, right, reach)
    if formula.operator in ("log", "log1p", "exp", "**"):
        error += _UNITS_OF_A_FUNCTION * unit * reach
    elif error or not shares_floats:
        error += 2 * unit * reach
    return Estimate(values, math.inf if math.isnan(error) else error)
