"""Tracing fitted transformers: which input column each output depends on, and in what way.

Linear outputs are worked out by algebra, and other functions of a number become graphs. For the rest
this records just enough to know where to probe, and their values come from the transformers themselves.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from xlcverify.importers.formulas import functions
from xlcverify.importers.formulas.graph import UNDEFINED, ZERO, Node, level, matched, number, select
from xlcverify.importers.formulas.refusals import UntraceableError
from xlcverify.importers.sample import values_of
from xlcverify.importers.scikit_learn import curved_steps
from xlcverify.importers.scikit_learn.fitted import is_passthrough, kind_of, refusal, require_fitted
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.scikit_learn.unsupported_steps import unsupported
from xlcverify.importers.third_party.known import known_outputs


def _numbers(step: Any, values: Any, default: int, width: int) -> list[Fraction]:
    if values is None:
        return [Fraction(default)] * width
    if not all(map(math.isfinite, values)):
        raise refusal(
            step, "it has infinite or NaN parameters", "drop the columns that are always missing"
        )
    return [Fraction(float(value)) for value in values]


def _centre_and_scale(step: Any, inputs: list[Output]) -> list[Output]:
    centres = step.mean_ if getattr(step, "with_mean", False) else getattr(step, "center_", None)
    parts = zip(
        inputs,
        _numbers(step, centres, 0, len(inputs)),
        _numbers(step, step.scale_, 1, len(inputs)),
        strict=True,
    )
    outputs = [column.standardised(centre, scale) for column, centre, scale in parts]
    return (
        [o.clipped(Fraction(-1), Fraction(1)) for o in outputs]
        if getattr(step, "clip", False)
        else outputs
    )


def _min_max(step: Any, inputs: list[Output]) -> list[Output]:
    parts = zip(
        inputs, _numbers(step, step.scale_, 1, 0), _numbers(step, step.min_, 0, 0), strict=True
    )
    outputs = [column.scaled(scale, shift) for column, scale, shift in parts]
    return (
        [o.clipped(*_numbers(step, step.feature_range, 0, 0)) for o in outputs]
        if step.clip
        else outputs
    )


def _marked(step: Any, column: Output) -> Output:
    code = step.missing_values
    if column.form != "linear" or not isinstance(code, str | int | float) or code != code:
        return replace(column, imputed=True)
    if not column.is_raw:
        raise refusal(step, "it looks for a code among scaled numbers", "impute before scaling")
    return replace(column, imputed=True, codes=(*column.codes, code))


def _codes_of(step: Any) -> list[float]:
    """The number that an imputer looks for, unless that is NaN."""
    code = step.missing_values
    return [code] if isinstance(code, int | float) and code == code else []


def _indicator(step: Any, column: Output) -> Output:
    marked = _marked(step, column)
    if column.form == "joint" and not _codes_of(step):
        return marked.through(functions.TESTS["isnan"])
    if column.form not in ("formula", "joint"):
        return marked.cut(())
    return marked.through(lambda value: matched(value, _codes_of(step), if_nan=level("nan")))


def _indicators(step: Any, inputs: list[Output]) -> list[Output]:
    return [_indicator(step, inputs[index]) for index in step.features_]


def _filled(step: Any, column: Output, statistic: object) -> Output:
    """A function can make a missing value of a number that was not one."""
    marked = _marked(step, column)
    if column.form not in ("formula", "joint") or isinstance(statistic, str):
        return marked
    filler = number(float(np.asarray(statistic, float)))

    def function(value: Node) -> Node:
        for code in _codes_of(step):
            return functions.by_order(value, number(code), value, filler, value)
        return functions.filled(value, filler)

    return marked.through(function)


def _impute(step: Any, inputs: list[Output]) -> list[Output]:
    # Releases differ on whether a constant fills an empty column, so the step itself is asked.
    names = getattr(step, "feature_names_in_", [f"x{i}" for i in range(len(inputs))])
    given = set(step.get_feature_names_out())
    parts = zip(inputs, names, step.statistics_, strict=True)
    kept = [_filled(step, column, statistic) for column, name, statistic in parts if name in given]
    return kept + (_indicators(step.indicator_, inputs) if step.add_indicator else [])


def _has_an_indicator_for_each_number(step: Any, categories: Any) -> bool:
    is_one_hot = kind_of(step) == "OneHotEncoder" and not step._infrequent_enabled
    return is_one_hot and categories.dtype.kind in "biuf" and bool(np.isfinite(categories).all())


def _indicators_of_joint(step: Any, column: Output, place: int) -> list[Output]:
    """No one column can be probed for their values, so they are written out."""
    categories = [float(category) for category in step.categories_[place]]
    dropped = None if step.drop_idx_ is None else step.drop_idx_[place]
    unknown = UNDEFINED if step.handle_unknown == "error" else ZERO
    knots = sorted(categories)

    def indicator(category: float, value: Node) -> Node:
        branches = [unknown]
        for knot in knots:
            branches += [number(knot == category), unknown]
        return select(value, knots, branches, if_nan=UNDEFINED)

    kept = (category for index, category in enumerate(categories) if index != dropped)
    return [column.through(partial(indicator, category)) for category in kept]


def _encode(step: Any, inputs: list[Output]) -> list[Output]:
    if getattr(step, "target_type_", None) == "multiclass":
        raise refusal(step, "it was fitted on several classes", "fit it on the binary target")
    widths = getattr(step, "_n_features_outs", [1] * len(inputs))
    outputs = []
    parts = zip(inputs, step.categories_, widths, strict=True)
    for place, (column, found, width) in enumerate(parts):
        if column.form == "joint" and _has_an_indicator_for_each_number(step, found):
            outputs += _indicators_of_joint(step, column, place)
        else:
            outputs += [column.coded(step, values_of(found))] * width
    return outputs


def _bin(step: Any, inputs: list[Output]) -> list[Output]:
    if step.dtype == np.float32:
        inputs = [replace(c, graph=functions.to_float32(c.graph)) for c in inputs]
    parts = zip(inputs, step.bin_edges_, step.n_bins_, strict=True)
    outputs = []
    for column, edges, bins in parts:
        is_ordinal = step.encode == "ordinal"
        if column.form != "joint":
            outputs += [column.cut(edges[1:-1])] * (1 if is_ordinal else bins)
            continue
        for values in [list(range(bins))] if is_ordinal else np.eye(bins).tolist():
            outputs.append(column.stepping(edges[1:-1].tolist(), values, right=False))
    return outputs


def binarised(inputs: Sequence[Output], threshold: float) -> list[Output]:
    return [column.stepping([threshold], [0, 1], right=True) for column in inputs]


def _function(step: Any, inputs: list[Output]) -> list[Output]:
    if step.func is None:
        return inputs
    from xlcverify.importers.scikit_learn.function_step import function_outputs

    return function_outputs(step, inputs)


_RULES: dict[str, Callable[[Any, list[Output]], list[Output]]] = {
    "StandardScaler": _centre_and_scale,
    "RobustScaler": _centre_and_scale,
    "MaxAbsScaler": _centre_and_scale,
    "MinMaxScaler": _min_max,
    "SimpleImputer": _impute,
    "MissingIndicator": _indicators,
    "OneHotEncoder": _encode,
    "OrdinalEncoder": _encode,
    "TargetEncoder": _encode,
    "KBinsDiscretizer": _bin,
    "Binarizer": lambda step, inputs: binarised(inputs, step.threshold),
    "FunctionTransformer": _function,
    "PolynomialFeatures": curved_steps.polynomials,
    "PowerTransformer": curved_steps.powers,
    "QuantileTransformer": curved_steps.quantiles,
    "SplineTransformer": curved_steps.splines,
}

Unknown = Callable[[Any, list[Output], UntraceableError], list[Output]]
"""Gives the outputs of a step from its inputs, where tracing it ended in the error."""


class _Tracer:
    def __init__(self, unknown: Unknown | None) -> None:
        self._unknown = unknown

    def through(self, steps: Sequence[Any], inputs: list[Output], name: str | None) -> list[Output]:
        for step in steps:
            if not is_passthrough(step):
                inputs = self._nested(step, inputs, name)
        return inputs

    def _weighted(self, step: Any, name: str, part: Any, inputs: list[Output]) -> list[Output]:
        outputs = [] if part == "drop" or not inputs else self.through([part], inputs, name)
        weight = (step.transformer_weights or {}).get(name)
        if weight is None:
            return outputs
        return [output.scaled(Fraction(float(weight))) for output in outputs]

    def _nested(self, step: Any, inputs: list[Output], name: str | None) -> list[Output]:
        match kind_of(step):
            case "Pipeline":
                return self.through([part for _, part in step.steps], inputs, name)
            case "FrozenEstimator":
                return self.through([step.estimator], inputs, name)
            case "FeatureUnion":
                require_fitted(step)
                parts = [(own, part, inputs) for own, part in step.transformer_list]
            case "ColumnTransformer":
                require_fitted(step)
                chosen = step._transformer_to_input_indices
                parts = [
                    (own, part, [inputs[place] for place in chosen[own]])
                    for own, part, _ in step.transformers_
                ]
            case _:
                return self._single(step, inputs, name)
        return [output for part in parts for output in self._weighted(step, *part)]

    def _single(self, step: Any, inputs: list[Output], name: str | None) -> list[Output]:
        try:
            return self._by_rule(step, inputs, name)
        except UntraceableError as error:
            if self._unknown is None:
                raise
            return self._unknown(step, inputs, error)

    def _by_rule(self, step: Any, inputs: list[Output], name: str | None) -> list[Output]:
        from sklearn.feature_selection import SelectorMixin

        kind = kind_of(step)
        if kind in _RULES:
            require_fitted(step)
            return _RULES[kind](step, inputs)
        if kind and isinstance(step, SelectorMixin):
            require_fitted(step)
            return [column for column, kept in zip(inputs, step.get_support(), strict=True) if kept]
        outputs = known_outputs(step, inputs, lambda inner, own: self.through([inner], own, name))
        if outputs is None:
            raise unsupported(step, name)
        return outputs


def trace(
    steps: Sequence[Any], inputs: list[Output], unknown: Unknown | None = None
) -> list[Output]:
    return _Tracer(unknown).through(steps, inputs, None)
