"""A fitted XGBoost classifier, alone or at the end of a pipeline, as an exact model over its input columns."""

import json
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.booster import Booster, Node
from xlcverify.importers.fidelity import Original, unfit
from xlcverify.importers.route_finder import RouteFinder
from xlcverify.importers.sample import Sample
from xlcverify.importers.steps import Output, kind_of, refusal, trace
from xlcverify.model.classifier import Model
from xlcverify.model.errors import InputError
from xlcverify.model.forest import forest_scores
from xlcverify.model.trees import Tree


def _unwrapped(estimator: Any) -> tuple[list[Any], Any]:
    steps: list[Any] = []
    while True:
        if kind_of(estimator) == "Pipeline":
            *before, estimator = (step for _, step in estimator.steps)
            steps += [step for step in before if step not in (None, "passthrough")]
        elif kind_of(estimator).endswith("SearchCV") and hasattr(estimator, "best_estimator_"):
            estimator = estimator.best_estimator_
        else:
            return steps, estimator


def is_boosted(estimator: Any) -> bool:
    return type(_unwrapped(estimator)[1]).__module__.startswith("xgboost.")


def _library() -> Any:
    try:
        import xgboost
    except ImportError:
        raise InputError(
            "an import is checked against XGBoost itself; install xlcverify with its 'xgboost' extra"
        ) from None
    return xgboost


def _loaded(data: bytes, threshold: float | None) -> tuple[Booster, Any]:
    """It is read here first, since XGBoost's own reader trusts a file's indexes."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError(
            "this is not XGBoost's JSON; call save_model with a name that ends in .json"
        ) from None
    booster, xgboost = Booster(document, stop_early=None, threshold=threshold), _library()
    head = (
        xgboost.XGBClassifier(enable_categorical=True)
        if booster.is_classifier
        else xgboost.Booster()
    )
    try:
        head.load_model(bytearray(data))
    except (ValueError, TypeError) as error:
        raise InputError(
            f"XGBoost cannot load it ({str(error).splitlines()[0]}); save it again"
        ) from None
    return booster, head


class Boosted:
    """What can be known of the classifier before its data is seen. ``source`` may be a JSON file's bytes."""

    is_float32 = False

    def __init__(self, source: Any, threshold: float | None, missing: float | None) -> None:
        self._steps, self._head, self._threshold = *_unwrapped(source), threshold
        if isinstance(source, bytes):
            self._booster, self._head = _loaded(source, threshold)
        else:
            self._booster = self._read(self._head)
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
            self.width, names = (
                self._steps[0].n_features_in_,
                getattr(self._steps[0], "feature_names_in_", None),
            )
            self.names = None if names is None else names.tolist()
            self.outputs = trace(self._steps, [Output(i) for i in range(self.width)])
        self._categories: dict[int, list[Any]] = {}

    def _read(self, head: Any) -> Booster:
        kind = type(head).__name__
        if not is_boosted(head) or kind not in ("Booster", "XGBClassifier", "XGBRFClassifier"):
            raise refusal(
                head,
                "it is not an XGBoost classifier",
                "give an XGBClassifier, a Booster or a JSON file",
            )
        try:
            raw = (head if kind == "Booster" else head.get_booster()).save_raw("json")
        except ValueError:
            raise refusal(head, "it is not fitted", "call fit first") from None
        return Booster(json.loads(raw), stop_early=kind != "Booster", threshold=self._threshold)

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

        for step in self._steps:
            table = step.transform(table)
        if self._steps or hasattr(table, "tocsr"):
            return table
        if self.names is None:
            return np.asarray(table, float)
        return pd.DataFrame(
            {
                name: pd.Categorical(table[name], self._categories[i])
                if i in self._categories
                else table[name].astype(float)
                for i, name in enumerate(self.names)
            }
        )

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
        if self._threshold is not None:
            return self._predict(table, "value") >= self._threshold
        if not self._is_bare:
            return self._head.predict(self._transform(table))
        values = self._predict(table, "value")
        return (
            values.argmax(axis=1)
            if values.ndim > 1
            else values
            if len(self._booster.bases) > 1
            else values > 0.5
        )

    def first_difference(self, one: Any, other: Any) -> int | None:
        """The first row that two forms of a frame decide differently. Thresholds sit on scaled training values."""
        if not self._steps:
            return None
        tables = (frame if self.names else frame.to_numpy() for frame in (one, other))
        try:
            first, second = map(self._decisions, tables)
        except (ValueError, TypeError, IndexError) as error:
            raise unfit("the data", error) from None
        return next((int(row) + 1 for row in np.flatnonzero(first != second)), None)

    @property
    def original(self) -> Original:
        return Original(self._scores, self._decisions)

    def model(
        self, sample: Sample, frame: Any, classes: Sequence[object] | None, *, unseen: bool
    ) -> Model:
        booster, transform = self._booster, self._transform if self._steps else None
        finder = RouteFinder(booster, self.outputs, self._missing, unseen)
        routes, self._categories = finder.routes(sample, frame, transform), finder.categories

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
        return Model(
            labels, forest_scores([r.domain for r in routes], biases, trees), booster.tie, error
        )
