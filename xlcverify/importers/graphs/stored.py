"""A file's graph and decision as an exact model over its columns, with what to check that against."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.fidelity import Imported
from xlcverify.importers.graphs.checking import Evaluator, FileCheck
from xlcverify.importers.graphs.columns import ColumnProgram
from xlcverify.importers.graphs.decisions import Decision
from xlcverify.importers.graphs.evaluation import Cells, by_column, cells_of, numbers_of
from xlcverify.importers.graphs.features import Domain, FeatureFinder, shortened
from xlcverify.importers.graphs.nodes import Graph, Input
from xlcverify.importers.graphs.rounding import RoundingBound
from xlcverify.importers.graphs.sums import Share, sum_of
from xlcverify.importers.sample import Column, Sample, is_absent, sample_of
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.terms import unused
from xlcverify.model.classifier import Feature, Model, Score, require_within_limits
from xlcverify.model.reading_rules import ReadingRules
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

Bounds = Mapping[str, tuple[Fraction, Fraction]]

_BLANK_TYPES = {"text": object, "boolean": bool, "number": float}


class StoredModel:
    """What can be known of the file before its data is seen. ``names`` is None if it names no columns."""

    is_float32 = False  # The file says which columns are, so the data is read as float64.

    def __init__(
        self,
        graph: Graph,
        decision: Decision,
        find_evaluator: Callable[[], Evaluator | None],
        *,
        is_named: bool,
    ) -> None:
        inputs = graph.inputs
        require_within_limits(len(inputs))
        self.find_evaluator = find_evaluator
        self.inputs, self.decision = inputs, decision
        self.width = len(inputs)
        self.names = [column.name for column in inputs] if is_named else None
        self._sums = [sum_of(score) for score in decision.scores]
        terms = [term for total in self._sums for term in total.terms]
        if not terms:
            raise InputError("its result depends on none of its columns; export it again")
        for term in terms:
            if len(term.columns) > 1:
                one, other = (quoted(inputs[index].name) for index in term.columns)
                raise InputError(
                    f"{term.origin} joins {one} and {other} in another way than by adding them, which is "
                    "not read from a file; import the pipeline itself, or compute the term as a column of its own"
                )
        self._programs = {
            index: ColumnProgram(inputs[index], nodes)
            for index, nodes in by_column([*terms, *graph.required]).items()
        }

    @property
    def outputs(self) -> list[Output]:
        """As much as the reader of a table needs to know of each column."""
        return [
            Output(index, "coded", categories=tuple(program.texts()) or ("(any)",))
            if program.column.kind == "text"
            else Output(index)
            for index, program in self._programs.items()
        ]

    def adopt(self, labels: Iterable[object]) -> None:
        """Take a table's own names for columns, where a converter made identifiers of them."""
        if self.names is None:
            return
        given = [str(label) for label in labels]
        by_identifier: defaultdict[str, list[str]] = defaultdict(list)
        for label in set(given).difference(self.names):
            by_identifier[re.sub(r"[^\w+]|^(?=[0-9])", "_", label)].append(label)
        for index in (index for index, name in enumerate(self.names) if name not in given):
            if len(matches := by_identifier[self.names[index]]) == 1:
                self.names[index] = matches[0]

    def _sample(self, data: Any, feature_names: Sequence[str] | None) -> Sample:
        """Without data, it is one row from which only probes are built."""
        if data is None:
            columns = [np.zeros(1, _BLANK_TYPES[column.kind]) for column in self.inputs]
            blank = sample_of(np.zeros((1, self.width)), self.names, self.width, feature_names)
            return replace(blank, source=columns, given=None)
        if hasattr(data, "toarray"):
            data = data.toarray()
        self.adopt(getattr(data, "columns", ()))
        sample = sample_of(data, self.names, self.width, feature_names)
        for column, name in zip(self.inputs, sample.names, strict=True):
            column.name = name
        columns = list(sample.source)
        for index in self._programs:
            self._note_type(self.inputs[index], columns[index])
            if self.inputs[index].kind == "number":
                columns[index] = numbers_of(self.inputs[index], columns[index])
        return replace(sample, source=columns)

    @staticmethod
    def _note_type(column: Input, cells: Column) -> None:
        present = cells[~is_absent(cells)]
        if column.kind == "text" and not all(isinstance(cell, str) for cell in present):
            raise InputError(f"column {quoted(column.name)} takes text; give it as text")
        if column.kind != "number":
            return
        if cells.dtype.kind in "Mm" or np.isinf(numbers_of(column, present)).any():
            raise InputError(f"column {quoted(column.name)} takes finite numbers; correct the data")
        if column.whole and (numbers_of(column, present) % 1).any():
            raise InputError(
                f"it takes {quoted(column.name)} as whole numbers, and the data has fractions; round them"
            )
        column.whole |= cells.dtype.kind in "iub" and np.unique(cells).tolist() == [0, 1]

    def _domain(
        self, index: int, cells: Column | None, ends: Sequence[Any], unseen: bool
    ) -> Domain:
        column = self.inputs[index]
        numbers = np.array([], float)
        if column.kind == "number":
            numbers = numbers_of(column, np.array(ends, object))
            if cells is not None:
                numbers = np.concatenate([numbers, cells[~np.isnan(cells)]])
        has_missing = cells is None or bool(is_absent(cells).any())
        texts = []
        if column.kind == "text" and cells is not None:
            texts = list(dict.fromkeys(cells[~is_absent(cells)].tolist()))
        return Domain(numbers, texts, missing=unseen or has_missing, unseen=unseen)

    def _model(self, sample: Sample, domains: Mapping[int, Domain]) -> Model:
        features: list[list[Feature]] = [[] for _ in self._sums]
        biases = [total.constant for total in self._sums]
        bound, limits = RoundingBound(self.decision, self._sums), {}
        exact: list[str] = []
        for index, name in enumerate(sample.names):
            if index not in self._programs:
                for own in features:
                    own.append(unused(name))
                continue
            program = self._programs[index]
            shares = [
                [total.terms.get(n, Share()) for n in program.results] for total in self._sums
            ]
            with located(f"column {quoted(name)}"):
                found = FeatureFinder(name, program, shares, domains[index]).find()
            bound.add(program, shares, found)
            if found.limits != (None, None):
                limits[name] = found.limits
            if found.is_exact:
                exact.append(name)
            for score, own in enumerate(features):
                own.append(found.features[score])
                biases[score] += found.shifts[score]
        scores = tuple(
            Score(shortened(bias), tuple(own)) for bias, own in zip(biases, features, strict=True)
        )
        reading = ReadingRules(limits=limits, exact=tuple(exact))
        return Model(
            self.decision.classes, scores, self.decision.tie, bound.total(), reading=reading
        )

    def cells_in(self, table: Any) -> Cells:
        sample = sample_of(table, self.names, self.width, None)
        return [
            cells_of(column, sample.column(index)) if index in self._programs else None
            for index, column in enumerate(self.inputs)
        ]

    def imported(
        self,
        data: Any,
        evaluator: Evaluator | None,
        *,
        feature_names: Sequence[str] | None,
        bounds: Bounds,
        unseen: bool,
    ) -> Imported:
        """Not yet checked. Its domains reach both the data and the bounds."""
        sample = self._sample(data, feature_names)
        domains = {}
        for index in self._programs:
            cells = None if data is None else sample.column(index)
            domains[index] = self._domain(index, cells, bounds.get(sample.names[index], ()), unseen)
        model = self._model(sample, domains)
        check = FileCheck(
            self.decision, self.inputs, self.cells_in, evaluator, model.rounding_error
        )
        return Imported(model, check.original, sample)
