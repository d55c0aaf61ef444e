"""A fitted XGBoost classifier, alone or at the end of a pipeline, as an exact model over its input columns."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.fidelity import Original, asking
from xlcverify.importers.number_types import with_number_types
from xlcverify.importers.reading_rules import margins, sparse_rule
from xlcverify.importers.sample import Sample
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.outputs import Output, guarded, raw_outputs
from xlcverify.importers.scikit_learn.steps import trace
from xlcverify.importers.scikit_learn.wrappers import Parts, Threshold, input_columns, parts_of
from xlcverify.importers.xgboost.booster import Booster, Node
from xlcverify.importers.xgboost.booster_files import load_booster
from xlcverify.importers.xgboost.route_finder import RouteFinder
from xlcverify.model.classifier import Model
from xlcverify.model.forest import forest_scores
from xlcverify.model.reading_rules import ReadingRules
from xlcverify.model.trees import Tree
from xlcverify.support.errors import InputError


def is_boosted(estimator: Any) -> bool:
    return type(parts_of(estimator).head).__module__.startswith("xgboost.")


def _booster_of(parts: Parts, threshold: float | None) -> Booster:
    head, kind = parts.head, type(parts.head).__name__
    if not is_boosted(head) or kind not in ("Booster", "XGBClassifier", "XGBRFClassifier"):
        raise refusal(
            head, "it is not an XGBoost classifier", "give an XGBClassifier, a Booster or its file"
        )
    try:
        raw = (head if kind == "Booster" else head.get_booster()).save_raw("json")
    except ValueError:
        raise refusal(head, "it is not fitted", "call fit first") from None
    moved = parts.threshold(threshold)
    return Booster(json.loads(raw), stop_early=kind != "Booster", threshold=moved)


def _require_one_column_each(outputs: Sequence[Output]) -> None:
    for output in outputs:
        if output.form == "joint":
            from xlcverify.importers.joints.refusals import refused

            why = "the trees get it as one input, and a split can be explained only on one column"
            raise refused(output.graph, why, "import the trees alone, with the steps' output as X")


class Boosted:
    """What can be known of the classifier before its data is seen. ``source`` may be a file's bytes."""

    is_float32 = False

    def __init__(self, source: Any, threshold: float | None, missing: float | None) -> None:
        parts = self._parts = parts_of(source)
        self._steps, self._head, self._threshold = parts.steps, parts.head, threshold
        self._wrapped = source if parts.moves_threshold else None
        if isinstance(source, bytes):
            moved = None if threshold is None else Threshold(threshold)
            self._booster, self._head = load_booster(source, moved)
        else:
            self._booster = _booster_of(parts, threshold)
        self._is_bare = type(self._head).__name__ == "Booster"
        if missing is None:
            missing = getattr(self._head, "missing", None)
        elif not isinstance(missing, int | float) or not abs(missing) < 1e38:
            raise InputError(f"the code for missing is {missing!r}; give a finite number")
        elif isinstance(source, bytes):
            self._head.missing = missing
        elif not self._is_bare:
            raise InputError("the estimator has its own code for missing; leave this one out")
        self._missing = math.nan if missing is None else float(np.float32(missing))
        self.width, self.names = self._booster.width, self._booster.names
        self.outputs = [
            Output(i, "coded", categories=tuple(self._booster.categories(i) or ()))
            if kind == "c"
            else Output(i)
            for i, kind in enumerate(self._booster.types)
        ]
        if self._steps:
            if "c" in self._booster.types:
                raise refusal(
                    self._head, "it has steps before native categories", "import it alone"
                )
            self.width, self.names = input_columns([*self._steps, self._head])
            self.outputs = trace(self._steps, raw_outputs(self.width, self.names))
            _require_one_column_each(self.outputs)
        self._categories: dict[int, list[Any]] = {}

    def stand_in(self) -> Sample:
        """One row to shape the probes, for an import without data."""
        if self._steps:
            raise InputError("a pipeline is imported with its data; give X")
        columns = [
            np.full(1, math.nan, object if o.form == "coded" else float) for o in self.outputs
        ]
        names = self.names or [f"x{i}" for i in range(self.width)]
        return Sample(tuple(names), columns, tuple(self.names) if self.names else None)

    def _transform(self, table: Any) -> Any:
        import pandas as pd

        table = guarded(table, self.outputs) if self._steps else table
        for step in self._steps:
            table = step.transform(table)
        if self._steps or hasattr(table, "tocsr") or hasattr(table, "iter_rows"):
            return table
        if self.names is None or not hasattr(table, "columns"):
            return np.asarray(table, float)
        columns = {}
        for index, (name, (_, series)) in enumerate(zip(self.names, table.items(), strict=True)):
            known = self._categories.get(index)
            columns[name] = series.astype(float) if known is None else pd.Categorical(series, known)
        return pd.DataFrame(columns)

    def _predict(self, table: Any, kind: str) -> Any:
        booster = self._head if self._is_bare else self._head.get_booster()
        found = booster.inplace_predict(
            self._transform(table),
            (0, self._booster.rounds),
            predict_type=kind,
            missing=self._missing,
        )
        return np.asarray(found, float)

    def _scores(self, table: Any) -> Any:
        margins = self._predict(table, "margin")
        if len(self._booster.bases) == 2:
            return margins[:, 1] - margins[:, 0]
        return margins - self._booster.cut

    def _decisions(self, table: Any) -> Any:
        if self._wrapped is not None:
            rows = guarded(table, self.outputs) if self._steps else self._transform(table)
            if self._threshold is None:
                return self._wrapped.predict(rows)
            return self._wrapped.predict_proba(rows)[:, 1] >= self._threshold
        if self._threshold is not None:
            return self._predict(table, "value") >= self._threshold
        if self._is_bare:
            values = self._predict(table, "value")
        else:
            values = np.asarray(self._head.predict(self._transform(table)))
        if (
            values.ndim > 1
        ):  # Under multi:softprob with two classes, even predict gives a column each.
            return values.argmax(axis=1)
        return values if len(self._booster.bases) > 1 else values > 0.5

    def first_difference(self, one: Any, other: Any) -> int | None:
        """The first row that two forms of a frame decide differently. Thresholds sit on scaled training values."""
        if not self._steps:
            return None
        tables = (frame if self.names else frame.to_numpy() for frame in (one, other))
        with asking("the data"):
            first, second = map(self._decisions, tables)
        return next((int(row) + 1 for row in np.flatnonzero(first != second)), None)

    @property
    def original(self) -> Original:
        return Original(self._scores, self._decisions)

    def prepared(self, sample: Sample) -> Sample:
        """XGBoost takes a cell that it is not given for missing, so a probe's 0 must be dense."""
        if not sample.sparse:
            return sample
        with asking("the data"):
            stays_sparse = hasattr(self._transform(sample.rows([0]).table()), "tocsr")
        return replace(sample, unstored=math.nan if stays_sparse else 0, dense_probes=True)

    def model(self, sample: Sample, classes: Sequence[object] | None, *, unseen: bool) -> Model:
        booster, transform = self._booster, self._transform if self._steps else None
        finder = RouteFinder(booster, self.outputs, self._missing, unseen)
        routes, self._categories = finder.routes(sample, transform), finder.categories

        def converted(node: Node | Fraction) -> Any:
            if not isinstance(node, Node):
                return node
            return routes[index := self.outputs[node.input].source].split(node, index)

        trees = [[Tree(tuple(map(converted, nodes))) for nodes in own] for own in booster.trees]
        biases, error = (
            [Fraction(base) - Fraction(booster.cut) for base in booster.bases],
            booster.error,
        )
        if len(trees) == 2:  # A softmax over two classes is one difference.
            trees = [[*trees[1], *(tree.negated for tree in trees[0])]]
            biases, error = [biases[1] - biases[0]], 2 * error
        count = max(2, len(biases))
        labels = tuple(map(str, range(count) if classes is None else classes))
        if len(labels) != count or isinstance(classes, str):
            raise InputError(
                f"the model has {count} classes; give a label for each, in the order of their numbers"
            )
        scores = forest_scores([route.domain for route in routes], biases, trees)
        computed = [o for o in self.outputs if o.edges or (o.form == "linear" and not o.is_raw)]
        found = margins(scores[0].features, computed) | finder.margins
        reading = ReadingRules("missing", finder.other_nulls, found, limits=finder.limits)
        model = Model(labels, scores, booster.tie, error, reading=reading)
        model = self._parts.settled(model, self._threshold)
        if self._steps:
            by_users_code = {output.source for output in self.outputs if output.is_users}
            model = with_number_types(model, self.original, sample, by_users_code)
            return self._with_sparse_rule(model, sample)
        by_code = tuple(
            sample.names[index]
            for index, values in self._categories.items()
            if values != list(range(len(values))) and not isinstance(values[0], str)
        )
        return replace(model, reading=replace(reading, by_code=by_code))

    def _with_sparse_rule(self, model: Model, sample: Sample) -> Model:
        """Steps may fill in a sparse row, leave it sparse, or take none."""
        rule = sparse_rule(model, self.original, sample)
        if rule == "refused" and sample.sparse:
            raise InputError(
                "the pipeline scores sparse rows differently from dense ones with 0 or NaN in the gaps; "
                "give it dense rows, and import it with those"
            )
        return replace(model, reading=replace(model.reading, sparse=rule))
