"""The value of a derived column in a row, and whether the row's own cell agrees with it.

No score of the model depends on the cell, but the estimator's does. So a cell that is not just the
formula's value is read only if it is that value rounded, and the rounding cannot change the decision.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import NamedTuple

from xlcverify.model.blocks.formulas import Formula, NoValueError, names_in, range_of
from xlcverify.model.blocks.joints import as_operand
from xlcverify.model.blocks.wording import formula_text
from xlcverify.model.classifier import Model, Value
from xlcverify.model.derived_edges import is_at_an_edge
from xlcverify.model.float_widths import lead_at, may_cross_a_joint_edge
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, number_of
from xlcverify.model.reading_rules import DerivedRule
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import nearest_float32
from xlcverify.support.text import literal, quoted

PRINTING = Fraction(1, 2**46)
"""How far a cell may be from the value in silence, relative to it. This covers 15 printed figures."""
ROUNDING = Fraction(1, 2**20)
"""How far it may be with a warning, however many figures it has. This covers float32 arithmetic."""
LEAST_FIGURES = 3
LEAST_DECIMALS = 2
"""A cell with fewer figures counts as having this many decimals, since 0.10 is often saved as 0.1."""

_MEND = "give it unrounded, to the estimator too"
_FLOATS = Grid("float64")
_Columns = Mapping[str, str | Fraction | None]


def derived_cell(formula: Formula, columns: _Columns) -> str | None:
    """None if a column that it needs is missing, or if it has no finite value."""
    try:
        found = range_of(formula, {name: as_operand(columns[name]) for name in names_in(formula)})
    except (NoValueError, OverflowError):
        return None
    return None if found is None else _FLOATS.text(Fraction(found.low))


class _Difference(NamedTuple):
    """A row's own cell, and the other value that its formula gives."""

    given: Fraction
    value: Fraction
    in_words: str

    @property
    def is_from_printing(self) -> bool:
        return abs(self.given - self.value) <= abs(self.value) * PRINTING

    def as_seen(self, rule: DerivedRule) -> tuple[float, float]:
        given, value = float(self.given), float(self.value)
        if not rule.float32:
            return given, value
        narrow = nearest_float32(given), nearest_float32(value)
        if not all(map(math.isfinite, narrow)):
            raise InputError("it is too large for a float32; correct the row")
        return narrow


def _last_place(cell: object, rule: DerivedRule | None) -> Fraction:
    """The coarsest unit to which the cell may have been rounded."""
    in_data = ZERO if rule is None or rule.decimals is None else Fraction(1, 10**rule.decimals)
    try:
        _, figures, exponent = Decimal(str(cell).strip()).as_tuple()
    except InvalidOperation:
        return in_data
    if not isinstance(exponent, int):
        return in_data
    if len(figures) < LEAST_FIGURES:
        exponent = min(exponent, -LEAST_DECIMALS)
    return max(in_data, Fraction(10) ** exponent)


def _number_in(cell: object) -> Fraction | None:
    return number_of(None if type(cell).__name__ == "NAType" else cell, _FLOATS)


def require_needed_cells(
    model: Model, cells: Sequence[object], values: Sequence[Value], in_table: Collection[str]
) -> None:
    """Only a column that is not ``in_table`` is left out. An estimator imputes an empty cell."""
    columns = dict(zip(model.feature_names, values, strict=True))
    for name, cell in zip(model.feature_names, cells, strict=True):
        if name not in model.dependence.derived or columns[name] is None:
            continue
        with located(f"column {quoted(name)}"):
            if _number_in(cell) is not None:
                continue
            gives = f"{formula_text(model.dependence.derived[name])} gives {columns[name]}"
            if name in in_table:
                raise InputError(
                    f"it is empty, but {gives}; fill it in, for the estimator too, "
                    "or leave the whole column out"
                )
            if is_at_an_edge(model, name, columns):
                raise InputError(
                    f"{gives}, which is so near an edge of its term that the last digits decide; "
                    "add the column, as the estimator gets it"
                )


def contradiction(model: Model, name: str, cell: object, computed: Value) -> str | None:
    """In words, if the cell is a number that is not the formula's value, even rounded."""
    given = _number_in(cell)
    value = number_of(computed, _FLOATS)
    if given is None or given == value:
        return None
    half_step = _last_place(cell, model.reading.derived.get(name)) / 2
    if value is not None and abs(given - value) <= half_step + abs(value) * ROUNDING:
        return None
    gives = f"{formula_text(model.dependence.derived[name])} gives {computed or 'no value'}"
    return f"it is {_FLOATS.text(given)}, but {gives}"


def _difference(model: Model, name: str, cell: object, computed: Value) -> _Difference | None:
    """Raises InputError if the cell contradicts the formula."""
    given = _number_in(cell)
    value = number_of(computed, _FLOATS)
    if given is None or given == value:
        return None
    if (why := contradiction(model, name, cell, computed)) is not None:
        raise InputError(f"{why}; correct the row, or leave the column out")
    assert value is not None
    gives = f"{formula_text(model.dependence.derived[name])} gives {computed}"
    return _Difference(given, value, f"{_FLOATS.text(given)} is rounded; {gives}")


def _require_same_side_of_edges(
    model: Model, values: Sequence[Value], rule: DerivedRule, difference: _Difference
) -> None:
    given, value = difference.as_seen(rule)
    crosses = any((given >= edge.of_cell) != (value >= edge.of_formula) for edge in rule.edges)
    if rule.slope is None and difference.is_from_printing:  # It may be combined with other columns.
        crosses = crosses or may_cross_a_joint_edge(model, values, PRINTING)
    if crosses:
        raise InputError(f"{difference.in_words}, and an edge of its term lies between; {_MEND}")


def _uncovered_shift(model: Model, rule: DerivedRule, difference: _Difference) -> Fraction:
    """How far the cell can move a score, beyond the model's rounding error."""
    given, value = difference.as_seen(rule)
    distance = abs(Fraction(given) - Fraction(value))
    if distance <= rule.covered:
        return ZERO
    if rule.slope is None:
        raise InputError(
            f"{difference.in_words}, and the import found no bound on what that does to the score; "
            f"{_MEND}, or import with rows that are rounded like this one"
        )
    return rule.slope * distance


def rounding_warnings(model: Model, cells: Sequence[object], values: Sequence[Value]) -> list[str]:
    """Raises InputError unless the estimator, given these cells, decides as the model does."""
    warnings = []
    shifts: dict[str, Fraction] = {}
    for name, cell, computed in zip(model.feature_names, cells, values, strict=True):
        if name not in model.dependence.derived:
            continue
        rule = model.reading.derived.get(name)
        with located(f"column {quoted(name)}"):
            if (difference := _difference(model, name, cell, computed)) is None:
                continue
            if rule is not None:
                _require_same_side_of_edges(model, values, rule, difference)
            if difference.is_from_printing:
                continue
            is_expected = False
            if rule is not None and rule.slope != 0:
                shifts[name] = _uncovered_shift(model, rule, difference)
                is_expected = not shifts[name]
        if not is_expected:
            warnings.append(f"{literal(name)} = {difference.in_words}, and that is used")
    if shifts and lead_at(model, values) <= sum(shifts.values(), model.rounding_error or ZERO):
        name = max(shifts, key=shifts.__getitem__)
        raise InputError(
            f"column {quoted(name)}: it is rounded, and the score is so near the boundary that "
            f"this may change the decision; {_MEND}"
        )
    return warnings
