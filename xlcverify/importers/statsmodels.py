"""Results of statsmodels' Logit or Probit, or of a binomial GLM, as an exact model.

Each link is a rising function, so a threshold on the probability is one on the linear score.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.fidelity import Imported, Original, asking
from xlcverify.importers.formulas.shapes import Shape
from xlcverify.importers.number_types import with_number_types
from xlcverify.importers.sample import Sample, sample_of
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.heads import logit
from xlcverify.importers.scikit_learn.outputs import Output, raw_outputs
from xlcverify.importers.scikit_learn.pipeline import features_of
from xlcverify.importers.scikit_learn.probing import Prober
from xlcverify.importers.surveys import Bounds, shapes_of, with_shapes
from xlcverify.importers.terms import Term, categorical
from xlcverify.model.classifier import Feature, Model, Score, Tie
from xlcverify.support.errors import ImportNotice, located
from xlcverify.support.text import quoted

_NAME = r"""(?P<plain>\w+)|Q\((?P<quote>['"])(?P<quoted>.+?)(?P=quote)\)|`(?P<ticked>[^`]+)`"""
_TERM = re.compile(
    rf"(?P<coded>C\()?(?:{_NAME})(?(coded)(?:, *[^:]*?Treatment[^:]*?)?\))(?:\[(?:T\.)?(?P<level>.*)\])?"
)

_RISING_LINKS = ("Logit", "Probit", "CLogLog", "LogLog", "Cauchy", "Log")
_MOST_COUNTS = 30
_WHAT_TO_GIVE = "give what fit() returns for a Logit, a Probit or a binomial GLM"

_Weights = dict[str | None, Fraction]
"""One column's parameters by category, or its one parameter under None."""


def _parsed(parameter: str, columns: Any) -> tuple[str, str | None] | None:
    """The column that a formula's parameter belongs to, and any category; None if it is no plain column."""
    match = _TERM.fullmatch(parameter)
    name = match and (match["plain"] or match["quoted"] or match["ticked"])
    if not match or not name or name not in columns or "]:" in parameter:
        return None
    return name, match["level"]


def _link_of(results: Any) -> Any:
    """The function from a probability to a score."""
    fitted = getattr(results, "model", results)
    is_own = type(fitted).__module__.startswith("statsmodels.")
    if not (is_own and fitted is not results and hasattr(results, "params")):
        raise refusal(fitted, "it is not the result of a statsmodels fit", _WHAT_TO_GIVE)
    if type(fitted).__name__ in ("Logit", "Probit"):
        return fitted.link
    family = getattr(fitted, "family", None)
    link = type(getattr(family, "link", None)).__name__
    if link != "Logit" and type(family).__name__ != "Binomial":
        raise refusal(
            fitted, "it does not give the probability of one of two classes", _WHAT_TO_GIVE
        )
    if link not in _RISING_LINKS:
        raise refusal(fitted, f"its link is {link}", f"use one of {', '.join(_RISING_LINKS)}")
    return fitted.family.link


def _require_whole(results: Any) -> None:
    fitted = results.model
    if any(getattr(fitted, key, None) is not None for key in ("offset", "exposure")):
        raise refusal(fitted, "it has an offset", "make that a column")
    if fitted.exog is None:
        raise refusal(fitted, "its data was removed", "save it without remove_data")
    if not np.isfinite(np.asarray(results.params, float)).all():
        raise refusal(fitted, "it has infinite or NaN weights", "fit it again")


def _notify_of_levels(fitted: Any) -> None:
    """A formula turns a Boolean or text target into a column for each level, and the first is modelled."""
    targets = fitted.endog_names
    if not isinstance(targets, str) and len(targets) == 2:
        warnings.warn(
            f"class 1 stands for {targets[0]} and class 0 for {targets[1]}, since statsmodels models "
            "the first column of a target that has two; name the classes to say so in every record",
            ImportNotice,
            stacklevel=2,
        )


def _is_coded_count(term: Term) -> bool:
    """As in ``C(np.minimum(k, 3))``, which has no value between the whole numbers."""
    is_coded = any(output.lists_data for output in term.outputs.values())
    return is_coded and not term.is_categorical and term.is_whole and len(term.data) <= _MOST_COUNTS


def _terms(
    sample: Sample, outputs: Sequence[Output], weights: Sequence[Fraction], sizes: Sequence[float]
) -> dict[int, Term]:
    terms = {}
    for index, name in enumerate(sample.names):
        own = {place: output for place, output in enumerate(outputs) if output.source == index}
        term = Term(name, sample.column(index), own, weights, sizes)
        if _is_coded_count(term):
            own = {place: replace(o, form="coded", is_partial=True) for place, o in own.items()}
            term = Term(name, sample.column(index), own, weights, sizes)
        terms[index] = term
    return terms


class _BinaryFit:
    def __init__(self, results: Any, threshold: float | None) -> None:
        link = _link_of(results)
        _require_whole(results)
        self._results, self._fitted, self._threshold = results, results.model, threshold
        self._has_formula = getattr(self._fitted, "formula", None) is not None
        chance = 0.5 if threshold is None else threshold
        self._cut = logit(chance)  # This also refuses what is no probability.
        self._slope = 1 / (chance * (1 - chance))  # How far a probability's rounding moves the cut.
        if type(link).__name__ != "Logit":
            self._cut, self._slope = float(link(chance)), abs(float(link.deriv(chance)))
        # A formula adds its own constant. Otherwise it is a column, which rows will not have.
        self._constant_place = None if self._has_formula else self._fitted.data.const_idx
        self._level = 1.0
        constant = "Intercept" if self._has_formula else None
        if self._constant_place is not None:
            constant = self._fitted.exog_names[self._constant_place]
            self._level = float(self._fitted.exog[0, self._constant_place])
        values = map(Fraction, np.asarray(results.params, float).tolist())
        self._parameters = dict(zip(self._fitted.exog_names, values, strict=True))
        intercept = self._parameters.pop(constant, Fraction(0))
        self._bias = intercept * Fraction(self._level) - Fraction(self._cut)

    def _fitted_data(self) -> Any:
        """The rows that the fit used. A formula may have been given a dict, or any frame."""
        import pandas as pd

        stored = self._fitted.data
        if not self._has_formula:
            return stored.orig_exog
        frame = stored.frame
        if isinstance(frame, Mapping):
            frame = {name: c for name, c in frame.items() if np.ndim(c) == 1}
        frame = frame.to_pandas() if hasattr(frame, "to_pandas") else pd.DataFrame(frame)
        dropped = getattr(stored, "missing_row_idx", [])
        return frame.iloc[np.delete(np.arange(len(frame)), dropped)]

    def _weights(self, columns: Any) -> dict[str, _Weights] | None:
        """None if a formula computes anything."""
        weights: defaultdict[str, _Weights] = defaultdict(dict)
        for parameter, weight in self._parameters.items():
            found = _parsed(parameter, columns) if self._has_formula else (parameter, None)
            if found is None:
                return None
            name, category = found
            weights[name][category] = weight
        if any(None in own and len(own) > 1 for own in weights.values()):
            return None  # A column is both a number and a category.
        if not weights:
            raise refusal(self._fitted, "it has only a constant", "fit it on some columns")
        return weights

    def _sample(self, data: Any, names: list[str]) -> Sample:
        is_frame = hasattr(data, "columns")
        if self._has_formula or (is_frame and hasattr(self._fitted.data.orig_exog, "columns")):
            return sample_of(data, names, len(names), names)
        if self._constant_place is not None and np.shape(data)[1:] == (len(names) + 1,):
            data = np.delete(np.asarray(data), self._constant_place, axis=1)
        if np.ndim(data) == 1 and len(names) == 1:
            data = np.asarray(data)[:, None]
        return sample_of(data, None, len(names), names)

    def _predict(self, table: Any, which: str) -> Any:
        if not self._has_formula:
            table = np.asarray(table, float)
        if self._constant_place is not None:
            table = np.insert(table, self._constant_place, self._level, axis=1)
        return np.asarray(self._results.predict(table, which=which))

    def _model(self, score: Score, size: float, error: float = 0.0) -> Model:
        """``size`` bounds the terms, and ``error`` the rounding within their formulas."""
        size += abs(float(self._bias)) + abs(self._cut) + self._slope
        bound = 2.02 * (len(self._results.params) + 8) * size * 2.0**-53 + 1.02 * error
        tie: Tie = "negative" if self._threshold is None else "positive"
        return Model(("0", "1"), (score,), tie, Fraction(f"{bound:.2e}"))

    def _plain_model(self, weights: Mapping[str, _Weights], sample: Sample) -> Model:
        fitted_data = self._fitted_data()
        features: list[Feature] = []
        size = 0.0
        for index, (name, own) in enumerate(weights.items()):
            largest = float(max(map(abs, own.values())))
            term = Term(name, sample.column(index), {0: Output(index)}, [*own.values()], [largest])
            with located(f"column {quoted(name)}"):
                if None in own:
                    features.append(term.numeric(None, None, (), {}))
                else:
                    seen = list(dict.fromkeys(fitted_data[name].tolist()))
                    terms = [own.get(str(value), Fraction(0)) for value in seen]
                    features.append(categorical(name, seen, terms, None, None))
            size += term.size + largest
        return self._model(Score(self._bias, tuple(features)), size)

    def _design(self) -> Any:
        stored = self._fitted.data
        design = getattr(stored, "model_spec", None) or getattr(stored, "design_info", None)
        if not type(design).__module__.startswith("patsy."):
            why = "a formula that computes with its columns is followed only through patsy"
            mend = "set statsmodels.formula.options.formula_engine = 'patsy', and fit again"
            raise refusal(self._fitted, why, mend)
        return design

    def _formula_model(
        self, data: Any, columns: Any, bounds: Bounds, original: Original
    ) -> tuple[Model, Sample]:
        from xlcverify.importers import patsy_design

        design, labels = self._design(), [label for label in columns if isinstance(label, str)]

        def traced(names: list[str]) -> dict[int, Output]:
            found = patsy_design.design_outputs(
                self._fitted, design, raw_outputs(len(names), names)
            )
            return {place: output for place, output in enumerate(found) if output is not None}

        def transform(table: Any) -> Any:
            return patsy_design.design_matrix(design, table)[:, list(by_place)]

        by_place = traced(labels)
        outputs, weights = list(by_place.values()), list(self._parameters.values())
        if any(output.form == "joint" for output in outputs):
            sample = self._sample(data, patsy_design.columns_read(outputs))
            outputs = list(traced(list(sample.names)).values())
            return self._joint_model(outputs, transform, sample, bounds, original), sample
        names, outputs = patsy_design.renumbered(outputs)
        sample = self._sample(data, names)
        terms = _terms(sample, outputs, weights, [abs(float(weight)) for weight in weights])
        prober = Prober(sample, transform, [output.source for output in outputs])
        shapes = shapes_of(terms, prober, bounds)
        model = self._model(*self._own_terms(terms, shapes, prober))
        model = with_shapes(model, shapes, sample)
        return with_number_types(model, original, sample, range(len(names))), sample

    def _own_terms(
        self, terms: Mapping[int, Term], shapes: Mapping[int, Shape], prober: Prober
    ) -> tuple[Score, float, float]:
        """With the size and the error that ``_model`` takes."""
        with asking("the data"):
            features = features_of(terms, shapes, prober, unseen=False)
        bias = self._bias + sum(term.shift for term in terms.values())
        return (
            Score(bias, tuple(features[index] for index in terms)),
            sum(term.size for term in terms.values()),
            sum(term.error for term in terms.values()),
        )

    def _joint_model(
        self,
        outputs: Sequence[Output],
        transform: Callable[[Any], Any],
        sample: Sample,
        bounds: Bounds,
        original: Original,
    ) -> Model:
        from xlcverify.importers.joints.splitting import Split
        from xlcverify.importers.joints.terms import JointTerms
        from xlcverify.importers.patsy_design import inputs_of

        split, parameters = Split(outputs, inputs_of), list(self._parameters.values())
        weights = split.weights(parameters, [abs(float(weight)) for weight in parameters])
        terms = _terms(sample, split.outputs, weights.values, weights.sizes)
        joints = JointTerms(split, terms, [weights], sample, bounds, unseen=False)
        prober = joints.prober(transform, [output.source for output in split.outputs])
        shapes = shapes_of(terms, prober, bounds)
        score, size, error = self._own_terms(terms, shapes, prober)
        joined = joints.joined(score, weights)
        size += joined.size
        unit = 2.0**-24 if joints.is_narrow else 2.0**-53
        error += joined.error + 2 * split.roundings * unit * size
        model = with_shapes(self._model(joined.score, size, error), shapes, sample)
        model = with_number_types(joints.limited(model), original, sample, range(len(terms)))
        return joints.typed(model)

    def imported(self, data: Any, bounds: Bounds) -> Imported:
        fitted_data, threshold = self._fitted_data(), self._threshold
        columns = getattr(fitted_data, "columns", ())
        data = fitted_data if data is None else data
        weights = self._weights(columns)
        original = Original(
            lambda table: self._predict(table, "linear") - self._cut,
            lambda table: self._predict(table, "mean") >= (threshold or 0.5),
        )
        if weights is None:
            model, sample = self._formula_model(data, columns, bounds, original)
        else:
            sample = self._sample(data, list(weights))
            model = self._plain_model(weights, sample)
        return Imported(model, original, sample)


def from_results(
    results: Any, data: Any, threshold: float | None, *, named: bool, bounds: Bounds | None = None
) -> Imported:
    """Not yet checked. The classes are ``0`` and ``1``, and ``named`` says that they will get labels."""
    imported = _BinaryFit(results, threshold).imported(data, bounds or {})
    if not named:
        _notify_of_levels(results.model)
    return imported
