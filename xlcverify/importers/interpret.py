"""InterpretML's ``ExplainableBoostingClassifier`` without interactions, alone or after steps.

Its score is an intercept plus one looked-up number for each input. So the look-ups count as one
more step, which bins or codes each input, in front of a linear head whose weights are all 1.
The numbers come from the classifier's own ``eval_terms``, as do those of missing and unseen values.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.reading_rules import with_exact_numbers
from xlcverify.importers.sample import Column, Sample, is_absent
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.heads import Head, logit
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.scikit_learn.pipeline import Pipeline
from xlcverify.importers.scikit_learn.wrappers import Parts, Threshold, parts_of
from xlcverify.importers.surveys import Bounds
from xlcverify.model.classifier import Model
from xlcverify.support.text import quoted


@dataclass(frozen=True)
class _SumOfTerms(Head):
    def expand(self, outputs: Any) -> Any:
        """A column for each term, or with several classes for each class of each term."""
        terms = self.estimator.eval_terms(outputs)
        return terms.reshape(len(terms), -1)


def is_explainable(head: Any) -> bool:
    kind = type(head)
    is_own = kind.__module__.startswith("interpret.glassbox.")
    return is_own and kind.__name__ == "ExplainableBoostingClassifier"


def require_sound(booster: Any) -> None:
    if not hasattr(booster, "term_features_"):
        raise refusal(booster, "it is not fitted", "call fit first")
    if len(booster.classes_) < 2 or not booster.term_features_:
        raise refusal(booster, "it has only one class, or no terms", "fit it again")
    if not all(np.isfinite(scores).all() for scores in (booster.intercept_, *booster.term_scores_)):
        raise refusal(booster, "it has infinite or NaN scores", "fit it again")


def _head(booster: Any, place: int) -> Head:
    """Of the score at this place: the only one, or a class's."""
    intercepts = np.ravel(booster.intercept_).tolist()
    ones = [int(index == place) for index in range(len(intercepts))] * len(booster.term_features_)
    bias = intercepts[place]
    return _SumOfTerms(booster, list(map(Fraction, ones)), Fraction(bias), ones, abs(bias))


def _with_threshold(head: Head, moved: Threshold) -> Head:
    cut, size = moved.value, abs(moved.value)
    if moved.probability:
        if head.estimator.link_ != "logit":
            why = f"its link is {quoted(head.estimator.link_)}"
            raise refusal(head.estimator, why, "set the threshold on decision_function")
        cut = logit(moved.value)
        size = abs(cut) + 1 / (moved.value * (1 - moved.value))
    if not moved.positive:
        cut = -cut
    return replace(
        head,
        bias=head.bias - Fraction(cut),
        bias_size=head.bias_size + size,
        cut=cut,
        tie="positive" if moved.positive else "negative",
    )


def _number_written_as(label: str) -> int | float | None:
    """The classifier keeps every category as text, and writes a whole number without a point."""
    try:
        number = float(label)
    except ValueError:
        return None
    if not math.isfinite(number):
        return None
    if label.removeprefix("-").isdecimal():
        return int(label) if str(int(label)) == label else None
    return number if repr(number) == label else None


def typed_labels(labels: Sequence[object], data: Column) -> tuple[object, ...]:
    """The categories as numbers, if they all spell one and the data has no text."""
    numbers = [_number_written_as(str(label)) for label in labels]
    has_text = data.dtype == object and any(isinstance(v, str) for v in data[~is_absent(data)])
    return tuple(map(str, labels)) if has_text or None in numbers else tuple(numbers)


def coded_input(booster: Any, index: int, given: Output, categories: Sequence[object]) -> Output:
    if not given.is_raw:
        raise refusal(
            booster,
            f"it takes the transformed numbers of {quoted(booster.feature_names_in_[index])} as categories",
            "leave that column as it is, or call it 'continuous' in feature_types",
        )
    return given.coded(booster, categories)


class _Explainable(Pipeline):
    def __init__(self, estimator: Any, threshold: float | None) -> None:
        self._coded: dict[Output, list[str]] = {}
        super().__init__(estimator, threshold)
        if self.names == [f"feature_{index:04}" for index in range(self.width or 0)]:
            self.names = None  # It made these up.

    def _heads_of(self, parts: Parts, threshold: float | None) -> list[Head]:
        booster = parts.head
        require_sound(booster)
        moved, classes = parts.threshold(threshold), len(booster.classes_)
        if classes == 2:
            head = _head(booster, 0)
            return [head if moved is None else _with_threshold(head, moved)]
        if moved is not None:
            raise refusal(booster, f"it has {classes} classes", "leave out the threshold")
        return [_head(booster, place) for place in range(classes)]

    def _expanded(self, outputs: list[Output], head: Head) -> list[Output]:
        booster = head.estimator
        looked_up = []
        for (index,) in booster.term_features_:  # One with interactions is read as trees.
            looked_up += [self._looked_up(booster, index, outputs[index])] * booster.intercept_.size
        return looked_up

    def _looked_up(self, booster: Any, index: int, given: Output) -> Output:
        bins = booster.bins_[index][0]
        if not isinstance(bins, dict):
            edges = bins.tolist() or [0.0]  # An edge also says that the column holds numbers.
            return replace(given.cut(edges), imputed=True)
        if given.form in ("coded", "stepped"):
            return given
        labels = list(map(str, bins))
        coded = coded_input(booster, index, given, typed_labels(labels, np.zeros(0)))
        self._coded[coded] = labels
        return coded

    def model(self, sample: Sample, *, unseen: bool, bounds: Bounds | None = None) -> Model:
        self.outputs = [self._as_in(sample, output) for output in self.outputs]
        return with_exact_numbers(super().model(sample, unseen=unseen, bounds=bounds))

    def _as_in(self, sample: Sample, output: Output) -> Output:
        """Only the data can say whether the category ``1`` was a number or text."""
        if output not in self._coded:
            return output
        return replace(
            output, categories=typed_labels(self._coded[output], sample.column(output.source))
        )


def pipeline_of(estimator: Any, threshold: float | None) -> Pipeline:
    """The reader of any classifier or pipeline whose score is a sum over columns."""
    if is_explainable(parts_of(estimator).head):
        return _Explainable(estimator, threshold)
    return Pipeline(estimator, threshold)
