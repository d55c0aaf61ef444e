"""A derived column, whose cell is the float64 value of a formula of other columns.

No score depends on its cell: what it adds to a score is part of the other columns' terms, or a
joint term. So each cell which a bundle states must be the formula's value. A cell of your own file
may be rounded, and the estimator gets it so. Its `CellRule` bounds what that can do to a score.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from xlcverify.checker.arithmetic import exact
from xlcverify.checker.derived_edges import has_part, may_cross
from xlcverify.checker.features import CategoricalFeature, Cell, Feature, Value
from xlcverify.checker.findings import MALFORMED, UNCONFIRMED, Finding, Json, Record, need
from xlcverify.checker.joint_formulas import (
    NoValue,
    Operand,
    as_float32,
    columns_read_by,
    formula_value,
    stored_float,
)

FLOAT32_ARITHMETIC = Fraction(1, 2**20)  # How far that can be off, relative to the value.
FIFTEEN_FIGURES = Fraction(1, 2**46)
LEAST_FIGURES = 3
LEAST_DECIMALS = 2  # Of a cell with fewer figures.


class CellRule(NamedTuple):
    """An entry of `derived` in the model's `reading`. Each edge is the cell's and the formula's."""

    decimals: int | None
    inputs: str
    covered: Fraction
    slope: Fraction | None
    edges: list[list[Fraction]]


def cell_rule(entry: Record) -> CellRule:
    decimals = int(entry["decimals"]) if "decimals" in entry else None
    need(decimals is None or 0 <= decimals <= 12, "decimals are out of range", MALFORMED)
    return CellRule(
        decimals,
        entry.get("inputs", "float64"),
        exact(entry.get("covered", "0")),
        exact(entry["slope"]) if "slope" in entry else None,
        [[stored_float(end) for end in edge] for edge in entry.get("edges", [])],
    )


class DerivedColumn(Feature):
    """`columns` has the model's columns that are not derived."""

    def __init__(
        self, name: str, formula: Json, columns: Mapping[str, Feature], rule: CellRule | None
    ) -> None:
        super().__init__(name, Fraction(0))
        self.rule = rule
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

    def is_at_an_edge(self, joints: Sequence[Record], columns: Mapping[str, Operand]) -> bool:
        """Of its own term, or of a joint term that the estimator computes from it."""
        if self.rule is None:
            return False
        terms = [(self.formula, self.rule.edges)]
        if self.rule.slope is None:
            for joint in joints:
                if has_part(joint["formula"], self.formula):
                    terms.append((joint["formula"], [[edge] for edge in joint["edges"]]))
        return any(may_cross(formula, edges, columns) for formula, edges in terms)

    def last_place(self, own: str) -> Fraction:
        """The coarsest unit to which a cell of your own file may have been rounded."""
        places = [Fraction(0)]
        if self.rule is not None and self.rule.decimals is not None:
            places.append(Fraction(1, 10**self.rule.decimals))
        if "/" not in own:
            _, figures, exponent = Decimal(own).as_tuple()
            if len(figures) < LEAST_FIGURES:
                exponent = min(int(exponent), -LEAST_DECIMALS)
            places.append(Fraction(10) ** int(exponent))
        return max(places)

    def shift_by(self, own: str, value: Fraction | None) -> Fraction | None:
        """How far your own cell can move a score, beyond the rounding error. None if it does not.

        The row cannot be read if the cell is not the formula's `value` but for rounding.
        """
        given, rule = stored_float(own), self.rule
        if value is None or (
            abs(given - value) > self.last_place(own) / 2 + abs(value) * FLOAT32_ARITHMETIC
        ):
            raise Finding(UNCONFIRMED, f"{self.name}: {own!r:.200} contradicts its formula")
        if rule is None or given == value:
            return None
        is_from_printing = abs(given - value) <= abs(value) * FIFTEEN_FIGURES
        if rule.inputs == "float32":
            given, value = Fraction(as_float32(float(given))), Fraction(as_float32(float(value)))
        for of_cell, of_formula in rule.edges:
            is_same_side = (given >= of_cell) == (value >= of_formula)
            need(is_same_side, f"{self.name}: it is rounded across an edge", UNCONFIRMED)
        if is_from_printing or rule.slope == 0:
            return None
        if abs(given - value) <= rule.covered:
            return Fraction(0)
        if rule.slope is None:
            raise Finding(UNCONFIRMED, f"{self.name}: it is rounded, with an unknown effect")
        return rule.slope * abs(given - value)
