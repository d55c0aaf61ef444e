"""Results of statsmodels' Logit, or of a binomial GLM with the logit link, as an exact model."""

import re
from collections import defaultdict
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.fidelity import Original
from xlcverify.importers.heads import logit
from xlcverify.importers.sample import Sample, sample_of
from xlcverify.importers.steps import Output, refusal
from xlcverify.importers.terms import Term, categorical
from xlcverify.model.classifier import Feature, Model, Score
from xlcverify.model.errors import located
from xlcverify.model.text import quoted

_NAME = r"""(?P<plain>\w+)|Q\((?P<quote>['"])(?P<quoted>.+?)(?P=quote)\)|`(?P<ticked>[^`]+)`"""
_TERM = re.compile(
    rf"(?P<coded>C\()?(?:{_NAME})(?(coded)(?:, *[^:]*?Treatment[^:]*?)?\))(?:\[(?:T\.)?(?P<level>.*)\])?"
)


def _parsed(results: Any, parameter: str, columns: Any) -> tuple[str, str | None]:
    """The column that a formula's parameter belongs to, and its category if it has one."""
    match = _TERM.fullmatch(parameter)
    name = match and (match["plain"] or match["quoted"] or match["ticked"])
    if not match or not name or name not in columns or "]:" in parameter:
        why = f"the term {quoted(parameter)} is not a plain column or its treatment coding"
        raise refusal(results.model, why, "compute it as a column before fitting")
    return name, match["level"]


def from_results(
    results: Any, data: Any, threshold: float | None
) -> tuple[Model, Original, Sample]:
    fitted = getattr(results, "model", results)
    link = type(getattr(getattr(fitted, "family", None), "link", None)).__name__
    if not hasattr(results, "params") or not (type(fitted).__name__ == "Logit" or link == "Logit"):
        raise refusal(
            fitted, "it is not the result of a logit fit", "give what Logit(...).fit() returns"
        )
    if any(getattr(fitted, key, None) is not None for key in ("offset", "exposure")):
        raise refusal(fitted, "it has an offset", "make that a column")
    values = np.asarray(results.params, float)
    if not np.isfinite(values).all():
        raise refusal(fitted, "it has infinite or NaN weights", "fit it again")
    parameters = dict(zip(fitted.exog_names, map(Fraction, values.tolist()), strict=True))
    has_formula = getattr(fitted, "formula", None) is not None
    if data is None:
        data = (
            fitted.data.frame.loc[fitted.data.row_labels] if has_formula else fitted.data.orig_exog
        )

    constant = (
        "Intercept"
        if has_formula
        else None
        if fitted.data.const_idx is None
        else fitted.exog_names[fitted.data.const_idx]
    )
    level = 1.0 if has_formula or constant is None else float(fitted.exog[0, fitted.data.const_idx])
    cut = 0.0 if threshold is None else logit(threshold)
    bias = parameters.pop(constant, Fraction(0)) * Fraction(level) - Fraction(cut)
    weights: defaultdict[str, dict[str | None, Fraction]] = defaultdict(dict)
    for parameter, weight in parameters.items():
        name, category = (
            _parsed(results, parameter, getattr(data, "columns", ()))
            if has_formula
            else (parameter, None)
        )
        weights[name][category] = weight
    names = list(weights)
    if (
        np.ndim(data) == 2
        and not hasattr(data, "columns")
        and constant is not None
        and np.shape(data)[1] > len(names)
    ):
        data = np.delete(data, fitted.data.const_idx, axis=1)
    named = has_formula or (hasattr(data, "columns") and hasattr(fitted.data.orig_exog, "columns"))
    sample = sample_of(data, names if named else None, len(names), names)

    features: list[Feature] = []
    size = (
        abs(float(bias))
        + abs(cut)
        + (4 if threshold is None else 1 / (threshold * (1 - threshold)))
    )
    for index, (name, own) in enumerate(weights.items()):
        term = Term(
            name,
            sample.column(index),
            {0: Output(index)},
            [*own.values()],
            [float(max(map(abs, own.values())))],
        )
        with located(f"column {quoted(name)}"):
            if None in own:
                features.append(term.numeric(None, None, (), {}))
            else:
                seen = list(
                    dict.fromkeys(fitted.data.frame[name].loc[fitted.data.row_labels].tolist())
                )
                features.append(
                    categorical(
                        name, seen, [own.get(str(v), Fraction(0)) for v in seen], None, None
                    )
                )
        size += term.size + term.sizes[0]

    def predicted(table: Any, which: str) -> Any:
        if not has_formula:
            table = np.asarray(table, float)
            table = (
                table
                if constant is None
                else np.insert(table, fitted.data.const_idx, level, axis=1)
            )
        return np.asarray(results.predict(table, which=which))

    error = Fraction(f"{2.02 * (len(values) + 8) * size * 2.0**-53:.2e}")
    model = Model(
        ("0", "1"),
        (Score(bias, tuple(features)),),
        "negative" if threshold is None else "positive",
        error,
    )
    original = Original(
        lambda t: predicted(t, "linear") - cut, lambda t: predicted(t, "mean") >= (threshold or 0.5)
    )
    return model, original, sample
