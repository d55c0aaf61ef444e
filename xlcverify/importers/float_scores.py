"""An exact model's scores of many rows at once, in float64. Only the import's check uses them."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from xlcverify.importers.sample import Column, Sample, is_absent, values_of
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.numeric import ZERO, Binned, Numeric, Piece, Piecewise, Straight
from xlcverify.model.rows import read_cell
from xlcverify.model.trees import Split, Tree, splits_of
from xlcverify.support.errors import located
from xlcverify.support.text import quoted


class Values(NamedTuple):
    """One feature in many rows: floats or labels, and which of them stand for a missing value."""

    cells: Column
    absent: Column


def values_as_read(feature: Feature, values: Sequence[Value]) -> Values:
    absent = np.array([value is None for value in values])
    if isinstance(feature, Categorical):
        return Values(np.array(values, object), absent)
    return Values(np.array([float(value or 0) for value in values]), absent)


def values_in_sample(model: Model, sample: Sample, index: int) -> Values:
    """Numbers are taken by NumPy, and each distinct category by the row reader."""
    feature, column = model.features[index], sample.column(index)
    if isinstance(feature, Numeric):
        absent = is_absent(column)
        width = np.float32 if feature.grid.inputs == "float32" else np.float64
        return Values(np.where(absent, 0, column).astype(width).astype(float), absent)
    cells = values_of(column)
    distinct = dict.fromkeys(cells)
    with located(f"column {quoted(feature.name)} of the data"):
        labels = {cell: read_cell(model, feature, cell, typed=True) for cell in distinct}
    return values_as_read(feature, [labels[cell] for cell in cells])


def _exact_terms(feature: Numeric, values: Values) -> Column:
    terms = np.full(len(values.cells), float(feature.term(None)) if values.absent.any() else 0.0)
    distinct, places = np.unique(values.cells[~values.absent], return_inverse=True)
    own = np.array([float(feature.term(Fraction(x))) for x in distinct.tolist()])
    terms[~values.absent] = own[places]
    return terms


def _line(piece: Piece, is_segment: bool) -> tuple[float, float, float]:
    """A slope, and a point. A segment may be so steep that its height at 0 would swamp its values."""
    origin = (piece.interval.lower or ZERO) if is_segment else ZERO
    return float(piece.weight), float(origin), float(piece.at(origin))


def _numeric_terms(feature: Numeric, values: Values) -> Column:
    if not isinstance(feature, Straight):
        return _exact_terms(feature, values)
    if isinstance(feature, Binned):
        starts, is_left = [float(edge) for edge in feature.edges], feature.closed == "left"
    else:
        starts, is_left = [float(piece.interval.lower or 0) for piece in feature.pieces[1:]], True
    lines = np.array([_line(piece, isinstance(feature, Piecewise)) for piece in feature.pieces])
    places = np.searchsorted(starts, values.cells, "right" if is_left else "left")
    slopes, origins, heights = lines[places].T
    terms = slopes * (values.cells - origins) + heights
    for code, weight in feature.special.items():
        terms[values.cells == float(code)] = float(weight)
    if values.absent.any():
        terms[values.absent] = float(feature.term(None))
    return np.asarray(terms)


def _terms(feature: Feature, values: Values) -> Column:
    with located(f"column {quoted(feature.name)} of the data"):
        if isinstance(feature, Numeric):
            return _numeric_terms(feature, values)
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


def float_scores(model: Model, values_at: Callable[[int], Values], rows: int) -> Column:
    """A column for each score. ``values_at`` gives a feature's values by its index."""
    tested = {split.feature for score in model.scores for split in splits_of(score.trees)}
    totals = np.tile([float(score.bias) for score in model.scores], (rows, 1))
    for_trees: dict[int, Values] = {}
    for index, feature in enumerate(model.features):
        if feature.name in model.unused:
            totals += [float(score.features[index].term(None)) for score in model.scores]
            continue
        values = values_at(index)
        for place, score in enumerate(model.scores):
            totals[:, place] += _terms(score.features[index], values)
        if index in tested:
            for_trees[index] = _as_trees_see(feature, values)
    for place, score in enumerate(model.scores):
        for tree in score.trees:
            totals[:, place] += _leaves(tree, for_trees, rows)
    return totals
