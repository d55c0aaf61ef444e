"""Tracing fitted transformers: which one input column each output depends on, and in what way.

Only linear outputs are worked out by algebra. For the rest this records just enough to know
where to probe, and their values come from the transformers themselves.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from xlcverify.importers.sample import values_of
from xlcverify.support.errors import InputError


@dataclass(frozen=True)
class Output:
    """A ``linear`` output is ``slope * x + offset``, clipped to [``low``, ``high``].

    A ``stepped`` one is constant between points near ``edges``, and a ``coded`` one is a function
    of ``categories``. ``codes`` are numbers that an imputer treats as missing. Intermediate values
    stay within ``abs(slope * x) + size``, over ``roundings`` float operations.
    """

    source: int
    form: Literal["linear", "stepped", "coded"] = "linear"
    slope: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)
    low: Fraction | None = None
    high: Fraction | None = None
    edges: tuple[float, ...] = ()
    categories: tuple[object, ...] = ()
    imputed: bool = False
    codes: tuple[object, ...] = ()
    size: float = 0.0
    roundings: int = 0

    @property
    def is_raw(self) -> bool:
        return self.slope == 1 and not self.offset and self.low is None and self.high is None

    def scaled(self, factor: Fraction, shift: Fraction = Fraction(0)) -> "Output":
        if self.form != "linear":
            return self
        low, high = (None if end is None else end * factor + shift for end in (self.low, self.high))
        return replace(
            self,
            slope=self.slope * factor,
            offset=self.offset * factor + shift,
            low=low if factor >= 0 else high,
            high=high if factor >= 0 else low,
            size=self.size * abs(float(factor)) + abs(float(shift)),
            roundings=self.roundings + 2,
        )

    def clipped(self, low: Fraction, high: Fraction) -> "Output":
        """Clipping twice is clipping once, to the first range as the second one clips it."""
        return replace(
            self,
            low=low if self.low is None else min(max(self.low, low), high),
            high=high if self.high is None else max(min(self.high, high), low),
        )

    def cut(self, levels: Sequence[float]) -> "Output":
        if self.form != "linear":
            return self
        finite = (Fraction(float(level)) for level in levels if math.isfinite(level) and self.slope)
        return replace(
            self, form="stepped", edges=tuple(float((v - self.offset) / self.slope) for v in finite)
        )

    def coded(self, step: Any, categories: Sequence[object]) -> "Output":
        if self.form != "linear":
            return self
        if not self.is_raw:
            raise refusal(
                step,
                "it takes scaled numbers as categories",
                "encode the column before it is scaled",
            )
        return replace(self, form="coded", categories=tuple(categories))


def kind_of(step: Any) -> str:
    """The class's name, if it is scikit-learn's own: a subclass may do anything."""
    return type(step).__name__ if type(step).__module__.startswith("sklearn.") else ""


def is_passthrough(step: Any) -> bool:
    return step is None or (isinstance(step, str) and step == "passthrough")


def refusal(step: Any, why: str, mend: str) -> InputError:
    return InputError(f"cannot import {type(step).__name__}: {why}; {mend}")


def require_fitted(step: Any) -> None:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(step)
    except NotFittedError:
        raise refusal(step, "it is not fitted", "call fit first") from None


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
    outputs = [column.scaled(1 / scale, -centre / scale) for column, centre, scale in parts]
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


def _indicators(step: Any, inputs: list[Output]) -> list[Output]:
    return [_marked(step, inputs[index]).cut(()) for index in step.features_]


def _impute(step: Any, inputs: list[Output]) -> list[Output]:
    # Releases differ on whether a constant fills an empty column, so the step itself is asked.
    names = getattr(step, "feature_names_in_", [f"x{i}" for i in range(len(inputs))])
    given = set(step.get_feature_names_out())
    kept = [column for column, name in zip(inputs, names, strict=True) if name in given]
    return [_marked(step, c) for c in kept] + (
        _indicators(step.indicator_, inputs) if step.add_indicator else []
    )


def _encode(step: Any, inputs: list[Output]) -> list[Output]:
    if getattr(step, "target_type_", None) == "multiclass":
        raise refusal(step, "it was fitted on several classes", "fit it on the binary target")
    widths = getattr(step, "_n_features_outs", [1] * len(inputs))
    parts = zip(inputs, step.categories_, widths, strict=True)
    return [
        output
        for column, found, width in parts
        for output in [column.coded(step, values_of(found))] * width
    ]


def _bin(step: Any, inputs: list[Output]) -> list[Output]:
    parts = zip(inputs, step.bin_edges_, step.n_bins_, strict=True)
    return [
        o
        for c, edges, bins in parts
        for o in [c.cut(edges[1:-1])] * (1 if step.encode == "ordinal" else bins)
    ]


def _function(step: Any, inputs: list[Output]) -> list[Output]:
    if step.func is not None:
        raise refusal(step, "its function may be anything", "apply it to the data before fitting")
    return inputs


def _weighted(step: Any, name: str, part: Any, inputs: list[Output]) -> list[Output]:
    outputs = [] if part == "drop" or not inputs else trace([part], inputs, name)
    weight = (step.transformer_weights or {}).get(name)
    return (
        outputs
        if weight is None
        else [output.scaled(Fraction(float(weight))) for output in outputs]
    )


def _columns(step: Any, inputs: list[Output]) -> list[Output]:
    chosen = step._transformer_to_input_indices
    return [
        o
        for name, part, _ in step.transformers_
        for o in _weighted(step, name, part, [inputs[i] for i in chosen[name]])
    ]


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
    "Binarizer": lambda step, inputs: [column.cut([step.threshold]) for column in inputs],
    "FunctionTransformer": _function,
    "ColumnTransformer": _columns,
    "FeatureUnion": lambda step, inputs: [
        o for n, part in step.transformer_list for o in _weighted(step, n, part, inputs)
    ],
    "FrozenEstimator": lambda step, inputs: trace([step.estimator], inputs),
}


def trace(steps: Sequence[Any], inputs: list[Output], name: str | None = None) -> list[Output]:
    from sklearn.feature_selection import SelectorMixin

    for step in steps:
        kind = kind_of(step)
        if is_passthrough(step):
            continue
        if kind == "Pipeline":
            inputs = trace([part for _, part in step.steps], inputs, name)
        elif kind in _RULES:
            require_fitted(step)
            inputs = _RULES[kind](step, inputs)
        elif kind and isinstance(step, SelectorMixin):
            require_fitted(step)
            inputs = [
                column for column, kept in zip(inputs, step.get_support(), strict=True) if kept
            ]
        else:
            where = f"as the step {name!r}, " if name else ""
            why = "its outputs are not each a linear, binned or coded form of one column"
            if not kind:
                why = f"it is from {type(step).__module__}, and only scikit-learn's own steps can be traced"
            raise refusal(step, where + why, "apply it before fitting, and explain its outputs")
    return inputs
