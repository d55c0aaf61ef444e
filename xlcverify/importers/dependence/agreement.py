"""Holding a derived column's formula against the data."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from xlcverify.importers.dependence.arithmetic import on_rows
from xlcverify.importers.dependence.data import UNREADABLE, Data, distinct_cells
from xlcverify.importers.dependence.features import feature_named
from xlcverify.importers.dependence.stretches import Stretch
from xlcverify.importers.sample import Column as Numbers
from xlcverify.model.blocks.formulas import (
    Column,
    Formula,
    Is,
    NoValueError,
    names_in,
    range_of,
)
from xlcverify.model.blocks.joints import as_operand
from xlcverify.model.blocks.wording import formula_text
from xlcverify.model.classifier import Model, Value
from xlcverify.model.reading_rules import MOST_DECIMALS
from xlcverify.model.rows import read_cell
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import literal, quoted

ROUNDING = 2.0**-20
"""Relative to the value. This covers float32 arithmetic."""

_CANCELLATION = 2.0**-48  # Relative to the column's largest value.
_HALF_A_STEP = 0.5005  # A little over, since the rounded number is a float too.
_STEPS_OF_A_ROUNDED_COLUMN = 50  # With fewer in its range, rounding is part of its formula.
_EXACT_ROWS = 2000


def value_at(formula: Formula, row: dict[str, Value]) -> float | None:
    """Raises NoValueError if it has none."""
    values = range_of(formula, {name: as_operand(row[name]) for name in names_in(formula)})
    return None if values is None else values.low


def agreeing(given: Numbers, computed: Numbers) -> tuple[Numbers, int | None]:
    """Which rows agree, and the number of decimals if the column was rounded to some."""
    finite = given[np.isfinite(given)]
    with np.errstate(all="ignore"):
        distance = np.abs(given - computed)
        allowed = ROUNDING * np.abs(given) + _CANCELLATION * np.abs(finite).max(initial=0)
        both_missing = np.isnan(given) & np.isnan(computed)
        close = both_missing | (distance <= allowed)
        if close.all() or not len(finite):
            return close, None
        for decimals in range(MOST_DECIMALS + 1):
            step = 10.0**-decimals
            is_fine = np.ptp(finite) >= _STEPS_OF_A_ROUNDED_COLUMN * step
            if is_fine and (finite.round(decimals) == finite).all():
                return close | (distance <= allowed + step / 2), decimals
    return close, None


class Evidence:
    """A derived column in the data, beside what its formula gives there.

    ``deviation`` is how far apart the two get, and ``decimals`` how many it was rounded to, if it was.
    """

    def __init__(self, model: Model, name: str, formula: Formula, data: Data) -> None:
        self._name, self._formula, self._data = name, formula, data
        self._model = model
        self._cells = {own: distinct_cells(data.cells(own)) for own in names_in(formula)}
        self._given = data.numbers(name)
        self._computed = on_rows(formula, self._numbers_of)
        close, self.decimals = agreeing(self._given, self._computed)
        if not close.all():
            raise self._disagreement(int(close.argmin()), int((~close).sum()))
        distances = np.nan_to_num(np.abs(self._given - self._computed))
        half_step = 0.0 if self.decimals is None else _HALF_A_STEP * 10.0**-self.decimals
        self.deviation = max(half_step, float(distances.max()))
        self._at_edges: list[int] = []

    def _numbers_of(self, leaf: Column | Is) -> Numbers:
        if isinstance(leaf, Column):
            return self._data.numbers(leaf.name)
        values, codes = self._data.read(self._model, feature_named(self._model, leaf.name))
        if (unreadable := codes == UNREADABLE).any():
            raise InputError(
                f"the model cannot read {quoted(leaf.name)} in row {unreadable.argmax() + 1} of the "
                "data; correct the row, or leave it out"
            )
        return np.asarray(np.array([value == leaf.label for value in values], float)[codes])

    def row(self, place: int) -> dict[str, Value]:
        """The formula's columns, as the model reads them."""
        values = {}
        for name, (cells, codes) in self._cells.items():
            feature, cell = feature_named(self._model, name), cells[codes[place]]
            with located(f"row {place + 1} of the data, column {quoted(name)}"):
                values[name] = read_cell(self._model, feature, cell, typed=self._data.typed)
        return values

    def given(self, place: int) -> float | None:
        return None if math.isnan(number := float(self._given[place])) else number

    def _disagreement(self, place: int, count: int) -> InputError:
        def shown(value: Value | float) -> str:
            if isinstance(value, str):
                return literal(value)
            is_absent = value is None or value != value
            return "missing" if is_absent else f"{float(value or 0):.12g}"

        cells = ", ".join(f"{literal(n)} = {shown(v)}" for n, v in self.row(place).items())
        mend = self._mend_at(place)
        return InputError(
            f"it differs from its formula in {count:,} of the data's {len(self._given):,} rows: row "
            f"{place + 1} has {cells} and {literal(self._name)} = {shown(self.given(place))}, where "
            f"{formula_text(self._formula)} gives {shown(float(self._computed[place]))}; {mend}"
        )

    def _mend_at(self, place: int) -> str:
        try:
            is_missing = value_at(self._formula, self.row(place)) is None
        except NoValueError:
            return (
                "a formula needs a finite value in every row, so compute the column with one such as "
                "a / max(b, 1) or (b > 0) * a / max(b, 1), and fit again"
            )
        if is_missing:
            return f"if gaps were filled, write fillna({formula_text(self._formula)}, NUMBER)"
        return "correct the formula"

    def _distinct(self, places: Numbers) -> list[int]:
        codes = np.column_stack([column.codes[places] for column in self._cells.values()])
        return list(places[np.unique(codes, axis=0, return_index=True)[1]].tolist())

    def with_edges_as_in_data(self, stretches: Sequence[Stretch], seen: Formula) -> list[Stretch]:
        """Quantile edges lie on rows, so an edge moves by the last digits that the formula differs in."""
        moved = [stretches[0]]
        for stretch in stretches[1:]:
            start = stretch.start
            near = np.abs(self._given - start) <= self.deviation + ROUNDING * abs(start)
            for place in self._distinct(np.flatnonzero(near)):
                self._at_edges.append(place)
                value = value_at(seen, self.row(place))
                if value is not None and self._given[place] >= stretch.start:
                    start = min(start, value)
                elif value is not None:
                    start = max(start, math.nextafter(value, math.inf))
            moved.append(replace(stretch, start=start))
        is_in_order = all(before.start < after.start for before, after in pairwise(moved))
        return moved if is_in_order else list(stretches)

    def _rows_to_compare(self) -> list[int]:
        """Every row agrees with the formula, so these are enough to show a wrong term."""
        in_order = np.argsort(self._given)
        step = -(-len(in_order) // _EXACT_ROWS)
        greatest = int(np.nan_to_num(self._given, nan=-np.inf).argmax())
        return self._distinct(
            np.array([*in_order[::step], greatest, in_order[-1], *self._at_edges])
        )

    @property
    def is_exact(self) -> bool:
        """Whether the column is what the formula gives, but for float64's last places."""
        return self.deviation <= _CANCELLATION * float(np.abs(np.nan_to_num(self._given)).max())

    def require_same_terms(self, before: Model, after: Model, allowed: Fraction) -> None:
        """``after`` has its new joint terms last."""
        derived = before.feature_names.index(self._name)
        sources = {name: before.feature_names.index(name) for name in self._cells}
        for place in self._rows_to_compare():
            row = self.row(place)
            operands = {name: as_operand(value) for name, value in row.items()}
            given = before.features[derived].read(self.given(place))
            for old, new in zip(before.scores, after.scores, strict=True):
                change = -old.features[derived].term(given)
                for name, index in sources.items():
                    change += new.features[index].term(row[name])
                    change -= old.features[index].term(row[name])
                try:
                    change += sum(j.extreme(operands, 1) for j in new.joints[len(old.joints) :])
                except NoValueError:
                    raise InputError(
                        f"its formula has no finite value in row {place + 1} of the data; "
                        "keep it finite with max or clip, and fit again"
                    ) from None
                if abs(change) > allowed:
                    raise InputError(
                        f"by its formula, the score of row {place + 1} of the data moves by "
                        f"{float(change):.3g}, which is more than rounding; write the formula just "
                        "as the column was computed"
                    )
