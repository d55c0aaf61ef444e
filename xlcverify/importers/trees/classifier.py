"""Fitted trees, alone or at the end of a pipeline, as an exact model over the input columns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.fidelity import Original, asking
from xlcverify.importers.number_types import with_number_types
from xlcverify.importers.reading_rules import margins, sparse_rule, with_exact_numbers
from xlcverify.importers.sample import Sample
from xlcverify.importers.scikit_learn.outputs import Output, guarded, raw_outputs
from xlcverify.importers.scikit_learn.steps import trace
from xlcverify.importers.scikit_learn.wrappers import input_columns, parts_of
from xlcverify.importers.trees.ensemble import Ensemble
from xlcverify.importers.trees.nodes import Node, Nodes, TooManyNodesError
from xlcverify.importers.trees.route_finder import RouteFinder
from xlcverify.importers.trees.routes import Route
from xlcverify.importers.trees.zeros import Zone, with_zones_apart
from xlcverify.model.classifier import MAX_WEIGHTS, Model
from xlcverify.model.forest import forest_scores
from xlcverify.model.reading_rules import ReadingRules, SparseRule
from xlcverify.model.trees import Split, Tree
from xlcverify.support.errors import InputError


def _require_one_column_each(outputs: Sequence[Output]) -> None:
    for output in outputs:
        if output.form == "joint":
            from xlcverify.importers.joints.refusals import refused

            why = "the trees get it as one input, and a split can be explained only on one column"
            raise refused(output.graph, why, "import the trees alone, with the steps' output as X")


def _apart(trees: Sequence[Sequence[Nodes]], zones: Mapping[int, Zone]) -> list[list[Nodes]]:
    found, room = list[list[Nodes]](), MAX_WEIGHTS
    for own in trees:
        found.append([])
        for nodes in own:
            try:
                found[-1].append(with_zones_apart(nodes, zones, room))
            except TooManyNodesError:
                raise InputError(
                    f"the trees take zeros for missing, and spelling that out needs over {MAX_WEIGHTS:,} nodes; "
                    "fit again with sparse_threshold=0 on a ColumnTransformer, and without zero_as_missing"
                ) from None
            room -= len(found[-1][-1])
    return found


class TreeClassifier:
    """What can be known of the classifier before its data is seen. ``source`` ends in the ensemble."""

    is_float32 = False

    def __init__(self, source: Any, ensemble: Ensemble, threshold: float | None) -> None:
        self._parts, self._ensemble, self._threshold = parts_of(source), ensemble, threshold
        self._steps = self._parts.steps
        self._wrapped = source if self._parts.moves_threshold else None
        self.library, self.width, self.names = ensemble.library, ensemble.width, ensemble.names
        if self._steps:
            self.width, self.names = input_columns([*self._steps, ensemble.estimator])
        self._given = trace(self._steps, raw_outputs(self.width, self.names))
        _require_one_column_each(self._given)
        if len(self._given) != ensemble.width:
            raise InputError(
                f"the steps give {len(self._given)} columns, and the trees take {ensemble.width}; "
                "fit the pipeline as a whole"
            )
        self.outputs = ensemble.outputs(self._given, None)

    def adopt(self, labels: Sequence[object]) -> None:
        """Takes the spelling of its columns' names from a table, if the library changed it."""
        if not self._steps:
            self._ensemble.adopt(list(map(str, labels)))
            self.names = self._ensemble.names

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
        table = guarded(table, self._given) if self._steps else table
        for step in self._steps:
            table = step.transform(table)
        return self._ensemble.taken(table)

    def _scores(self, table: Any) -> Any:
        found = np.asarray(self._ensemble.raw_scores(self._transform(table)), float)
        if len(self._ensemble.bases) == 2:
            return found[:, 1] - found[:, 0]
        return found - self._ensemble.cut

    def _decisions(self, table: Any) -> Any:
        if self._wrapped is not None:
            rows = guarded(table, self._given) if self._steps else self._transform(table)
            if self._threshold is None:
                return self._ensemble.numbered(self._wrapped.predict(rows))
            return self._wrapped.predict_proba(rows)[:, 1] >= self._threshold
        if self._threshold is not None:
            return self._ensemble.chances(self._transform(table)) >= self._threshold
        return self._ensemble.decisions(self._transform(table))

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
        unstored = self._ensemble.unstored if stays_sparse else 0
        return replace(sample, unstored=unstored or 0, dense_probes=True)

    def _tree(self, nodes: Nodes, routes: Sequence[Route]) -> Tree:
        def converted(node: Node | Fraction) -> Split | Fraction:
            if not isinstance(node, Node):
                return node
            index = self.outputs[node.test.input].source
            return routes[index].split(node, index)

        return Tree(tuple(map(converted, nodes)))

    def _labels(self, classes: Sequence[object] | None) -> tuple[str, ...]:
        count = max(2, len(self._ensemble.bases))
        classes = self._ensemble.classes if classes is None else classes
        labels = tuple(map(str, range(count) if classes is None else classes))
        if len(labels) != count or isinstance(classes, str):
            raise InputError(
                f"the model has {count} classes; give a label for each, in the order of their numbers"
            )
        return labels

    def model(self, sample: Sample, classes: Sequence[object] | None, *, unseen: bool) -> Model:
        ensemble, labels = self._ensemble, self._labels(classes)
        self.outputs = ensemble.outputs(self._given, sample)
        has_steps = bool(self._steps)
        finder = RouteFinder(
            ensemble, self.outputs, sample, self._transform, has_steps=has_steps, unseen=unseen
        )
        routes = finder.routes()
        trees = [
            [self._tree(nodes, routes) for nodes in own]
            for own in _apart(finder.trees, finder.zones)
        ]
        biases = [Fraction(base) - Fraction(ensemble.cut) for base in ensemble.bases]
        error = ensemble.error
        if len(trees) == 2:  # A softmax over two classes is one difference.
            trees = [[*trees[1], *(tree.negated for tree in trees[0])]]
            biases, error = [biases[1] - biases[0]], 2 * error
        scores = forest_scores([route.domain for route in routes], biases, trees)
        computed = [o for o in self.outputs if o.edges or (o.form == "linear" and not o.is_raw)]
        found = margins(scores[0].features, computed) | finder.margins
        reading = ReadingRules(
            self._own_sparse_rule(), finder.other_nulls, found, limits=finder.limits
        )
        model = Model(labels, scores, ensemble.tie, error, reading=reading)
        model = self._parts.settled(model, self._threshold)
        if ensemble.scores_words:
            model = with_exact_numbers(model)
        if not self._steps:
            by_code = ensemble.by_code(sample.names)
            return replace(model, reading=replace(model.reading, by_code=by_code))
        by_users_code = {output.source for output in self.outputs if output.is_users}
        model = with_number_types(model, self.original, sample, by_users_code)
        return self._with_sparse_rule(model, sample)

    def _own_sparse_rule(self) -> SparseRule:
        if not self._ensemble.takes_sparse_rows():
            return "refused"
        return "missing" if math.isnan(self._ensemble.unstored) else "zero"

    def _with_sparse_rule(self, model: Model, sample: Sample) -> Model:
        """Steps may fill in a sparse row, leave it sparse, or take none."""
        rule = sparse_rule(model, self.original, sample)
        if rule == "refused" and sample.sparse:
            raise InputError(
                "the pipeline scores sparse rows differently from dense ones with 0 or NaN in the gaps; "
                "give it dense rows, and import it with those"
            )
        return replace(model, reading=replace(model.reading, sparse=rule))
