"""What a joint term's formula is given for a variable's cells."""

from collections.abc import Mapping
from fractions import Fraction

from xlcverify.claims.case_splits import Variable
from xlcverify.engine.properties.boxes import Cells, Point
from xlcverify.engine.properties.sides import Side
from xlcverify.model.blocks.formulas import Operand, Range
from xlcverify.model.blocks.joints import as_operand


def operands_in(side: Side, name: str, cells: Cells) -> list[Operand]:
    """Each label, the missing value, and one range for all the numbers."""
    values = [side.seen(name, end) for cell in cells for end in (cell.low, cell.high)]
    numbers = [value for value in values if isinstance(value, Fraction)]
    operands: list[Operand] = [*dict.fromkeys(v for v in values if not isinstance(v, Fraction))]
    if numbers:
        operands.append(Range(float(min(numbers)), float(max(numbers))))
    return operands


def operands_at(side: Side, variables: Mapping[str, Variable], point: Point) -> dict[str, Operand]:
    return {name: as_operand(side.seen(name, point[v].low)) for name, v in variables.items()}
