"""A whole-number column whose function has no formula, as a table of what the steps give each value."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

import numpy as np

from xlcverify.importers.fidelity import Original, check_columns
from xlcverify.importers.formulas.refusals import UntraceableError
from xlcverify.importers.sample import Column, Sample
from xlcverify.importers.scikit_learn.probing import Prober, Reading
from xlcverify.importers.surveys import Bounds
from xlcverify.importers.terms import Term
from xlcverify.model.classifier import Model
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Numeric, Piecewise, Segment
from xlcverify.support.text import quoted

MAX_VALUES = 100_000
MAX_RUNS = 5_000
_SWEPT_AT_RANDOM = 4000


class OnlySomeNumbersError(Exception):
    """The steps refuse some whole numbers between the bounds, so they take the column for categories."""


def _no_table(term: Term, why: str) -> UntraceableError:
    reason = next(output.untraced for output in term.outputs.values() if output.untraced)
    return UntraceableError(
        f"{reason}, and {quoted(term.name)} {why}; write the step with the operations that "
        "docs/transforms.md lists"
    )


class ValueTable:
    """``runs`` are the stretches of whole numbers to which the steps give the same outputs."""

    def __init__(self, term: Term, prober: Prober, index: int, wanted: Sequence[Fraction]) -> None:
        ends = [*term.bounds(), *wanted]
        if not term.is_whole or any(end.denominator != 1 for end in ends):
            raise _no_table(term, "is not all whole numbers, which could be tried one by one")
        if max(ends) - min(ends) >= MAX_VALUES or max(map(abs, ends)) > 2**24:
            raise _no_table(term, f"is too large to try each value, past {MAX_VALUES:,} or ±2**24")
        values = [x for x in range(int(min(ends)), int(max(ends)) + 1) if x not in term.codes]
        try:
            readings = prober.read({index: values})[index]
        except (ValueError, TypeError):
            raise OnlySomeNumbersError from None
        self.runs: list[tuple[int, int, Reading]] = []
        for reading, alike in groupby(zip(values, readings, strict=True), lambda pair: pair[1]):
            run = [value for value, _ in alike]
            self.runs.append((run[0], run[-1], reading))
        if len(self.runs) > MAX_RUNS:
            raise _no_table(term, f"would need a table of over {MAX_RUNS:,} different outputs")

    def feature(self, term: Term, missing: Reading | None, coded: Sequence[Reading]) -> Piecewise:
        segments = tuple(
            Segment(Fraction(first), Fraction(last), ZERO, term.value(reading))
            for first, last, reading in self.runs
        )
        grid = Grid(term.grid.inputs, integer=True)
        extras = term.beside_numbers(missing, coded)
        return Piecewise(name=term.name, grid=grid, segments=segments, **extras)


def limited(model: Model, terms: Iterable[Term], bounds: Bounds) -> Model:
    """These columns were only tried, so no row may go beyond the numbers that they were tried on."""
    limits = dict(model.reading.limits)
    for term in terms:
        if not term.is_categorical:
            ends = [*term.bounds(), *map(term.grid.rounded, bounds.get(term.name, ()))]
            least, greatest = limits.get(term.name, (None, None))
            limits[term.name] = (
                min(ends) if least is None else max(least, min(ends)),
                max(ends) if greatest is None else min(greatest, max(ends)),
            )
    return replace(model, reading=replace(model.reading, limits=limits))


def _swept_numbers(model: Model, index: int, data: Column) -> list[Column]:
    feature = model.features[index]
    least, greatest = model.reading.limits.get(feature.name, (None, None))
    if not isinstance(feature, Numeric) or least is None or greatest is None:
        return []
    whole = np.linspace(math.ceil(least), math.floor(greatest), MAX_VALUES).round()
    whole = np.unique(whole[(whole >= float(least)) & (whole <= float(greatest))])
    sweeps = [whole.astype(data.dtype if data.dtype.kind == "f" else np.int64)]
    if not feature.grid.integer:
        drawn = np.random.default_rng(0).uniform(float(least), float(greatest), _SWEPT_AT_RANDOM)
        sweeps.append(drawn.astype(np.float32 if feature.grid.inputs == "float32" else np.float64))
    return [numbers for numbers in sweeps if len(numbers)]


def check_sweep(model: Model, original: Original, sample: Sample, index: int) -> None:
    """Compares the model with the estimator at every whole number of one column, and at many others."""
    first = sample.rows([0])
    for numbers in _swept_numbers(model, index, first.column(index)):
        columns = [np.repeat(first.column(at), len(numbers)) for at in range(len(sample.names))]
        columns[index] = numbers
        check_columns(model, original, sample.with_columns(columns), "probe")
