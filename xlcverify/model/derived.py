"""The value of a derived column in a row, and whether the row's own cell agrees with it.

No score depends on the cell. It is compared only so that a row which was put together wrongly
is not explained as if it were right.
"""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from xlcverify.model.blocks.formulas import Formula, NoValueError, names_in, range_of
from xlcverify.model.blocks.joints import as_operand
from xlcverify.model.blocks.wording import formula_text
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import number_of
from xlcverify.support.errors import InputError
from xlcverify.support.text import literal

PRINTING = Fraction(1, 2**46)
"""How far a cell may be from the value in silence, relative to it. This covers 15 printed figures."""
ROUNDING = Fraction(1, 2**20)
"""How far it may be with a warning, however many figures it has. This covers float32 arithmetic."""
LEAST_FIGURES = 3

_FLOATS = Grid("float64")
_Columns = Mapping[str, str | Fraction | None]


def derived_cell(formula: Formula, columns: _Columns) -> str | None:
    """None if a column that it needs is missing, or if it has no finite value."""
    try:
        found = range_of(formula, {name: as_operand(columns[name]) for name in names_in(formula)})
    except (NoValueError, OverflowError):
        return None
    return None if found is None else _FLOATS.text(Fraction(found.low))


def _is_rounded_from(cell: object, given: Fraction, value: Fraction) -> bool:
    """Whether it is the value as a float32, or to its own last place, with enough figures to tell."""
    if abs(given - value) <= abs(value) * ROUNDING:
        return True
    try:
        _, figures, exponent = Decimal(str(cell).strip()).as_tuple()
    except InvalidOperation:
        return False
    if not isinstance(exponent, int) or len(figures) < LEAST_FIGURES:
        return False
    return abs(given - value) <= Fraction(10) ** exponent / 2 + abs(value) * ROUNDING


def agreement_warnings(
    name: str, formula: Formula, cell: object, computed: str | None
) -> list[str]:
    """Raises InputError if the cell contradicts the formula. An empty cell was left out."""
    given = number_of(None if type(cell).__name__ == "NAType" else cell, _FLOATS)
    if given is None:
        return []
    value = number_of(computed, _FLOATS)
    if value is not None and abs(given - value) <= abs(value) * PRINTING:
        return []
    gives = f"{formula_text(formula)} gives {computed or 'no value'}"
    if value is not None and _is_rounded_from(cell, given, value):
        return [f"{literal(name)} = {_FLOATS.text(given)} is rounded; {gives}, and that is used"]
    raise InputError(
        f"it is {_FLOATS.text(given)}, but {gives}; correct the row, or leave the column out"
    )
