"""What the fitted steps give a joint term for chosen values of one of its columns."""

import math
import warnings
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from xlcverify.importers.formulas.graph import Node
from xlcverify.importers.joints.evaluation import InputsOf, LeafValues, evaluated
from xlcverify.importers.sample import Sample, column_of
from xlcverify.importers.terms import Term, categorical
from xlcverify.model.blocks.formulas import Call, Formula, Is


class Lookup(NamedTuple):
    """A graph's value for each category. The last two are NaN where it has none."""

    by_label: dict[str, float]
    other: float
    missing: float


class Columns:
    """The other columns keep the values of the data's first row."""

    def __init__(self, terms: Mapping[int, Term], sample: Sample, inputs_of: InputsOf) -> None:
        self.terms, self._first, self._inputs_of = terms, sample.rows([0]), inputs_of
        self._asked: dict[tuple[int, str], LeafValues | None] = {}

    def _leaves(self, source: int, values: Sequence[object]) -> LeafValues:
        first = self._first
        columns = [first.column(index).repeat(len(values)) for index in range(len(first.names))]
        columns[source] = column_of(values, first.column(source))
        return LeafValues(self._inputs_of, first.with_columns(columns).table())

    def _values(self, graph: Node, source: int, case: str, values: Sequence[object]) -> list[float]:
        if (source, case) not in self._asked:
            self._asked[source, case] = self._leaves(source, values)
        if (leaves := self._asked[source, case]) is not None:
            try:
                with warnings.catch_warnings(action="ignore"):
                    return list(map(float, np.broadcast_to(evaluated(graph, leaves), len(values))))
            except MemoryError:
                raise
            except Exception:  # noqa: BLE001 - a user's own step may refuse a value in any way
                self._asked[source, case] = None
        return [math.nan] * len(values)

    def if_missing(self, graph: Node, source: int) -> float:
        return self._values(graph, source, "missing", [self.terms[source].null])[0]

    def at_a_number(self, graph: Node, source: int) -> float:
        return self._values(graph, source, "number", [float(self.terms[source].bounds()[0])])[0]

    def lookup(self, graph: Node, source: int, *, unseen: bool) -> Lookup:
        term = self.terms[source]
        zeros = [Fraction(0)] * len(term.categories)
        labels = categorical(term.name, term.categories, zeros, None, None).weights
        values = self._values(graph, source, "categories", term.categories)
        other = math.nan
        if unseen and term.lists_every_case:
            (other,) = self._values(graph, source, "other", [term.unseen()])
        return Lookup(dict(zip(labels, values, strict=True)), other, self.if_missing(graph, source))


def _total(addends: Sequence[Formula]) -> Formula:
    """In halves, so that many categories make no deep formula."""
    if len(addends) == 1:
        return addends[0]
    half = len(addends) // 2
    return Call("+", (_total(addends[:half]), _total(addends[half:])))


def _times(factor: float, formula: Formula) -> Formula:
    return formula if factor == 1 else Call("*", (factor, formula))


def looked_up(name: str, by_label: Mapping[str, float], otherwise: float) -> Formula:
    """At most one addend is not 0, so the sum is exact."""
    apart = {label: value for label, value in by_label.items() if value != otherwise}
    if not apart:
        return otherwise
    addends = [_times(value, Is(name, label)) for label, value in apart.items() if value]
    if otherwise:
        is_apart = _total([Is(name, label) for label in apart])
        addends.append(_times(otherwise, Call("-", (1.0, is_apart))))
    return _total(addends)
