"""An XGBoost classifier, a Booster or its file, and how to ask it."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from xlcverify.importers.sample import Sample
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.scikit_learn.wrappers import Parts, Threshold
from xlcverify.importers.trees.ensemble import Ensemble
from xlcverify.importers.trees.nodes import Test
from xlcverify.importers.trees.routes import Route
from xlcverify.importers.trees.zeros import Zone
from xlcverify.importers.xgboost.booster import Booster
from xlcverify.importers.xgboost.booster_files import load_booster
from xlcverify.importers.xgboost.native_categories import category_names, native_route
from xlcverify.support.errors import InputError

_UNSTORED = Zone(0.0, math.ulp(0))  # Steps leave out just the zeros of their sparse output.


def is_xgboost(head: Any) -> bool:
    return type(head).__module__.startswith("xgboost.")


def _booster_of(parts: Parts, threshold: float | None) -> Booster:
    head, kind = parts.head, type(parts.head).__name__
    if not is_xgboost(head) or kind not in ("Booster", "XGBClassifier", "XGBRFClassifier"):
        raise refusal(
            head, "it is not an XGBoost classifier", "give an XGBClassifier, a Booster or its file"
        )
    try:
        raw = (head if kind == "Booster" else head.get_booster()).save_raw("json")
    except ValueError:
        raise refusal(head, "it is not fitted", "call fit first") from None
    moved = parts.threshold(threshold)
    return Booster(json.loads(raw), stop_early=kind != "Booster", threshold=moved)


class XgBoost(Ensemble):
    library = "XGBoost"
    is_float32 = True
    unstored = math.nan

    def __init__(self, parts: Parts, threshold: float | None, missing: float | None) -> None:
        """The head may be a file's bytes."""
        self.estimator, self._has_steps = parts.head, bool(parts.steps)
        is_file = isinstance(parts.head, bytes)
        if is_file:
            moved = None if threshold is None else Threshold(threshold)
            booster, self.estimator = load_booster(parts.head, moved)
        else:
            booster = _booster_of(parts, threshold)
        self._booster, self._is_bare = booster, type(self.estimator).__name__ == "Booster"
        if missing is None:
            missing = getattr(self.estimator, "missing", None)
        elif not isinstance(missing, int | float) or not abs(missing) < 1e38:
            raise InputError(f"the code for missing is {missing!r}; give a finite number")
        elif is_file:
            self.estimator.missing = missing
        elif not self._is_bare:
            raise InputError("the estimator has its own code for missing; leave this one out")
        if self._has_steps and "c" in booster.types:
            raise refusal(
                self.estimator, "it has steps before native categories", "import it alone"
            )
        self.missing_code = math.nan if missing is None else float(np.float32(missing))
        self.width, self.names = booster.width, booster.names
        self.trees, self.bases = booster.trees, booster.bases
        self.cut, self.tie, self.error = booster.cut, booster.tie, booster.error
        self._categories: dict[int, list[Any]] = {}

    def outputs(self, given: list[Output], sample: Sample | None) -> list[Output]:
        return [
            Output(index, "coded", categories=tuple(self._booster.categories(index) or ()))
            if kind == "c"
            else given[index]
            for index, kind in enumerate(self._booster.types)
        ]

    def taken(self, table: Any) -> Any:
        import pandas as pd

        if self._has_steps or hasattr(table, "tocsr") or hasattr(table, "iter_rows"):
            return table
        if self.names is None or not hasattr(table, "columns"):
            return np.asarray(table, float)
        columns = {}
        for index, (name, (_, series)) in enumerate(zip(self.names, table.items(), strict=True)):
            known = self._categories.get(index)
            columns[name] = series.astype(float) if known is None else pd.Categorical(series, known)
        return pd.DataFrame(columns)

    def _predict(self, table: Any, kind: str) -> Any:
        booster = self.estimator if self._is_bare else self.estimator.get_booster()
        found = booster.inplace_predict(
            table, (0, self._booster.rounds), predict_type=kind, missing=self.missing_code
        )
        return np.asarray(found, float)

    def raw_scores(self, table: Any) -> Any:
        return self._predict(table, "margin")

    def chances(self, table: Any) -> Any:
        return self._predict(table, "value")

    def decisions(self, table: Any) -> Any:
        values = np.asarray(self.chances(table) if self._is_bare else self.estimator.predict(table))
        # Under multi:softprob with two classes, even predict gives a column each.
        if values.ndim > 1:
            return values.argmax(axis=1)
        return values if len(self.bases) > 1 else values > 0.5

    def zones(self, *, is_sparse: bool) -> Mapping[int, Zone]:
        if not is_sparse or self.missing_code == 0:  # That code stands for the zeros already.
            return {}
        return dict.fromkeys(range(self.width), _UNSTORED)

    def is_whole(self, sample: Sample, index: int) -> bool:
        return self._booster.types[index] in ("int", "i")

    def own_route(
        self, sample: Sample, index: int, tests: Sequence[Test], *, unseen: bool
    ) -> Route | None:
        if self._booster.types[index] != "c":
            return None
        if values := category_names(self._booster, sample, index):
            self._categories[index] = values
        code = self.missing_code
        return native_route(sample, index, values, tests, missing_code=code, unseen=unseen)

    def by_code(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(
            names[index]
            for index, values in self._categories.items()
            if values != list(range(len(values))) and not isinstance(values[0], str)
        )
