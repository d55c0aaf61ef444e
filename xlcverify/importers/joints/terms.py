"""The joint terms of an import, with the limits within which they and their rounding bound hold."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xlcverify.formats.models.block_entries import MAX_JOINTS
from xlcverify.importers.formulas.floats import FLOAT32, FLOAT64
from xlcverify.importers.formulas.graph import Node
from xlcverify.importers.joints.columns import Columns
from xlcverify.importers.joints.gaps import needed
from xlcverify.importers.joints.integers import with_integer_types
from xlcverify.importers.joints.jumps import Broken, broken_line
from xlcverify.importers.joints.ranges import Box, Ranges, widest
from xlcverify.importers.joints.refusals import ADD_BEFORE, refused
from xlcverify.importers.joints.splitting import Split, Weight, Weights
from xlcverify.importers.joints.translation import NoJointError, Translator
from xlcverify.importers.sample import Sample
from xlcverify.importers.scikit_learn.outputs import sources_in
from xlcverify.importers.scikit_learn.probing import Prober, Reading
from xlcverify.importers.surveys import Bounds
from xlcverify.importers.terms import Term
from xlcverify.model.blocks.formulas import Formula, Range, names_in
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.blocks.partition import MAX_CASES, MAX_FEATURES, require_valid_blocks
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.numeric import Numeric
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

_MOST_GROWTH = 1000  # Of a formula's rounding error, from the bounds to the limits.
_FEWER = "multiply fewer columns, such as in a ColumnTransformer with a step for each group, and fit again"


class Joined(NamedTuple):
    """``size`` bounds what the joint terms add to the estimator's sums, and ``error`` their own rounding."""

    score: Score
    size: float
    error: float


class _ProberWithinLimits(Prober):
    """A column's own term is probed far out, where a joint term might make the steps fail."""

    limits: Mapping[int, Range] = {}

    def _within(self, index: int, value: object) -> object:
        if index not in self.limits or not isinstance(value, int | float) or math.isnan(value):
            return value
        return min(max(value, self.limits[index].low), self.limits[index].high)

    def read(self, asked: Mapping[int, Sequence[object]]) -> dict[int, list[Reading]]:
        return super().read({i: [self._within(i, x) for x in own] for i, own in asked.items()})


def _range_of(term: Term, wanted: Sequence[Fraction]) -> Range:
    with located(f"column {quoted(term.name)}"):
        ends = [float(term.grid.rounded(end)) for end in (*term.bounds(), *wanted)]
    ends += [float(code) for code in term.codes if not isinstance(code, str)]
    return Range(min(ends), max(ends))


def _require_numbers(split: Split, numeric: Mapping[int, Term]) -> None:
    """A trace cannot tell ``a == b`` of two texts from that of two numbers."""
    for piece in split.pieces:
        for term in (numeric[source] for source in sources_in(piece) if source in numeric):
            try:
                np.asarray(term.data, float)
            except ValueError:
                why = f"it takes {quoted(term.name)} as a number or compares it with a column, and that holds text"
                raise refused(piece, why, ADD_BEFORE) from None
            except TypeError:
                continue  # Reading the column says what is wrong with it.


def _weighed(parts: Sequence[tuple[Broken, Weight]], edges: Sequence[float]) -> Joint:
    """The parts have one formula, and among them these edges."""
    slopes, offsets = [], []
    for start in (-math.inf, *edges):
        lines = [(own.lines[bisect_right(own.edges, start)], weight) for own, weight in parts]
        slopes.append(sum((w.value * line.slope for line, w in lines), Fraction(0)))
        offsets.append(sum((w.value * line.offset for line, w in lines), Fraction(0)))
    missing = [weight.value * own.missing for own, weight in parts if own.missing is not None]
    total = sum(missing, Fraction(0)) if len(missing) == len(parts) else None
    return Joint(parts[0][0].formula, tuple(slopes), tuple(offsets), tuple(edges), total)


def _changes(broken: Broken) -> list[float]:
    pairs = zip(broken.edges, broken.lines, broken.lines[1:], strict=False)
    return [edge for edge, before, after in pairs if before[:2] != after[:2]]


