"""The values that a formula can have in a row when it is computed in narrower floats.

This is interval arithmetic. Every number and every result is widened by what rounding can do to it,
so the range holds the result whichever of the operations are done in the narrower type.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from xlcverify.model.blocks.formulas import (
    Call,
    Column,
    Formula,
    NoValueError,
    Operand,
    Range,
    range_of,
)

EVERY_NUMBER = Range(-math.inf, math.inf)

_SPACINGS = {"log": 8, "log1p": 8, "exp": 8, "**": 64}
"""A library's functions are within four units in the last place. An exponent is rounded as well."""
_LEAST_OPERAND = {"log": 0.0, "log1p": -1.0, "sqrt": 0.0}


class Floats(NamedTuple):
    """Their ``spacing`` relative to their size, and the least and the greatest above 0."""

    spacing: float
    least: float
    greatest: float

    def around(self, values: Range, spacings: int = 1) -> Range:
        """Raises NoValueError if one may overflow. Every type holds 0 exactly."""
        if values == (0, 0):
            return values
        low, high = values
        low -= spacings * self.spacing * abs(low) + self.least
        high += spacings * self.spacing * abs(high) + self.least
        if max(-low, high) > self.greatest:
            raise NoValueError
        return Range(low, high)


FLOAT16 = Floats(2.0**-10, 2.0**-24, 65504.0)
FLOAT32 = Floats(2.0**-23, 2.0**-149, (2 - 2.0**-23) * 2.0**127)


def _may_be_undefined(call: Call, first: Range | None) -> bool:
    if first is None:
        return False
    match call:
        case Call("**", (_, float(exponent))):
            return first.low < 0 and not exponent.is_integer()
    return first.low < _LEAST_OPERAND.get(call.operator, -math.inf)


def _enclosed(formula: Formula, columns: Mapping[str, Operand], floats: Floats) -> Range | None:
    if not isinstance(formula, Call):
        exact = range_of(formula, columns)
        return None if exact is None else floats.around(exact)
    operands = [_enclosed(operand, columns, floats) for operand in formula.operands]
    if _may_be_undefined(formula, operands[0]):
        raise NoValueError
    second = formula.operands[-1] if formula.operator == "**" else Column("last")
    step = Call(formula.operator, (Column("first"), second))
    values = range_of(step, {"first": operands[0], "last": operands[-1]})
    return None if values is None else floats.around(values, _SPACINGS.get(formula.operator, 1))


def enclosure(formula: Formula, columns: Mapping[str, Operand], floats: Floats) -> Range | None:
    """None if the value is missing. It also allows for the rounding of an edge that it is compared with."""
    try:
        values = _enclosed(formula, columns, floats)
        return None if values is None else floats.around(values)
    except (NoValueError, OverflowError):
        return EVERY_NUMBER
