"""A fitted scikit-learn classifier or pipeline as an exact model over its input columns."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from xlcverify.importers import fidelity
from xlcverify.importers.fidelity import Original
from xlcverify.importers.formulas import functions
from xlcverify.importers.formulas.graph import Node, number
from xlcverify.importers.formulas.refusals import UntraceableError, reason_of
from xlcverify.importers.formulas.shapes import Shape
from xlcverify.importers.number_types import with_number_types
from xlcverify.importers.reading_rules import margins, other_nulls
from xlcverify.importers.sample import Sample, columns_of, sample_of
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.heads import Head, has_float32_weights, heads_of
from xlcverify.importers.scikit_learn.outputs import Output, guarded, raw_outputs, tabled
from xlcverify.importers.scikit_learn.probing import Prober, Reading, climb
from xlcverify.importers.scikit_learn.steps import binarised, trace
from xlcverify.importers.scikit_learn.wrappers import Parts, input_columns, parts_of
from xlcverify.importers.surveys import Bounds, shapes_of, with_shapes
from xlcverify.importers.terms import Term, categorical, unused
from xlcverify.importers.value_tables import OnlySomeNumbersError, ValueTable, check_sweep, limited
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.reading_rules import Null, ReadingRules
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

if TYPE_CHECKING:
    from xlcverify.importers.joints.splitting import Split
    from xlcverify.importers.joints.terms import JointTerms

_EXACT_QUOTIENTS = 32


def _shortened(output: Output) -> Output:
    """With its slope as a float64, and still 0 at the same input."""
    if not output.slope:
        return output
    slope, root = Fraction(float(output.slope)), Fraction(float(output.offset / output.slope))
    return replace(output, slope=slope, offset=slope * root, roundings=output.roundings + 2)


def _squared_distance(centre: float, value: Node) -> Node:
    return functions.to_the(functions.subtract(value, number(centre)), 2)


class Pipeline:
    """What can be known of an estimator before its data is seen.

    One that has an unknown step ``awaits_data``, and has no outputs until ``sample_of`` is called.
    Its ``width`` is None until then, if the first step does not say what it takes.
    """

    def __init__(self, estimator: Any, threshold: float | None) -> None:
        self._estimator, self._threshold = estimator, threshold
        parts = self._parts = parts_of(estimator)
        self._steps, self._heads = parts.steps, self._heads_of(parts, threshold)
        self._head = self._heads[0]
        self.width: int | None = None
        self.names: list[str] | None = None
        self.outputs: list[Output] = []
        self.awaits_data = False
        self._probed: set[int] = set()
        self._split: Split | None = None
        self._joints: JointTerms | None = None
        try:
            self.width, self.names = input_columns([*self._steps, parts.head])
            traced = trace(self._steps, raw_outputs(self.width, self.names))
            self.outputs = self._by_column(self._expanded(traced, self._head))
        except UntraceableError:
            self.awaits_data = True
        self.is_float32 = has_float32_weights(parts.head)

    def sample_of(self, data: Any, feature_names: Sequence[str] | None = None) -> Sample:
        """The data's columns. With them, any unknown steps are followed."""
        if self.width is None:
            self.width, self.names = columns_of(data)
        sample = sample_of(data, self.names, self.width, feature_names)
        if self.awaits_data:
            from xlcverify.importers.third_party.unknown import UnknownSteps

            unknown = UnknownSteps(self._steps, sample)
            traced = trace(self._steps, raw_outputs(self.width, sample.names), unknown)
            self.outputs = unknown.marked(self._by_column(self._expanded(traced, self._head)))
            self._probed = unknown.probed
        return sample

    def _heads_of(self, parts: Parts, threshold: float | None) -> list[Head]:
        return heads_of(parts, threshold)

    def _expanded(self, outputs: list[Output], head: Head) -> list[Output]:
        if head.binarize is not None:
            outputs = binarised(outputs, head.binarize)
        if head.centres is not None:
            outputs = [
                output.through(partial(_squared_distance, centre))
                for centres in head.centres
                for output, centre in zip(outputs, centres, strict=True)
            ]
        if head.codes is not None:
            pairs = zip(outputs, head.codes, strict=True)
            outputs = [
                o
                for column, size in pairs
                for o in [column.coded(head.estimator, range(size))] * size
            ]
        # Each scaler's quotient adds 53 bits to the denominator that every sum then carries.
        if (
            len({o.slope.denominator for o in outputs if o.slope.denominator.bit_count() > 1})
            > _EXACT_QUOTIENTS
        ):
            outputs = [_shortened(output) for output in outputs]
        return outputs

    def _by_column(self, outputs: list[Output]) -> list[Output]:
        """Outputs of several columns are taken apart, and what is left of them is kept for joint terms."""
        if not any(output.form == "joint" for output in outputs):
            return outputs
        from xlcverify.importers.joints.splitting import Split
        from xlcverify.importers.third_party.reaching import table_reaching

        self._split = Split(
            outputs, lambda step, table: table_reaching(step, self._steps, table.copy())
        )
        return self._split.outputs

    def _joint_terms(self, sample: Sample, bounds: Bounds, *, unseen: bool) -> "JointTerms | None":
        if self._split is None:
            return None
        from xlcverify.importers.joints.terms import JointTerms

        weights = [self._split.weights(head.weights, head.sizes) for head in self._heads]
        terms = self._terms(self._head, sample)
        return JointTerms(
            self._split, terms, weights, sample, bounds, unseen=unseen, probed=self._probed
        )

    def _guarded(self, table: Any) -> Any:
        return guarded(table, self.outputs, always=self.awaits_data or self._split is not None)

    def _transform(self, table: Any) -> Any:
        table = self._guarded(table)
        for step in self._steps:
            table = step.transform(table)
        return table

    def _decisions(self, table: Any) -> Any:
        table = self._guarded(table)
        if self._threshold is None:
            labels = np.asarray(self._estimator.predict(table))
            return (labels[:, None] == self._head.estimator.classes_).argmax(axis=1)
        return self._estimator.predict_proba(table)[:, 1] >= self._threshold

    @property
    def original(self) -> Original:
        return Original(
            lambda table: self._head.own_scores(self._transform(table)), self._decisions
        )

    def model(self, sample: Sample, *, unseen: bool, bounds: Bounds | None = None) -> Model:
        """A column's formulas are worked out as far as its ``bounds``, which are not applied yet."""
        with fidelity.asking("the data"):
            self._decisions(sample.rows([0]).table())
        self._require_whole_codes(sample)
        self._joints = self._joint_terms(sample, bounds or {}, unseen=unseen)
        model = self._model(sample, bounds or {}, unseen=unseen)
        while (index := self._column_that_differs(model, sample)) is not None:
            why = "a step that cannot be traced changes some numbers between the bounds"
            self.outputs = tabled(self.outputs, {index: f"cannot import the pipeline: {why}"})
            model = self._model(sample, bounds or {}, unseen=unseen)
        by_users_code = self._probed | {o.source for o in self.outputs if o.is_users}
        if self._split is not None:
            by_users_code |= self._split.by_users_code
        model = with_number_types(model, self.original, sample, by_users_code)
        if self._joints is not None:
            model = self._joints.typed(model)
        return self._parts.settled(model, self._threshold)

    def _column_that_differs(self, model: Model, sample: Sample) -> int | None:
        """A column that was only probed, and for which a dense sweep shows the model to be wrong."""
        for index in sorted(self._probed):
            try:
                check_sweep(model, self.original, sample, index)
            except fidelity.DisagreementError:
                if any(o.source == index and o.form == "tabled" for o in self.outputs):
                    raise
                return index
        return None

    def _model(self, sample: Sample, bounds: Bounds, *, unseen: bool) -> Model:
        shapes = self._shapes(sample, bounds)
        tables = self._tables(sample, bounds)
        scores, errors = zip(
            *(self._score(h, sample, shapes, tables, unseen=unseen) for h in self._heads),
            strict=True,
        )
        features = scores[0].features
        reading = ReadingRules(
            other_nulls=self._other_nulls(sample, features),
            margins=margins(features, [o for o in self.outputs if o.form == "stepped" and o.edges]),
            exact=self._only_tried(features),
        )
        classes = tuple(map(str, self._head.estimator.classes_))
        model = Model(classes, scores, self._head.tie, max(errors), reading=reading)
        model = with_shapes(model, shapes, sample)
        if self._joints is not None:
            model = self._joints.limited(model)
        if tried := self._probed | tables.keys():
            terms = self._terms(self._head, sample)
            model = limited(model, [terms[i] for i in tried & terms.keys()], bounds)
        return model

    def _only_tried(self, features: Sequence[Feature]) -> tuple[str, ...]:
        """The categorical features whose unlisted texts the steps may tell apart."""
        sources = {o.source for o in self.outputs if o.is_partial or o.is_users}
        tried = (features[source] for source in sorted(sources))
        return tuple(f.name for f in tried if isinstance(f, Categorical) and f.other is None)

    def _require_whole_codes(self, sample: Sample) -> None:
        if self._head.codes is None or self._steps:
            return
        for index, name in enumerate(sample.names):
            column = sample.column(index)
            if column.dtype.kind == "f" and (column % 1).any():
                why = f"it drops the fractions of {quoted(name)}, to make codes of its numbers"
                raise refusal(self._head.estimator, why, "bin the column with KBinsDiscretizer")

    def _shapes(self, sample: Sample, bounds: Bounds) -> dict[int, Shape]:
        """A column whose function turns out to have no formula is tabled instead."""
        while any(output.form == "formula" for output in self.outputs):
            terms, prober = self._terms(self._head, sample), self._prober(self._head, sample)
            try:
                return shapes_of(terms, prober, bounds)
            except UntraceableError as error:
                if error.column is None or terms[error.column].is_untraced:
                    raise
                if error.has_own_mend and not terms[error.column].is_whole:
                    raise
                self.outputs = tabled(self.outputs, {error.column: reason_of(error)})
        return {}

    def _tables(self, sample: Sample, bounds: Bounds) -> dict[int, ValueTable]:
        if not any(output.form == "tabled" for output in self.outputs):
            return {}
        prober = self._prober(self._head, sample)
        tables = {}
        for index, term in self._terms(self._head, sample).items():
            if term.is_untraced and not term.is_categorical:
                try:
                    tables[index] = ValueTable(term, prober, index, bounds.get(term.name, ()))
                except OnlySomeNumbersError:
                    self.outputs = [
                        replace(output, form="coded") if output.source == index else output
                        for output in self.outputs
                    ]
        return tables

    def _terms(self, head: Head, sample: Sample) -> dict[int, Term]:
        by_source: defaultdict[int, dict[int, Output]] = defaultdict(dict)
        for place, output in enumerate(self.outputs):
            by_source[output.source][place] = output
        weights, sizes = head.weights, head.sizes
        if self._split is not None:
            weights, sizes, _, _ = self._split.weights(weights, sizes)
        return {
            i: Term(
                sample.names[i],
                sample.condensed(i),
                found,
                weights,
                sizes,
                usual_null=sample.null,
            )
            for i, found in by_source.items()
        }

    def _prober(self, head: Head, sample: Sample) -> Prober:
        sources = [output.source for output in self.outputs]

        def transform(table: Any) -> Any:
            return head.expand(self._transform(table))

        if self._joints is not None:
            return self._joints.prober(transform, sources)
        return Prober(sample, transform, sources)

    def _other_nulls(
        self, sample: Sample, features: Sequence[Feature]
    ) -> dict[str, tuple[Null, ...]]:
        names = {
            index: feature.name
            for index, feature in enumerate(features)
            if feature.kind == "categorical" and feature.missing is not None
        }
        if not names:
            return {}
        prober, terms = self._prober(self._head, sample), self._terms(self._head, sample)
        missing = prober.accepted({index: terms[index].null for index in names if index in terms})

        def differing(null: object) -> list[int]:
            readings = prober.accepted(dict.fromkeys(missing, null))
            return [i for i in readings if readings[i] != missing[i]]

        return other_nulls(names, differing)

    def _score(
        self,
        head: Head,
        sample: Sample,
        shapes: Mapping[int, Shape],
        tables: Mapping[int, ValueTable],
        *,
        unseen: bool,
    ) -> tuple[Score, Fraction]:
        """With a bound on the estimator's rounding error."""
        terms, prober = self._terms(head, sample), self._prober(head, sample)
        try:
            features = features_of(terms, shapes, prober, unseen=unseen, tables=tables)
        except InputError:
            raise
        except (ValueError, TypeError) as error:
            raise InputError(
                f"the estimator's steps fail on values that they should take ({error}); check X's types"
            ) from None

        narrow = self.is_float32 or any(term.grid.inputs == "float32" for term in terms.values())
        narrow |= getattr(self._transform(sample.rows([0]).table()), "dtype", None) == np.float32
        roundings = (
            len(self.outputs)
            + head.roundings
            + max((o.roundings for o in self.outputs), default=0)
            + 8
        )
        size = head.bias_size + sum(term.size for term in terms.values())
        score = Score(
            head.bias + sum(term.shift for term in terms.values() if term.shift),
            tuple(features.get(index) or unused(name) for index, name in enumerate(sample.names)),
        )
        within_formulas = sum(term.error for term in terms.values())
        if self._split is not None and self._joints is not None:
            joined = self._joints.joined(score, self._split.weights(head.weights, head.sizes))
            score, size = joined.score, size + joined.size
            within_formulas += joined.error
            roundings += self._split.roundings
            narrow |= self._joints.is_narrow
        bound = 2.02 * roundings * size * 2.0 ** (-24 if narrow else -53)
        bound += 1.02 * within_formulas
        return score, Fraction(f"{bound:.2e}")


