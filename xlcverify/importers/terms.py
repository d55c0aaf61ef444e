"""One exact feature for each input column, from its traced outputs and what probing found."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from xlcverify.formats.tables.containers import plain_cell
from xlcverify.importers.formulas.features import binned, weighed
from xlcverify.importers.formulas.floats import FLOAT32, FLOAT64
from xlcverify.importers.formulas.graph import Node
from xlcverify.importers.formulas.integers import unwrapped
from xlcverify.importers.formulas.rounding import Rounding
from xlcverify.importers.formulas.shapes import Shape, Survey, rounding_for
from xlcverify.importers.probes import unseen_value
from xlcverify.importers.sample import Column, is_absent, values_of
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.scikit_learn.probing import Reading, Staircase
from xlcverify.model.categorical import Categorical, label_of
from xlcverify.model.category_types import type_of
from xlcverify.model.classifier import require_distinct
from xlcverify.model.estimator_categories import null_of
from xlcverify.model.grid import Grid, Inputs
from xlcverify.model.numeric import ZERO, Numeric, Piecewise, Real, Segment
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted


def unused(name: str) -> Categorical:
    """A column that the estimator ignores."""
    return Categorical(name, {"(any)": ZERO}, other=ZERO, missing=ZERO)


def categorical(
    name: str,
    values: Sequence[object],
    terms: Sequence[Fraction],
    other: Fraction | None,
    missing: Fraction | None,
) -> Categorical:
    values = [float(v) if isinstance(v, np.floating) else plain_cell(v) for v in values]
    labels = [str(label_of(value)) for value in values]
    if all(isinstance(v, datetime) and str(v).endswith(" 00:00:00") for v in values):
        labels = [label.removesuffix(" 00:00:00") for label in labels]
    require_distinct("category", labels)
    missing = (
        None if "" in labels else missing
    )  # In a table an empty cell can mean only one of them.
    kinds = zip(labels, map(type_of, values), strict=True)
    types = {label: kind for label, kind in kinds if kind != "str"}
    return Categorical(name, dict(zip(labels, terms, strict=True)), other, missing, types)


@dataclass
class Term:
    """A column on its way to being a feature. ``size`` grows to bound the sums that it goes into.

    ``error`` bounds what the rounding within its formulas does to the score.
    """

    name: str
    data: Column
    outputs: Mapping[int, Output]
    weights: Sequence[Fraction]
    sizes: Sequence[float]
    size: float = 0.0
    shift: Fraction = field(default=ZERO)
    usual_null: object = math.nan
    error: float = 0.0

    def __post_init__(self) -> None:
        """Only the distinct values and the extremes are needed, so the column is not kept."""
        absent = is_absent(self.data)
        self.absent: list[object] = []
        if absent.any():
            self.absent += [None] if any(v is None for v in self.data[absent]) else []
            self.absent += [math.nan] if any(v is not None for v in self.data[absent]) else []
            self.data = self.data[~absent]
        if self.data.dtype != object:
            self.data = np.unique(self.data)

    @cached_property
    def is_categorical(self) -> bool:
        if (
            any(output.form == "coded" for output in self.outputs.values())
            or self.data.dtype == bool
        ):
            return True
        if self.data.dtype.kind in "fiu":
            return False
        if self.has_formula or self.is_untraced:
            return any(isinstance(value, str | bool) for value in self.data)
        return not any(o.form == "linear" or o.edges for o in self.outputs.values())

    @cached_property
    def has_formula(self) -> bool:
        return any(output.form == "formula" for output in self.outputs.values())

    @cached_property
    def is_untraced(self) -> bool:
        return any(output.form == "tabled" for output in self.outputs.values())

    @property
    def is_whole(self) -> bool:
        return not (np.asarray(self.data, float) % 1).any()

    @cached_property
    def lists_every_case(self) -> bool:
        """Whether, as far as is known, the steps treat alike all the values that are not its categories."""
        is_partial = any(output.is_partial for output in self.outputs.values())
        return not (is_partial or self.has_formula or self.data.dtype == bool)

    @cached_property
    def grid(self) -> Grid:
        flag = self.data.dtype.kind in "iu" and self.data.tolist() == [0, 1]
        inputs: Inputs = "float32" if self.data.dtype == np.float32 else "float64"
        return Grid(inputs, flag and (bool(self._linear) or self.has_formula))

    @cached_property
    def codes(self) -> list[Any]:
        return list(
            dict.fromkeys(code for output in self.outputs.values() for code in output.codes)
        )

    @cached_property
    def _linear(self) -> dict[int, Output]:
        return {place: output for place, output in self.outputs.items() if output.form == "linear"}

    @cached_property
    def categories(self) -> list[object]:
        known = [
            value
            for output in {id(o): o for o in self.outputs.values()}.values()
            for value in output.categories
        ]
        if self.data.dtype == bool:
            return [value for value in (False, True) if value in known or not known]
        if any(output.is_partial or output.lists_data for output in self.outputs.values()):
            known += values_of(self.data)
        present = (value for value in (*known, *self.codes) if not null_of(plain_cell(value)))
        return list(dict.fromkeys(present)) or list(dict.fromkeys(values_of(self.data)))

    @cached_property
    def null(self) -> object:
        """The null that an empty cell stands for: the data's, or else the one that was fitted."""
        fitted = (c for o in self.outputs.values() for c in o.categories if c is None or c != c)
        usual = self.usual_null if self.data.dtype == object and self.is_categorical else math.nan
        return next(chain(self.absent, fitted), usual)

    def unseen(self) -> object:
        """A value of the column's type that is none of its categories."""
        return unseen_value(self.categories)

    def value(self, reading: Reading) -> Fraction:
        if not reading:
            return ZERO
        self.size = max(self.size, sum(self.sizes[place] * abs(z) for place, z in reading.items()))
        first, *others = (
            self.weights[p] if z == 1 else self.weights[p] * Fraction(z) for p, z in reading.items()
        )
        return sum(others, first)

    def staircase(self) -> Staircase | None:
        stepped = {
            place: output for place, output in self.outputs.items() if output.form == "stepped"
        }
        edges = sorted({edge for output in stepped.values() for edge in output.edges})
        return Staircase(edges, set(stepped), set(self.codes), self.grid) if edges else None

    def bounds(self) -> tuple[Fraction, Fraction]:
        if self.data.dtype.kind in "Mm":
            raise InputError(
                "it holds dates or durations, which the estimator takes as bare counts; "
                "turn it into a number, such as days, and fit again"
            )
        try:
            values = self.data.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"the estimator takes numbers here ({error}); correct the data"
            ) from None
        values = values[~np.isin(values, self.codes)] if self.codes else values
        if not len(values) or not np.isfinite(values).all():
            raise InputError(
                "the data has no values, or infinite ones, to take bounds from; correct it"
            )
        return Fraction(values.min()), Fraction(values.max())

    @property
    def graphs(self) -> dict[int, Node]:
        return {place: output.graph for place, output in self.outputs.items()}

    def rounding(self) -> Rounding:
        """NumPy's functions of small integers give float32."""
        inputs = FLOAT32 if self.grid.inputs == "float32" else FLOAT64
        is_small = self.data.dtype.kind in "iu" and self.data.dtype.itemsize < 4
        return rounding_for(self.graphs.values(), inputs, is_narrow=is_small)

    def unwrapped(self) -> tuple[float, float]:
        """The limits within which no arithmetic on an integer column wraps around."""
        nodes = {node for output in self.outputs.values() for node in output.wrapping}
        if self.data.dtype.kind not in "iu" or not nodes:
            return -math.inf, math.inf
        lower, upper = map(float, self.bounds())
        return unwrapped(nodes, self.data.dtype, lower, upper)

    def survey(self, wanted: Sequence[Fraction]) -> Survey:
        """Over the data, and any bounds that the user wants."""
        with located(f"column {quoted(self.name)}"):
            ends = [float(self.grid.rounded(end)) for end in (*self.bounds(), *wanted)]
        codes = {float(self.grid.rounded(Fraction(code))) for code in self.codes}
        return Survey(self.graphs, self.rounding(), (min(ends), max(ends)), codes)

    def beside_numbers(self, missing: Reading | None, coded: Sequence[Reading]) -> dict[str, Any]:
        """A feature's ``missing`` and ``special``."""
        special = {
            self.grid.rounded(Fraction(code)): self.value(reading) - self.shift
            for code, reading in zip(self.codes, coded, strict=True)
        }
        weight = None if missing is None else self.value(missing) - self.shift
        return {"missing": weight, "special": special}

    def shaped(self, shape: Shape, missing: Reading | None, coded: Sequence[Reading]) -> Numeric:
        found = weighed(self.name, self.grid, shape, self.weights, self.sizes)
        self.shift, self.size, self.error = found.shift, found.size, found.error
        return replace(found.feature, **self.beside_numbers(missing, coded))

    def _line_at(self, x: Fraction) -> tuple[Fraction, Fraction]:
        """The slope and offset of the linear outputs at x."""
        slope = offset = ZERO
        for place, output in self._linear.items():
            z = output.slope * x + output.offset
            level = (
                output.low
                if output.low is not None and z <= output.low
                else output.high
                if output.high is not None and z >= output.high
                else None
            )
            slope += self.weights[place] * output.slope if level is None else 0
            offset += self.weights[place] * (output.offset if level is None else level)
        return slope, offset

    def _segments(
        self, lower: Fraction, upper: Fraction, starts: list[Fraction], levels: list[Fraction]
    ) -> list[Segment]:
        """Every bin and every clipped stretch gets a piece, so that widening a bound stays true."""
        grid, cuts = Grid(self.grid.inputs), set(starts)
        for output in self._linear.values():
            if output.low is not None and output.high is not None and output.slope:
                first, last = sorted(
                    (end - output.offset) / output.slope for end in (output.low, output.high)
                )
                cuts |= {grid.beside(first, 1, strictly=True), grid.beside(last, 1, strictly=False)}
        before = [grid.beside(cut, -1, strictly=True) for cut in sorted(cuts)]
        lowers, uppers = [min(lower, before[0]), *sorted(cuts)], [*before, max(upper, *cuts)]
        segments = []
        for low, high in zip(lowers, uppers, strict=True):
            slope, offset = self._line_at(low)
            segments.append(Segment(low, high, slope, offset + levels[bisect_right(starts, low)]))
        return segments

    def numeric(
        self,
        stairs: Staircase | None,
        missing: Reading | None,
        coded: Sequence[Reading],
        constant: Reading,
    ) -> Numeric:
        """``constant`` is the column's reading at any ordinary value, for its outputs that never change."""
        steady = {place: z for place, z in constant.items() if place not in self._linear}
        changes, readings = stairs.bins() if stairs else ([], [steady])
        levels = [self.value(reading) for reading in readings]
        common: dict[str, Any] = {"name": self.name, "grid": self.grid}
        is_plain = not changes and all(
            o.low is None and o.high is None for o in self._linear.values()
        )
        if self._linear and is_plain:
            self.shift = self._line_at(ZERO)[1] + levels[0]
        common |= self.beside_numbers(missing, coded)
        if not self._linear:
            return binned(changes, levels, **common)
        lower, upper = self.bounds()
        if is_plain:
            feature: Numeric = Real(
                weight=self._line_at(ZERO)[0], lower=lower, upper=upper, **common
            )
        else:
            segments = self._segments(lower, upper, [Fraction(high) for _, high in changes], levels)
            common["grid"] = Grid(self.grid.inputs)
            feature = Piecewise(segments=tuple(segments), **common)
            lower, upper = segments[0].lower, segments[-1].upper
        reach = float(max(-lower, upper))
        self.size += sum(
            self.sizes[p] * (abs(float(o.slope)) * reach + o.size) for p, o in self._linear.items()
        )
        return feature
