"""A derived column, whose cell is the float64 value of a formula of other columns.

No score depends on its cell: what it adds to a score is part of the other columns' terms, or a
joint term. So all there is to check is that each cell which a bundle states is the formula's value.
"""

from __future__ import annotations

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction

from xlcverify.checker.features import CategoricalFeature, Cell, Feature, Value
from xlcverify.checker.findings import MALFORMED, Json, need
from xlcverify.checker.joint_formulas import NoValue, columns_read_by, formula_value, stored_float

FLOAT32_ARITHMETIC = Fraction(1, 2**20)  # How far that can be off, relative to the value.
LEAST_FIGURES = 3


class DerivedColumn(Feature):
    """`columns` has the model's columns that are not derived."""

    def __init__(self, name: str, formula: Json, columns: Mapping[str, Feature]) -> None:
        super().__init__(name, Fraction(0))
        self.formula = formula
        self.sources = {
            leaf["column"]: columns[leaf["column"]] for leaf in columns_read_by(formula)
        }
        for leaf in columns_read_by(formula):
            has_labels = isinstance(self.sources[leaf["column"]], CategoricalFeature)
            need(has_labels == ("is" in leaf), "a formula is not valid", MALFORMED)

    def value_of(self, cell: object) -> Value:
        return None if cell is None else stored_float(cell)

    def term_if_in_domain(self, value: str | Fraction) -> Fraction:
        return Fraction(0)

    def extreme_terms(self) -> list[Fraction]:
        return [Fraction(0)]

    def computed(self, cells: Mapping[str, Cell]) -> Fraction | None:
        """None if a column that it needs is missing, or if it has no finite value."""
        values = {name: source.value_of(cells[name]) for name, source in self.sources.items()}
        try:
            found = formula_value(self.formula, values)
        except (NoValue, OverflowError):
            return None
        return None if found is None else Fraction(found)

    def may_stand_for(self, own: Cell, stored: Cell) -> bool:
        """Whether a cell of your own file is empty, or is the stored one but for rounding."""
        if own is None:
            return True
        if stored is None:
            return False
        value = stored_float(stored)
        allowed = abs(value) * FLOAT32_ARITHMETIC
        if "/" not in own:
            _, figures, last_place = Decimal(own).as_tuple()
            if len(figures) >= LEAST_FIGURES:
                allowed += Fraction(10) ** int(last_place) / 2
        return abs(stored_float(own) - value) <= allowed
