"""An exact model's scores of many rows at once, in float64. Only the import's check uses them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np

from xlcverify.importers.float_curves import curved_terms
from xlcverify.importers.float_joints import joint_terms
from xlcverify.importers.float_terms import alike_features
from xlcverify.importers.sample import Column, Sample, is_absent, values_of
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.curves.feature import Curved
from xlcverify.model.numeric import Numeric, Straight
from xlcverify.model.rows import read_cell
from xlcverify.model.trees import Split, Tree, splits_of
from xlcverify.support.errors import located
from xlcverify.support.text import quoted

_BLOCK_CELLS = 1 << 20
_EXACT_VALUES = 4096  # A curve is worked out exactly for so many, which is enough for its probes.


class Values(NamedTuple):
    """One feature in many rows: floats or labels, and which of them stand for a missing value."""

    cells: Column
    absent: Column


class Table(Protocol):
    """Rows, by the indexes of the model's features. ``unstored`` is what a sparse matrix leaves out."""

    @property
    def unstored(self) -> float: ...

    def __len__(self) -> int: ...

    def values(self, index: int) -> Values: ...

    def numbers(self, indexes: Sequence[int]) -> Any:
        """A column for each of these numeric features, with NaN for a missing value."""


def _as_read(feature: Feature, values: Sequence[Value]) -> Values:
    absent = np.array([value is None for value in values])
    if isinstance(feature, Categorical):
        return Values(np.array(values, object), absent)
    return Values(np.array([float(value or 0) for value in values]), absent)


@dataclass(frozen=True)
class ReadRows:
    """As the row reader gave them."""

    model: Model
    rows: Sequence[Sequence[Value]]
    unstored: float = 0

    def __len__(self) -> int:
        return len(self.rows)

    def values(self, index: int) -> Values:
        return _as_read(self.model.features[index], [row[index] for row in self.rows])

    def numbers(self, indexes: Sequence[int]) -> Any:
        return np.array([[row[index] for index in indexes] for row in self.rows], float)


@dataclass(frozen=True)
class SampleRows:
    """Numbers are taken by NumPy, and each distinct category by the row reader."""

    model: Model
    sample: Sample

    def __len__(self) -> int:
        return len(self.sample)

    @property
    def unstored(self) -> float:
        return self.sample.unstored

    def values(self, index: int) -> Values:
        feature, column = self.model.features[index], self.sample.column(index)
        if isinstance(feature, Numeric):
            absent = is_absent(column)
            width = np.float32 if feature.grid.inputs == "float32" else np.float64
            return Values(np.where(absent, 0, column).astype(width).astype(float), absent)
        cells = values_of(column)
        distinct = dict.fromkeys(cells)
        with located(f"column {quoted(feature.name)} of the data"):
            labels = {cell: read_cell(self.model, feature, cell, typed=True) for cell in distinct}
        return _as_read(feature, [labels[cell] for cell in cells])

    def numbers(self, indexes: Sequence[int]) -> Any:
        if self.sample.sparse:
            return self.sample.source[:, indexes]
        cells = np.empty((len(self), len(indexes)), order="F")
        for place, column in enumerate(map(self.sample.column, indexes)):
            is_plain = column.dtype != object
            cells[:, place] = column if is_plain else np.where(is_absent(column), math.nan, column)
        return cells


def _terms_by_value(feature: Numeric, values: Values) -> Column:
    terms = np.full(len(values.cells), float(feature.term(None)) if values.absent.any() else 0.0)
    distinct, places = np.unique(values.cells[~values.absent], return_inverse=True)
    if isinstance(feature, Curved) and len(distinct) > _EXACT_VALUES:
        own = curved_terms(feature, distinct)
    else:
        own = np.array([float(feature.term(Fraction(x))) for x in distinct.tolist()])
    terms[~values.absent] = own[places]
    return terms


def _terms(feature: Feature, values: Values) -> Column:
    with located(f"column {quoted(feature.name)} of the data"):
        if isinstance(feature, Numeric):
            return _terms_by_value(feature, values)
        labels = values.cells.tolist()
        terms = {label: float(feature.term(label)) for label in dict.fromkeys(labels)}
        return np.array([terms[label] for label in labels])


def _as_trees_see(feature: Feature, values: Values) -> Values:
    if isinstance(feature, Categorical):
        return Values(np.where(values.absent, "", values.cells).astype(str), values.absent)
    is_code = np.isin(values.cells, [float(code) for code in feature.special])
    return Values(values.cells, values.absent | is_code)


def _leaves(tree: Tree, values: Mapping[int, Values], rows: int) -> Column:
    found, pending = np.zeros(rows), [(0, np.arange(rows))]
    while pending:
        place, reaching = pending.pop()
        if not isinstance(node := tree.nodes[place], Split):
            found[reaching] = float(node)
        elif len(reaching):
            x, absent = (part[reaching] for part in values[node.feature])
            passing = np.isin(x, [*node.among]) if node.below is None else x < float(node.below)
            passing = np.where(absent, node.missing, passing)
            pending += (node.yes, reaching[passing]), (node.no, reaching[~passing])
    return found


def _add_straight_terms(model: Model, table: Table, totals: Column) -> None:
    step = max(1, _BLOCK_CELLS // len(table))
    for group in alike_features(model):
        indexes = group[0].indexes
        for start in range(0, len(indexes), step):
            members = range(start, min(start + step, len(indexes)))
            cells = table.numbers(indexes[members.start : members.stop])
            for place, alike in enumerate(group):
                totals[:, place] += alike.total(members, cells, table.unstored)


def _add_joint_terms(model: Model, table: Table, totals: Column) -> None:
    columns = {}
    for index in (index for block in model.blocks for index in block.features):
        feature, (cells, absent) = model.features[index], table.values(index)
        is_number = isinstance(feature, Numeric)
        columns[feature.name] = np.where(absent, math.nan, cells) if is_number else cells
    for place, score in enumerate(model.scores):
        for joint in score.joints:
            totals[:, place] += joint_terms(joint, columns)


def float_scores(model: Model, table: Table) -> Column:
    """A column for each score."""
    totals = np.tile([float(score.bias) for score in model.scores], (len(table), 1))
    _add_straight_terms(model, table, totals)
    if model.scores[0].joints:
        _add_joint_terms(model, table, totals)
    tested = {split.feature for score in model.scores for split in splits_of(score.trees)}
    for_trees: dict[int, Values] = {}
    for index, feature in enumerate(model.features):
        if feature.name in model.unused:
            totals += [float(score.features[index].term(None)) for score in model.scores]
        elif not isinstance(feature, Straight):
            values = table.values(index)
            for place, score in enumerate(model.scores):
                totals[:, place] += _terms(score.features[index], values)
            if index in tested:
                for_trees[index] = _as_trees_see(feature, values)
        elif index in tested:
            for_trees[index] = _as_trees_see(feature, table.values(index))
    for place, score in enumerate(model.scores):
        for tree in score.trees:
            totals[:, place] += _leaves(tree, for_trees, len(table))
    return totals
