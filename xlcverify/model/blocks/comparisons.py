"""Flags such as ``age > 60``, written with the operations that every formula has.

No float lies between a number and the next one, so a ramp from the one to the other is a step. It is
exactly 0 or 1 at every float. As in NumPy, a missing value meets no comparison.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from xlcverify.model.blocks.formulas import Call, Column, Formula

ORDERS = ("<", "<=", ">", ">=")


class Comparison(NamedTuple):
    column: Column
    order: str
    number: float

    def as_formula(self) -> Formula:
        if self.order in (">", "<="):
            beyond = Call("-", (self.column, self.number))
            gap = math.nextafter(self.number, math.inf) - self.number
        else:
            beyond = Call("-", (self.number, self.column))
            gap = self.number - math.nextafter(self.number, -math.inf)
        step = Call("/", (Call("min", (Call("max", (beyond, 0.0)), gap)), gap))
        if "=" in self.order:
            step = Call("-", (1.0, step))
        return Call("fill", (step, 0.0))


def as_comparison(formula: Formula) -> Comparison | None:
    """The comparison whose formula this is, if there is one."""
    match formula:
        case Call("fill", (Call("-", (1.0, step)) | step, 0.0)):
            pass
        case _:
            return None
    match step:
        case Call("/", (Call("min", (Call("max", (Call("-", operands), _)), _)), _)):
            pass
        case _:
            return None
    match operands:
        case (Column() as column, float(number)) | (float(number), Column() as column):
            candidates = (Comparison(column, order, number) for order in ORDERS)
            return next((own for own in candidates if own.as_formula() == formula), None)
    return None


def comparisons_in(formula: Formula) -> Iterator[Comparison]:
    if (comparison := as_comparison(formula)) is not None:
        yield comparison
    elif isinstance(formula, Call):
        for operand in formula.operands:
            yield from comparisons_in(operand)
