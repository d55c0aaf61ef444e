"""An ``LGBMClassifier``, a Booster or its text, and how to ask it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xlcverify.importers.lightgbm.categories import categories_by_column, fitted_codes
from xlcverify.importers.lightgbm.model_text import ModelText
from xlcverify.importers.lightgbm.objectives import boundary_of
from xlcverify.importers.lightgbm.splits import nodes_of, zones_of
from xlcverify.importers.sample import Sample
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.scikit_learn.wrappers import Parts
from xlcverify.importers.trees.ensemble import Ensemble
from xlcverify.importers.trees.nodes import Nodes, tests_of
from xlcverify.importers.trees.sums import summing_error
from xlcverify.importers.trees.zeros import Zone
from xlcverify.model.coded_columns import FLOAT32_WHOLES
from xlcverify.support.errors import InputError


def is_lightgbm(head: Any) -> bool:
    return type(head).__module__.startswith("lightgbm.")


def _text_of(head: Any) -> str:
    """With just the rounds that it predicts with."""
    kind = type(head).__name__
    if not is_lightgbm(head) or kind not in ("Booster", "LGBMClassifier"):
        raise refusal(
            head, "it is not a LightGBM classifier", "give an LGBMClassifier, a Booster or its file"
        )
    if kind == "Booster":
        return str(head.model_to_string())
    if not head.__sklearn_is_fitted__():
        raise refusal(head, "it is not fitted", "call fit first")
    if len(head.classes_) < 2:
        raise refusal(head, "it has only one class", "fit it on two or more")
    if head.get_params().get("pred_early_stop"):
        why = "with pred_early_stop, the trees that count differ from row to row"
        raise refusal(head, why, "set it to False")
    return str(head.booster_.model_to_string())


def _loaded(text: ModelText) -> Any:
    try:
        import lightgbm
    except (ImportError, OSError):
        raise InputError(
            "an import is checked against LightGBM itself; install xlcverify with its 'lightgbm' extra"
        ) from None
    try:
        return lightgbm.Booster(model_str=text.checked)
    except (lightgbm.basic.LightGBMError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"LightGBM cannot load it ({reason}); save it again") from None


def _is_declared(series: Any) -> bool:
    return str(series.dtype) == "category"


def _codes(series: Any, categories: Sequence[Any]) -> Any:
    """-1 for a missing or unseen value."""
    code_of = {value: code for code, value in enumerate(categories)}
    return np.array([code_of.get(value, -1) for value in series.tolist()])


class LightGbm(Ensemble):
    library = "LightGBM"

    def __init__(self, parts: Parts, threshold: float | None, data: Any) -> None:
        """The head may be a file's text. ``data`` is what the user gave as X, if anything."""
        head, self._has_steps = parts.head, bool(parts.steps)
        is_file = isinstance(head, str)
        text = self._text = ModelText(head if is_file else _text_of(head))
        self.trees, self.bases = self._trees(is_sparse=False), [0.0] * text.scores
        self._zones = zones_of(text.trees)
        boundary_of(head, text, None)  # LightGBM gets only an objective that has been checked.
        self.estimator = _loaded(text) if is_file else head
        boundary = boundary_of(self.estimator, text, parts.threshold(threshold))
        self.cut, self.tie = boundary.cut, boundary.tie
        self.error = summing_error(self.estimator, self.bases, self.trees, boundary)
        self.classes = getattr(self.estimator, "classes_", None)
        self.width, self.names = text.width, text.names
        if text.names == [f"Column_{index}" for index in range(text.width)]:
            self.names = None  # It made these up.
        self._categories = categories_by_column(text, self._declared_in(data))
        self._bare_codes = self._columns_of_codes()

    def _trees(self, *, is_sparse: bool) -> list[list[Nodes]]:
        every = [nodes_of(tree, is_sparse=is_sparse) for tree in self._text.trees]
        return [every[place :: self._text.scores] for place in range(self._text.scores)]

    def trees_for(self, *, is_sparse: bool) -> Sequence[Sequence[Nodes]]:
        return self._trees(is_sparse=True) if is_sparse else self.trees

    def _declared_in(self, data: Any) -> list[int]:
        if self._has_steps or not hasattr(data, "itertuples"):
            return []
        self.adopt(list(map(str, data.columns)))
        declared = {str(label) for label, series in data.items() if _is_declared(series)}
        return [index for index, name in enumerate(self.names or ()) if name in declared]

    def _columns_of_codes(self) -> dict[int, list[int]]:
        """Those that it splits as categories, and for which it has no names."""
        found: dict[int, set[int]] = {}
        for index in range(self.width):
            if (codes := fitted_codes(self._text, index)) is not None:
                found[index] = set(codes)
        for test in tests_of(nodes for own in self.trees for nodes in own):
            if test.codes is not None:
                found.setdefault(test.input, set()).update(test.codes)
        return {i: sorted(codes or {0}) for i, codes in found.items() if i not in self._categories}

    def adopt(self, labels: Sequence[str]) -> None:
        """LightGBM writes each space in a name as an underscore."""
        if self.names is not None:
            spelt = {label.replace(" ", "_"): label for label in labels}
            spelt |= {label: label for label in labels}
            self.names = [spelt.get(name, name) for name in self.names]

    def outputs(self, given: list[Output], sample: Sample | None) -> list[Output]:
        found = list(given)
        for index, categories in self._categories.items():
            found[index] = given[index].coded(self.estimator, categories)
        for index, codes in self._bare_codes.items():
            if given[index].form == "linear":
                # It cuts 1.5 to the code 1. Only without steps is a row refused for such a value.
                coded = given[index].coded(self.estimator, codes)
                found[index] = replace(coded, lists_data=True, is_partial=self._has_steps)
        return found

    def taken(self, table: Any) -> Any:
        """The probes have plain objects where the user's frame declares categories."""
        import pandas as pd

        if not hasattr(table, "itertuples"):
            if self._categories:
                raise ValueError("its categories need a pandas frame")
            return table.astype(float) if getattr(table, "dtype", None) == np.object_ else table
        columns = []
        for index, (_, series) in enumerate(table.items()):
            if index in self._categories and not _is_declared(series):
                known = self._categories[index]
                declared = pd.Categorical.from_codes(_codes(series, known), known)
                columns.append(pd.Series(declared, series.index, name=series.name))
            else:
                columns.append(series.astype(float) if series.dtype == object else series)
        return pd.concat(columns, axis=1)

    def _require_exact_integers(self) -> None:
        tests = tests_of(nodes for own in self.trees for nodes in own)
        if any(FLOAT32_WHOLES < abs(test.threshold) < math.inf for test in tests):
            why = "the steps give it an array of large integers, which it rounds to float32"
            raise refusal(self.estimator, why, "give the pipeline floats, and fit again")

    def inputs(self, table: Any) -> Any:
        if self._has_steps and isinstance(table, np.ndarray) and table.dtype.kind in "iu":
            self._require_exact_integers()
        if not self._categories:
            return table
        columns = []
        for index, (_, series) in enumerate(table.items()):
            if index in self._categories:
                codes = _codes(series, self._categories[index])
                columns.append(np.where(codes < 0, math.nan, codes))
            else:
                columns.append(series.to_numpy(float, na_value=math.nan))
        return np.column_stack(columns)

    def raw_scores(self, table: Any) -> Any:
        return self.estimator.predict(table, raw_score=True)

    def chances(self, table: Any) -> Any:
        return self.estimator.predict(table) if self.classes is None else super().chances(table)

    def decisions(self, table: Any) -> Any:
        if self.classes is not None:
            return super().decisions(table)
        chances = self.estimator.predict(table)
        return chances.argmax(axis=1) if chances.ndim > 1 else chances > 0.5

    def zones(self, *, is_sparse: bool) -> Mapping[int, Zone]:
        return self._zones

    def by_code(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(
            names[index]
            for index, values in self._categories.items()
            if not any(isinstance(value, str) for value in values)
        )
