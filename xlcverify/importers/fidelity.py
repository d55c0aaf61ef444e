"""The check that ends every import: the exact model against the estimator's own answers.

It runs on the user's data, and on seeded probes that take each feature through its bounds, its
categories, its codes, and each edge with the floats beside it. The exact model is evaluated in
float64 here, for speed, so the two may differ by twice the rounding bound.
"""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.sample import Column, Sample, column_of, is_absent
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.errors import InputError, located
from xlcverify.model.numbers import Grid
from xlcverify.model.numeric import Binned, Numeric
from xlcverify.model.text import quoted
from xlcverify.model.trees import Split, Tree, splits_of

_PROBES = 64
_TREE_PROBES = 2048  # A leaf is reached only by a combination of values.
_CHUNK_CELLS = 1 << 24
_PARSERS: dict[str, Callable[[str], object]] = {
    "str": str,
    "int": int,
    "float": float,
    "bool": lambda text: text == "True",
}


@dataclass(frozen=True)
class Original:
    """The estimator's own scores of a table, a column each if there are several, and its class's index."""

    scores: Callable[[Any], Any]
    decisions: Callable[[Any], Any]


def unfit(what: str, error: Exception) -> InputError:
    reason = str(error).partition("\n")[0]
    return InputError(f"the estimator cannot take {what} ({reason}); give rows that it can predict")


def original_value(feature: Categorical, label: str) -> object:
    return _PARSERS[feature.types.get(label, "str")](label)


def _probe_values(feature: Feature, like: Column, *, unused: bool) -> list[object]:
    values: list[object]
    if isinstance(feature, Categorical):
        if unused:
            return list(like[:1])
        values = [original_value(feature, label) for label in feature.weights]
        if feature.other is not None:
            numbers = [abs(value) for value in values if isinstance(value, int | float)]
            values.append(
                3 * max(numbers) + 2 if len(numbers) == len(values) else feature.unlisted_label
            )
    else:
        ends = {
            end
            for p in feature.pieces
            for end in (p.interval.lower, p.interval.upper)
            if end is not None
        }
        if isinstance(feature, Binned):
            grid = feature.grid if feature.grid.discrete else Grid("float64")
            ends = {grid.beside(e, way, strictly=True) for e in ends for way in (-1, 1)} | ends or {
                Fraction(0)
            }
        values = [float(value) for value in (*sorted(ends), *feature.special)]
    if feature.missing is not None:
        values.append(
            None if like.dtype == object and any(value is None for value in like) else math.nan
        )
    return values


def probes(model: Model, sample: Sample) -> Sample:
    columns = (
        sample.column(i) if not sample.sparse else np.zeros(1, sample.source.dtype)
        for i in range(len(sample.names))
    )
    pairs = [
        (_probe_values(feature, like, unused=feature.name in model.unused), like[:0])
        for feature, like in zip(model.features, columns, strict=True)
    ]
    rows, draw = (
        max(_PROBES if model.is_additive else _TREE_PROBES, *(len(values) for values, _ in pairs)),
        np.random.default_rng(0),
    )
    return sample.with_columns(
        [draw.permutation(np.resize(column_of(values, like), rows)) for values, like in pairs]
    )


def _floats(feature: Numeric, column: Column, absent: Column) -> Column:
    width = np.float32 if feature.grid.inputs == "float32" else np.float64
    return np.where(absent, 0, column).astype(width).astype(float)


def _numeric_terms(feature: Numeric, column: Column) -> Column:
    absent = is_absent(column)
    x = _floats(feature, column, absent)
    if isinstance(feature, Binned):
        starts, side = [float(edge) for edge in feature.edges], feature.closed == "left"
    else:
        starts, side = [float(piece.interval.lower or 0) for piece in feature.pieces[1:]], True
    lines = np.array([(float(piece.weight), float(piece.offset)) for piece in feature.pieces])
    slopes, offsets = lines[np.searchsorted(starts, x, "right" if side else "left")].T
    terms = slopes * x + offsets
    for code, weight in feature.special.items():
        terms[x == float(code)] = float(weight)
    if absent.any():
        terms[absent] = float(feature.term(None))
    return np.asarray(terms)


def _terms(feature: Feature, column: Column) -> Column:
    with located(f"column {quoted(feature.name)} of the data"):
        if isinstance(feature, Numeric):
            return _numeric_terms(feature, column)
        if feature.is_constant:
            return np.full(len(column), float(feature.term(None)))
        cells = np.where(is_absent(column), None, column.astype(object)).tolist()  # type: ignore[call-overload]
        terms = {cell: float(feature.term(feature.read(cell))) for cell in set(cells)}
        return np.array([terms[cell] for cell in cells])


def _values(feature: Feature, column: Column) -> tuple[Column, Column]:
    """A column as a tree sees it: labels or numbers, and which are missing."""
    absent = is_absent(column)
    if isinstance(feature, Categorical):
        cells = np.where(absent, None, column.astype(object)).tolist()  # type: ignore[call-overload]
        labels = {cell: feature.read(cell) for cell in set(cells)}
        return np.array([labels[cell] or "" for cell in cells]), np.array(
            [labels[c] is None for c in cells]
        )
    x = _floats(feature, column, absent)
    return x, absent | np.isin(x, [float(code) for code in feature.special])


def _leaves(tree: Tree, values: Mapping[int, tuple[Column, Column]], rows: int) -> Column:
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


def _scores(score: Score, sample: Sample) -> Column:
    ours = np.full(len(sample), float(score.bias))
    for index, feature in enumerate(score.features):
        ours += _terms(feature, sample.column(index))
    tested = {split.feature for split in splits_of(score.trees)}
    values = {index: _values(score.features[index], sample.column(index)) for index in tested}
    return sum((_leaves(tree, values, len(sample)) for tree in score.trees), ours)


def _compare(model: Model, original: Original, sample: Sample, what: str, first: int) -> None:
    ours = np.column_stack([_scores(score, sample) for score in model.scores])
    try:
        with warnings.catch_warnings(action="ignore"):
            table = sample.table()
            theirs, decisions = (
                np.asarray(original.scores(table), float),
                np.asarray(original.decisions(table)),
            )
    except (ValueError, TypeError, IndexError) as error:
        raise unfit(f"the {what}s", error) from None
    allowed = 2 * float(model.rounding_error or 0)
    theirs, decisions = theirs.reshape(ours.shape), decisions.astype(int)
    rivals = ours if len(model.scores) > 1 else np.column_stack([-ours, ours])
    behind = rivals.max(axis=1) - rivals[np.arange(len(ours)), decisions]
    wrong = ~(np.abs(ours - theirs) <= allowed).all(axis=1) | (behind > 2 * allowed)
    if wrong.any():
        row = int(wrong.argmax())
        exact, own = (", ".join(f"{x:.17g}" for x in scores[row]) for scores in (ours, theirs))
        raise InputError(
            f"the import failed its check on {what} {first + row + 1}: the exact model scores {exact}, and the "
            f"estimator {own} for {quoted(model.classes[decisions[row]])}, where rounding allows "
            f"{allowed:.2g}; check that the data has the types that it was fitted with"
        )


def check(model: Model, original: Original, sample: Sample, *, with_data: bool = True) -> None:
    step = len(sample) if sample.sparse else max(1, _CHUNK_CELLS // len(sample.names))
    for start in range(0, len(sample) if with_data else 0, step):
        _compare(model, original, sample.rows(start, start + step), "data row", start)
    _compare(model, original, probes(model, sample), "probe", 0)