def _missing(terms: Mapping[int, Term], prober: Prober, *, unseen: bool) -> dict[int, Reading]:
    """What an empty cell gives, where the steps take one. It stands for NaN, or for None if the data uses that."""

    def has_own_weight(term: Term) -> bool:
        outputs = term.outputs.values()
        return bool(term.absent) or any(
            o.imputed or any(c != c or c is None for c in o.categories) for o in outputs
        )

    asked = {
        i: t
        for i, t in terms.items()
        if has_own_weight(t) or (unseen and t.is_categorical and t.data.dtype != bool)
    }
    found = prober.accepted({index: term.null for index, term in asked.items()})
    for index, reading in prober.accepted(
        {i: math.nan for i, t in asked.items() if len(t.absent) > 1}
    ).items():
        if reading != found.get(index):
            raise InputError(
                f"column {quoted(terms[index].name)} has None and NaN, which the steps tell apart; "
                "replace one with the other and fit again"
            )
    return found


def features_of(
    terms: Mapping[int, Term],
    shapes: Mapping[int, Shape],
    prober: Prober,
    *,
    unseen: bool,
    tables: Mapping[int, ValueTable] | None = None,
) -> dict[int, Feature]:
    tables = tables or {}
    coded = {index: term for index, term in terms.items() if term.is_categorical}
    numeric = {index: term for index, term in terms.items() if index not in coded}
    missing = _missing(terms, prober, unseen=unseen)
    other = prober.accepted(
        {i: t.unseen() for i, t in coded.items() if unseen and t.lists_every_case}
    )
    staircases = {
        index: stairs
        for index, term in numeric.items()
        if index not in shapes and index not in tables and (stairs := term.staircase())
    }
    climb(prober, staircases)
    asked: dict[int, Sequence[object]] = {index: term.categories for index, term in coded.items()}
    asked |= {i: [*t.codes, max([0, *t.codes]) + 1.0] for i, t in numeric.items()}
    asked |= {index: terms[index].codes for index in (*shapes, *tables)}
    features: dict[int, Feature] = {}
    for index, readings in prober.read(asked).items():
        term = terms[index]
        with located(f"column {quoted(term.name)}"):
            if index in shapes:
                features[index] = term.shaped(shapes[index], missing.get(index), readings)
                continue
            if index in tables:
                features[index] = tables[index].feature(term, missing.get(index), readings)
                continue
            if index in numeric:
                features[index] = term.numeric(
                    staircases.get(index), missing.get(index), readings[:-1], readings[-1]
                )
                continue
            if index in other and any(o.form == "linear" or o.edges for o in term.outputs.values()):
                raise InputError(
                    "it is both a category and a number, so unseen values have no one weight; "
                    "leave unseen categories out"
                )
            extra = (
                term.value(found[index]) if index in found else None for found in (other, missing)
            )
            features[index] = categorical(
                term.name, term.categories, [term.value(r) for r in readings], *extra
            )
    return features
