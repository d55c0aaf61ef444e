"""A fitted pipeline that takes documents, as an exact model over its input columns.

The classifier's weights are read as for any pipeline, and carried back to the terms. The columns
beside the text are an ordinary pipeline of their own, which ends in their share of those weights.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers import fidelity
from xlcverify.importers.scikit_learn.fitted import kind_of, refusal
from xlcverify.importers.scikit_learn.heads import Head, has_float32_weights, heads_of
from xlcverify.importers.scikit_learn.pipeline import Pipeline
from xlcverify.importers.scikit_learn.wrappers import parts_of
from xlcverify.importers.text.layout import layout_of
from xlcverify.importers.text.outputs import OTHER, outputs_of
from xlcverify.importers.text.samples import Documents
from xlcverify.importers.trees.libraries import ends_in_trees
from xlcverify.model.classifier import MAX_FEATURES, Model, Score, require_within_limits
from xlcverify.model.text.feature import MAX_COUNT, Text, TextDomain
from xlcverify.model.text.words import ROUNDING_TERMS
from xlcverify.support.errors import InputError

_NOT_FOR_TERMS = {
    "CategoricalNB": "it takes each count for a category, and fails on one that it has not seen",
    "GaussianNB": "it takes dense rows, and its score is quadratic in each count",
}


def _greatest_counts(column: Text, documents: Sequence[str]) -> dict[str, int]:
    most: Counter[str] = Counter(dict.fromkeys(column.weights, 1))
    for document in documents:
        for term, count in column.counts(document).items():
            most[term] = max(most[term], min(count, MAX_COUNT))
    return dict(most)


class TextPipeline:
    """What can be known of the estimator before its data is seen."""

    def __init__(self, estimator: Any, threshold: float | None) -> None:
        self._estimator, self._threshold = estimator, threshold
        parts = self._parts = parts_of(estimator)
        self._steps = parts.steps
        self.layout = layout_of(parts.steps)
        if why := _NOT_FOR_TERMS.get(kind_of(parts.head)):
            raise refusal(parts.head, why, "for text use MultinomialNB or BernoulliNB")
        if ends_in_trees(parts.head):
            why = "documents are explained only where the score is a sum over their terms"
            raise refusal(parts.head, why, "import the trees alone, with the matrix of counts as X")
        self._outputs = outputs_of(self.layout)
        self._heads = heads_of(parts, threshold)
        self._classifier = parts.head
        if (binarize := self._heads[0].binarize) is not None:
            self._outputs = self._outputs.after_threshold(parts.head, binarize)
        self.others = None if self.layout.others is None else Pipeline(self._of_others(), None)

    def _transform(self, table: Any) -> Any:
        for step in self._steps:
            table = step.transform(table)
        return table

    def _decisions(self, table: Any) -> Any:
        if self._threshold is None:
            labels = np.asarray(self._estimator.predict(table))
            return (labels[:, None] == self._classifier.classes_).argmax(axis=1)
        return self._estimator.predict_proba(table)[:, 1] >= self._threshold

    @property
    def original(self) -> fidelity.Original:
        head = self._heads[0]
        return fidelity.Original(
            lambda table: head.own_scores(self._transform(table)), self._decisions
        )

    def _weights(self, head: Head, branch: int) -> dict[int, Fraction]:
        """By source. A product is rounded to a float64, which keeps the denominators small."""
        outputs = self._outputs
        places = np.flatnonzero(outputs.branch == branch)
        sources, slopes = outputs.source[places].tolist(), outputs.slope[places].tolist()
        weights: dict[int, Fraction] = {}
        for place, source, slope in zip(places.tolist(), sources, slopes, strict=True):
            weight = head.weights[place]
            if slope != 1:
                weight = Fraction(float(weight) * slope)
            weights[source] = weights[source] + weight if source in weights else weight
        return weights

    def _of_others(self) -> Any:
        """An estimator whose scores are the other columns' part of this one's."""
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import Binarizer

        width = len(self.layout.other_places)
        part = LogisticRegression()
        part.classes_ = np.arange(len(self._classifier.classes_))
        part.coef_, part.intercept_ = (
            np.zeros((len(self._heads), width)),
            np.zeros(len(self._heads)),
        )
        part.n_features_in_ = width
        for line, head in zip(part.coef_, self._heads, strict=True):
            for source, weight in self._weights(head, OTHER).items():
                line[source] = float(weight)
        threshold = self._outputs.threshold
        cuts = [] if threshold is None else [Binarizer(threshold=threshold).fit(part.coef_)]
        return make_pipeline(self.layout.others, *cuts, part)

    def _column(self, head: Head, number: int, name: str) -> Text | None:
        """None if a selector kept none of its terms."""
        counts = self.layout.branches[number].counts
        weights = {counts.terms[i]: weight for i, weight in self._weights(head, number).items()}
        counting = "binary" if number in self._outputs.binarised else counts.counting
        return Text(name, weights, rules=counts.rules, counting=counting) if weights else None

    def _bias(self, head: Head) -> Fraction:
        offsets = self._outputs.offset
        shifted = np.flatnonzero(offsets).tolist()
        return head.bias + sum(head.weights[i] * Fraction(offsets[i]) for i in shifted)

    def _rounding_error(self, documents: Documents, others: Model | None) -> Fraction:
        """For a row of ``ROUNDING_TERMS`` terms. An absent term adds an exact 0, unless it is shifted."""
        outputs, of_terms = self._outputs, self._outputs.branch != OTHER
        reach = np.ones(len(of_terms))
        with fidelity.asking("the data"):
            given = self._transform(documents.first(1).table)
            if others is not None:
                largest = abs(self.layout.others.transform(documents.table)).max(axis=0)
                largest = np.ravel(largest.toarray() if hasattr(largest, "toarray") else largest)
                reach[~of_terms] = np.fmax(1, largest.astype(float)[outputs.source[~of_terms]])
        is_narrow = has_float32_weights(self._classifier) or given.dtype == np.float32
        is_narrow |= any(branch.counts.is_float32 for branch in self.layout.branches)

        added = ROUNDING_TERMS + np.count_nonzero(~of_terms | (outputs.offset != 0))
        if kind_of(self._classifier) == "BernoulliNB":  # It sums over the absent terms too.
            added += len(of_terms)
        bound = 0.0
        for head in self._heads:
            sizes = np.asarray(head.sizes) * np.abs(outputs.slope) * reach
            size = ROUNDING_TERMS * sizes[of_terms].max(initial=0) + sizes[~of_terms].sum()
            size += head.bias_size + np.dot(head.sizes, np.abs(outputs.offset))
            roundings = added + head.roundings + outputs.roundings + 12
            bound = max(bound, 2.02 * roundings * size * 2.0 ** (-24 if is_narrow else -53))
        if others is not None:
            bound += 1.01 * float(others.rounding_error or 0)
        return Fraction(f"{bound:.2e}")

    def _columns(self, documents: Documents, domain: TextDomain) -> list[Mapping[str, Text]]:
        """For each score, by name."""
        per_score: list[dict[str, Text]] = [{} for _ in self._heads]
        for number, name in enumerate(documents.names):
            most = None
            for found, head in zip(per_score, self._heads, strict=True):
                if (column := self._column(head, number, name)) is None:
                    break
                if domain == "counts" and most is None:
                    most = _greatest_counts(column, documents.column(name))
                found[name] = replace(column, most=most)
        terms = sum(len(column.weights) for column in per_score[0].values())
        require_within_limits(1, terms * len(per_score))
        if domain == "counts" and terms > MAX_FEATURES:
            raise InputError(
                f"with any counts each of the {terms:,} terms is a feature, over the limit of "
                f"{MAX_FEATURES:,}; use the domain of deletions, or fit with max_features"
            )
        return list(per_score)

    def model(self, documents: Documents, domain: TextDomain, others: Model | None) -> Model:
        """``others`` is the model of ``self.others``, to which the columns of text mean nothing."""
        if others is not None and others.has_blocks:
            raise InputError(
                "a model with text can have no term of several columns; "
                "compute the term before the pipeline, as a column of its own, and fit again"
            )
        scores = []
        for place, columns in enumerate(self._columns(documents, domain)):
            bias, features = self._bias(self._heads[place]), tuple(columns.values())
            if others is not None:
                rest = others.scores[place]
                score = Score(
                    bias + rest.bias, tuple(columns.get(f.name, f) for f in rest.features)
                )
            else:
                score = Score(bias, features)
            scores.append(score)
        model = Model(
            tuple(map(str, self._classifier.classes_)),
            tuple(scores),
            self._heads[0].tie,
            self._rounding_error(documents, others),
        )
        model = self._parts.settled(model, self._threshold)
        if others is None:
            return model
        return replace(model, columns=others.columns, reading=others.reading)