class JointTerms:
    """``weights`` has an entry for each score. ``probed`` are columns that went through an untraced step."""

    def __init__(
        self,
        split: Split,
        terms: Mapping[int, Term],
        weights: Sequence[Weights],
        sample: Sample,
        bounds: Bounds,
        *,
        unseen: bool,
        probed: Collection[int] = (),
    ) -> None:
        self._split, self._sample = split, sample
        sources = sorted({leaf.output.source for leaf in split.leaves} & terms.keys())
        self._numeric = {i: terms[i] for i in sources if not terms[i].is_categorical}
        _require_numbers(split, self._numeric)
        box = {t.name: _range_of(t, bounds.get(t.name, ())) for t in self._numeric.values()}
        types = [term.data.dtype for term in self._numeric.values()]
        self._has_float32 = split.is_narrow or any(own.name == "float32" for own in types)
        # NumPy's functions of small integers give float32.
        self.is_narrow = self._has_float32 or any(
            own.kind in "iu" and own.itemsize < 4 for own in types
        )
        self._ranges = Ranges(FLOAT32 if self.is_narrow else FLOAT64)
        columns = Columns(terms, sample, split.inputs_of)
        self._translator = Translator(columns, box, self._ranges, unseen=unseen)
        self._require_no_skipped_gaps(columns)
        pieces = [own for own in split.pieces if any(w.pieces[own].value for w in weights)]
        if len(pieces) > MAX_JOINTS:
            raise InputError(
                f"cannot import {len(pieces):,} terms of several columns, which is over the limit "
                f"of {MAX_JOINTS:,}; {_FEWER}"
            )
        self._broken = {piece: self._translated(piece, probed) for piece in pieces}
        self._by_formula: defaultdict[Formula, list[Node]] = defaultdict(list)
        for piece, broken in self._broken.items():
            self._by_formula[broken.formula].append(piece)
        self._limited = {
            sample.names[source] for piece in pieces for source in sources_in(piece)
        } & box.keys()
        self._wide = self._widest(box)

    def _require_no_skipped_gaps(self, columns: Columns) -> None:
        """A column that has no gap in the data gets none in its domain."""
        for output in self._split.joined.values():
            reads = ((source, part) for part in output.skipped for source in sources_in(part))
            for source, part in sorted(reads, key=lambda pair: pair[0]):
                name = self._sample.names[source]
                if not math.isnan(columns.if_missing(part, source)):
                    continue
                self._translator.never_missing.add(name)
                if name in self._translator.with_gaps:
                    why = (
                        f"{quoted(name)} has gaps, and pandas leaves those out of a row's mean, "
                        "maximum or minimum, which the import cannot follow"
                    )
                    raise refused(output.graph, why, "fill the gaps first, and fit again")

    def _translated(self, piece: Node, probed: Collection[int]) -> Broken:
        if any(source in probed for source in sources_in(piece)):
            why = (
                "one of its columns goes through a step that cannot be traced, and was only probed"
            )
            raise refused(piece, why, ADD_BEFORE)
        try:
            broken = broken_line(piece, self._translator)
            self._translator.positions(broken.formula, ())  # This refuses an overflow.
        except NoJointError as error:
            raise refused(piece, error.why, error.mend) from None
        if _changes(broken) and (self._has_float32 or self._sample.sparse):
            why = "it has a jump, whose place is known only for dense float64 numbers"
            raise refused(piece, why, "give the steps those, and fit again")
        return broken

    def _widest(self, box: Box) -> dict[str, Range]:
        errors, guards = defaultdict(list), defaultdict(list)
        for formula in self._by_formula:
            most = _MOST_GROWTH * self._ranges.over(formula, box).error
            for name in names_in(formula):
                errors[name].append((formula, most))
        for guard in dict.fromkeys(self._translator.guards):
            for name in names_in(guard.formula):
                guards[name].append(guard)

        def is_sound(trial: Box, name: str) -> bool:
            return all(self._ranges.holds(guard, trial) for guard in guards[name]) and all(
                self._ranges.over(formula, trial).error <= most for formula, most in errors[name]
            )

        wide = widest(box, is_sound)
        for term in self._numeric.values():
            floats = FLOAT32 if term.grid.inputs == "float32" else FLOAT64
            low, high = wide[term.name]
            wide[term.name] = Range(floats.toward(low, 1), floats.toward(high, -1))
        return wide

    def prober(self, transform: Callable[[Any], Any], sources: Sequence[int]) -> Prober:
        """``transform`` gives the estimator's own outputs."""
        split = self._split
        prober = _ProberWithinLimits(
            self._sample, lambda table: split.values(table, transform(table)), sources
        )
        limited = (pair for pair in self._numeric.items() if pair[1].name in self._limited)
        prober.limits = {index: self._wide[term.name] for index, term in limited}
        return prober

    def _narrowed(self, feature: Feature, never_missing: Collection[str]) -> Feature:
        """Without the values for which the joint terms are not known."""
        if feature.name in never_missing:
            feature = replace(feature, missing=None)
        if isinstance(feature, Categorical) and feature.name in self._translator.never_other:
            feature = replace(feature, other=None)
        if isinstance(feature, Numeric) and feature.name in self._limited:
            low, high = self._wide[feature.name]
            lower, upper = feature.bounds.lower, feature.bounds.upper
            if lower is None or upper is None or lower < low or upper > high:
                raise InputError(
                    f"the steps were fitted on values of {quoted(feature.name)} far beyond the data's, where "
                    "its joint terms are not known; import with the data that they were fitted on"
                )
        return feature

    def _size_and_error(self, parts: Sequence[tuple[Broken, Weight]]) -> tuple[float, float]:
        """The steps and the formula are each within the spread's error of the real value."""
        spread = self._ranges.over(parts[0][0].formula, self._wide)
        size = error = 0.0
        for broken, weight in parts:
            reach = max(line.slope_size * spread.size + line.offset_size for line in broken.lines)
            roundings = max(line.roundings for line in broken.lines)
            steepest = max(line.slope_size for line in broken.lines)
            own = 2 * steepest * spread.error + 2 * roundings * self._ranges.arithmetic.unit * reach
            size += weight.size * max(reach, abs(float(broken.missing or 0)))
            error += weight.size * own
        return size, error

    def joined(self, score: Score, weights: Weights) -> Joined:
        """The score of the columns' own terms, with all the rest added."""
        bias, size, error = score.bias + weights.constant.value, weights.constant.size, 0.0
        joints, never_missing = [], set(self._translator.never_missing)
        for formula, pieces in self._by_formula.items():
            parts = [(self._broken[piece], weights.pieces[piece]) for piece in pieces]
            joint = _weighed(parts, sorted({edge for own, _ in parts for edge in _changes(own)}))
            own_size, own_error = self._size_and_error(parts)
            size, error = size + own_size, error + own_error
            if not names_in(formula):
                bias += joint.extreme({}, 1)
                continue
            gaps = needed(formula, self._translator.with_gaps)
            if not gaps:
                joint = replace(joint, missing=None)
            elif joint.missing is None:
                never_missing |= gaps
            joints.append(joint)
        features = tuple(self._narrowed(feature, never_missing) for feature in score.features)
        try:
            require_valid_blocks(features, joints, ())
        except InputError as fault:
            cause = str(fault).rpartition("; ")[0]
            is_large = f"{MAX_FEATURES} features" in cause or f"{MAX_CASES:,}" in cause
            mend = _FEWER if is_large else ADD_BEFORE
            raise InputError(
                f"cannot import the terms of several columns: {cause}; {mend}"
            ) from None
        return Joined(Score(bias, features, joints=tuple(joints)), size, error)

    def limited(self, model: Model) -> Model:
        """A step may leave a sparse row's zeros as they are, so such rows need an import of their own."""
        limits = dict(model.reading.limits)
        for name in sorted(self._limited):
            low, high = map(Fraction, self._wide[name])
            least, greatest = limits.get(name, (None, None))
            limits[name] = (
                low if least is None else max(least, low),
                high if greatest is None else min(greatest, high),
            )
        reading = replace(model.reading, limits=limits)
        if self._limited and not self._sample.sparse:
            reading = replace(reading, sparse="refused")
        return replace(model, reading=reading)

    def typed(self, model: Model) -> Model:
        """With the types of integer in which a sum or a product of columns may wrap around."""
        nodes = {node for output in self._split.joined.values() for node in output.wrapping}
        return with_integer_types(model, nodes, self._translator, self._numeric, self._wide)
