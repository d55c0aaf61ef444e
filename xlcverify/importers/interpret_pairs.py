"""InterpretML's ``ExplainableBoostingClassifier`` with interactions, as one tree for each of its terms.

A term is a table with an axis for each of its inputs. Along an axis come the missing value, each bin
or category, and last the unseen values. Its tree halves one axis after another until one cell is left.
A model has either terms or trees, so the terms of one input become trees too.
"""

import copy
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xlcverify.importers.interpret import coded_input, is_explainable, require_sound, typed_labels
from xlcverify.importers.sample import Sample, is_absent
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.scikit_learn.wrappers import Parts
from xlcverify.importers.trees.ensemble import Ensemble
from xlcverify.importers.trees.nodes import Nodes, Test, grown
from xlcverify.importers.trees.sums import (
    Boundary,
    logistic_boundary,
    require_two_classes,
    summing_error,
)
from xlcverify.support.text import quoted


def has_pair_terms(head: Any) -> bool:
    return is_explainable(head) and any(len(own) > 1 for own in getattr(head, "term_features_", ()))


class _Cells(NamedTuple):
    """The values of one input that share the ``place`` along an axis: some codes, or numbers from ``start``."""

    place: int
    start: float = math.nan
    codes: frozenset[int] | None = None


class _Part(NamedTuple):
    """What is left of a table, and of its first axis if that has been split already."""

    table: Any
    inputs: tuple[int, ...]
    cells: Sequence[_Cells] | None = None


def _number_cells(table: Any, cuts: Sequence[float]) -> list[_Cells]:
    """The missing value, and then each run of bins with the same scores."""
    cells = [_Cells(0), _Cells(1, -math.inf)]
    for place, cut in enumerate(cuts, 2):
        if not np.array_equal(table[place], table[place - 1]):
            cells.append(_Cells(place, cut))
    return cells


def _category_cells(table: Any, places: Sequence[int]) -> list[_Cells]:
    """``places`` has each code's place. Those with the same scores go together."""
    alike: dict[bytes, list[int]] = {}
    for code, place in enumerate(places):
        alike.setdefault(table[place].tobytes(), []).append(code)
    return [_Cells(places[codes[0]], codes=frozenset(codes)) for codes in alike.values()]


def _halves(index: int, cells: Sequence[_Cells]) -> tuple[Test, Sequence[_Cells], Sequence[_Cells]]:
    left, right = cells[: len(cells) // 2], cells[len(cells) // 2 :]
    if cells[0].codes is not None:
        codes = frozenset(code for cell in right for code in cell.codes or ())
        return Test(index, 0.0, True, codes), left, right
    if math.isnan(cells[0].start):
        return Test(index, math.inf, missing_left=False), cells[1:], cells[:1]
    return Test(index, right[0].start, missing_left=False), left, right


class PairTerms(Ensemble):
    """The trees get a category as a code: 0 if it is missing, then its labels, and last any other."""

    scores_words = True

    def __init__(self, parts: Parts, threshold: float | None) -> None:
        booster = self.estimator = parts.head
        require_sound(booster)
        self.names = list(map(str, booster.feature_names_in_))
        self.width, self.classes = len(self.names), booster.classes_
        if self.names == [f"feature_{index:04}" for index in range(self.width)]:
            self.names = None  # It made these up.
        self._labels = {
            index: list(dict.fromkeys(label for level in levels for label in level))
            for index, levels in enumerate(booster.bins_)
            if levels and isinstance(levels[0], dict)
        }
        self._used = {index for inputs in booster.term_features_ for index in inputs}
        self.bases = np.ravel(booster.intercept_).tolist()
        terms = list(zip(booster.term_features_, booster.term_scores_, strict=True))
        self.trees = [
            [self._tree(inputs, self._of_class(table, place)) for inputs, table in terms]
            for place in range(len(self.bases))
        ]
        moved, boundary = parts.threshold(threshold), Boundary(0.0, "negative")
        require_two_classes(booster, len(self.bases), moved)
        if moved is not None:
            if moved.probability and booster.link_ != "logit":
                why = f"its link is {quoted(booster.link_)}"
                raise refusal(booster, why, "set the threshold on decision_function")
            boundary = logistic_boundary(moved, 1.0)
        self.cut, self.tie = boundary.cut, boundary.tie
        self.error = summing_error(booster, self.bases, self.trees, boundary)

    def _of_class(self, table: Any, place: int) -> Any:
        return table[..., place] if len(self.bases) > 1 else table

    def _axis(self, table: Any, index: int, order: int) -> list[_Cells]:
        """A term of ``order`` inputs has coarser bins than a term of fewer."""
        levels = self.estimator.bins_[index]
        bins = levels[min(order, len(levels)) - 1]
        if index not in self._labels:
            return _number_cells(table, bins.tolist())
        listed = (bins.get(label, -1) for label in self._labels[index])
        return _category_cells(table, [0, *listed, -1])

    def _tree(self, inputs: Sequence[int], table: Any) -> Nodes:
        def describe(part: _Part) -> Fraction | tuple[Test, _Part, _Part]:
            while part.inputs:
                cells = part.cells or self._axis(part.table, part.inputs[0], len(inputs))
                if len(cells) > 1:
                    test, left, right = _halves(part.inputs[0], cells)
                    return test, part._replace(cells=left), part._replace(cells=right)
                part = _Part(part.table[cells[0].place], part.inputs[1:])
            return Fraction(float(part.table))

        return grown(_Part(table, tuple(inputs)), describe, 2 * table.size)

    def outputs(self, given: list[Output], sample: Sample | None) -> list[Output]:
        found = list(given)
        for index, labels in self._labels.items():
            if given[index].form not in ("coded", "stepped"):
                # Only the data can say whether the category 1 was a number or text.
                data = np.zeros(0) if sample is None else sample.column(given[index].source)
                categories = typed_labels(labels, data)
                found[index] = coded_input(self.estimator, index, given[index], categories)
        return found

    def _codes(self, table: Any) -> Any:
        """By the classifier's own reading of categories: a copy of it looks up the codes as its scores."""
        coder = copy.copy(self.estimator)
        coder.bins_ = list(coder.bins_)
        for index, labels in self._labels.items():
            coder.bins_[index] = [{label: code for code, label in enumerate(labels, 1)}]
        coder.term_features_ = [(index,) for index in self._labels]
        coder.term_scores_ = [np.arange(len(labels) + 2.0) for labels in self._labels.values()]
        coder.intercept_ = np.zeros(1)
        return coder.eval_terms(table)

    def inputs(self, table: Any) -> Any:
        cells = table.toarray() if hasattr(table, "toarray") else np.asarray(table, object)
        found = np.zeros(cells.shape)
        for index in self._used - self._labels.keys():
            found[:, index] = np.where(is_absent(cells[:, index]), math.nan, cells[:, index])
        if self._labels:
            found[:, list(self._labels)] = self._codes(table)
        return found

    def raw_scores(self, table: Any) -> Any:
        return self.estimator.decision_function(table)
