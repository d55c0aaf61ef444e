"""Finding out how an estimator reads rows that are in another form than the data's."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from xlcverify.formats.tables.sparse_rows import zero_is_missing
from xlcverify.importers import fidelity
from xlcverify.importers.probes import probes
from xlcverify.importers.sample import Sample
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Binned, Numeric
from xlcverify.model.reading_rules import Null, SparseRule
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import nearest_float32

_FLOAT32_SPACING = 2.0**-23
_FLOAT64 = Grid("float64")


def other_nulls(
    names: Mapping[int, str], differing: Callable[[object], Sequence[int]]
) -> dict[str, tuple[Null, ...]]:
    """``differing`` gives the columns in which the steps take a null, but not as the missing value."""
    import pandas as pd

    nulls: dict[Null, object] = {"none": None, "nan": math.nan, "na": pd.NA}
    found: dict[str, tuple[Null, ...]] = {}
    for null, cell in nulls.items():
        for index in differing(cell):
            found[names[index]] = (*found.get(names[index], ()), null)
    return found


def _starts(feature: Numeric) -> list[float]:
    """Of each piece but the first. Under float64 those of bins are their edges, which are quicker to get."""
    if isinstance(feature, Binned) and feature.grid == _FLOAT64:
        return list(map(float, feature.edges))
    return [float(piece.interval.lower or 0) for piece in feature.pieces[1:]]


def _margin(feature: Numeric, outputs: Sequence[Output]) -> Fraction | None:
    """Each rounding of a step moves a value by at most the spacing of the largest number in it."""
    edges = _starts(feature) if outputs else []
    if not edges:
        return None
    errors = [
        (output.roundings + 2) * (max(map(abs, edges)) + output.size / abs(float(output.slope)))
        for output in outputs
        if output.slope and not output.is_raw
    ]
    if errors:
        return Fraction(f"{1.1 * max(errors) * _FLOAT32_SPACING:.1e}")
    are_float32 = all(nearest_float32(edge) == edge for edge in edges)
    return None if are_float32 and feature.grid.inputs == "float64" else Fraction(0)


def with_exact_numbers(model: Model) -> Model:
    """For an estimator that scores a word in a column of numbers, where others raise an error."""
    numbers = (feature.name for feature in model.features if isinstance(feature, Numeric))
    exact = (*model.reading.exact, *numbers)
    return replace(model, reading=replace(model.reading, exact=exact))


def margins(features: Sequence[Feature], cut: Sequence[Output]) -> dict[str, Fraction]:
    """``cut`` are the outputs that are compared with an edge in the width of the input."""
    by_source: dict[int, list[Output]] = {}
    for output in {id(output): output for output in cut}.values():
        by_source.setdefault(output.source, []).append(output)
    found = {
        feature.name: _margin(feature, by_source.get(index, ()))
        for index, feature in enumerate(features)
        if isinstance(feature, Numeric)
    }
    return {name: margin for name, margin in found.items() if margin is not None}


def _sparse_probes(model: Model, probed: Sample, rule: SparseRule) -> Sample:
    """The probes with some cells left out, and some stored as 0."""
    from scipy import sparse

    cells = np.column_stack([probed.column(i) for i in range(len(probed.names))])
    draw = np.random.default_rng(0).random(cells.shape)
    takes_zero = np.array([_reads(feature, 0) for feature in model.features])
    takes_missing = np.array([feature.missing is not None for feature in model.features])
    cells[(draw > 0.85) & takes_zero] = 0
    left_out = (draw < 0.3) & (takes_missing if rule == "missing" else takes_zero)
    left_out |= (cells == 0) & np.array([zero_is_missing(feature) for feature in model.features])
    matrix = sparse.csc_matrix((cells[~left_out], np.nonzero(~left_out)), cells.shape)
    return Sample(probed.names, matrix, sparse=True)


def _reads(feature: Feature, cell: object) -> bool:
    try:
        feature.term(feature.read(cell))
    except InputError:
        return False
    return True


def sparse_rule(model: Model, original: fidelity.Original, sample: Sample) -> SparseRule:
    """The meaning of an unstored cell under which the model agrees with the estimator, if any."""
    probed = probes(model, sample)
    if any(probed.column(i).dtype.kind not in "fiub" for i in range(len(probed.names))):
        return "refused"
    rules: tuple[SparseRule, ...] = ("missing", "zero")
    for rule in rules if sample.unstored or not sample.sparse else reversed(rules):
        trial = replace(model, reading=replace(model.reading, sparse=rule))
        try:
            fidelity.check_reading(trial, original, _sparse_probes(model, probed, rule), "probe")
        except InputError:
            continue
        return rule
    return "refused"
