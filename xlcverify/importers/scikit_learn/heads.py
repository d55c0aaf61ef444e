"""The last step of a scikit-learn classifier as exact weights, with its own tie rule and threshold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.scikit_learn.fitted import kind_of, refusal, require_fitted
from xlcverify.importers.scikit_learn.wrappers import Parts, Threshold
from xlcverify.model.classifier import Tie
from xlcverify.support.errors import InputError

_LINEAR = frozenset(
    {
        "LogisticRegression", "LogisticRegressionCV", "LinearSVC", "SVC", "NuSVC", "SGDClassifier",
        "RidgeClassifier", "RidgeClassifierCV", "Perceptron", "PassiveAggressiveClassifier",
        "LinearDiscriminantAnalysis",
    }
)  # fmt: skip
_DISCRETE_BAYES = frozenset({"CategoricalNB", "BernoulliNB", "MultinomialNB", "ComplementNB"})
_BAYES = _DISCRETE_BAYES | {"GaussianNB"}
_LOGISTIC = _BAYES | {"LogisticRegression", "LogisticRegressionCV", "LinearDiscriminantAnalysis"}


@dataclass(frozen=True)
class Head:
    """``score = bias + weights . z``, where z is the steps' output after ``binarize`` or ``codes``.

    With ``centres``, z is the square of each output's distance from its centre, for each class in turn.

    ``sizes`` and ``bias_size`` are the magnitudes that the estimator's own sums pass through, and
    ``roundings`` how many more roundings it makes than there are weights. ``cut`` is the part of
    the bias that comes from a threshold. With several classes there is a head for each.
    """

    estimator: Any
    weights: Sequence[Fraction]
    bias: Fraction
    sizes: Sequence[float]
    bias_size: float
    tie: Tie = "negative"
    binarize: float | None = None
    codes: Sequence[int] | None = None
    roundings: int = 0
    cut: float = 0.0
    centres: Sequence[Sequence[float]] | None = None

    def expand(self, outputs: Any) -> Any:
        from scipy import sparse
        from sklearn.preprocessing import binarize

        if self.binarize is not None:
            return binarize(outputs, threshold=self.binarize)
        if self.centres is not None:
            return np.hstack([(np.asarray(outputs, float) - own) ** 2 for own in self.centres])
        if self.codes is None:
            return outputs
        values = np.asarray(outputs.toarray() if sparse.issparse(outputs) else outputs, float)
        if not ((values >= 0) & (values < self.codes)).all():
            raise ValueError("CategoricalNB has not seen a code that the steps give")
        places = (values.astype(int) + np.cumsum([0, *self.codes[:-1]])).ravel()
        starts = np.arange(len(values) + 1) * len(self.codes)
        return sparse.csr_matrix(
            (np.ones(len(places)), places, starts), (len(values), sum(self.codes))
        )

    def own_scores(self, outputs: Any) -> Any:
        """The estimator's own score, less the threshold's cut; or its score for each of several classes."""
        if kind_of(self.estimator) in _BAYES:
            logs = self.estimator.predict_joint_log_proba(outputs)
            return logs if logs.shape[1] > 2 else logs[:, 1] - logs[:, 0] - self.cut
        return np.asarray(self.estimator.decision_function(outputs), float) - self.cut


def _exact(values: Any, estimator: Any) -> list[Fraction]:
    flat = np.asarray(values.toarray() if hasattr(values, "toarray") else values, float).ravel()
    if not np.isfinite(flat).all():
        raise refusal(
            estimator,
            "it has infinite or NaN weights",
            "fit it again, with alpha above 0 if it has one",
        )
    # Weights that come from counts repeat, and a fraction is slow to make.
    distinct, places = np.unique(flat, return_inverse=True)
    exact = [Fraction(value) for value in distinct.tolist()]
    return [exact[place] for place in places.tolist()]


def _linear(estimator: Any, index: int | None) -> Head:
    pairwise = kind_of(estimator) in ("SVC", "NuSVC")
    if pairwise and estimator.kernel != "linear":
        raise refusal(
            estimator,
            f"its {estimator.kernel!r} kernel mixes all of a row's columns",
            "use kernel='linear'",
        )
    if pairwise and index is not None:
        raise refusal(
            estimator,
            "with several classes it votes by pairs, and has no score for each",
            "use LinearSVC",
        )
    weights = _exact(estimator.coef_ if index is None else estimator.coef_[index], estimator)
    biases = _exact(
        estimator.intercept_, estimator
    )  # Without an intercept it may be one 0 for all.
    bias = biases[(index or 0) % len(biases)]
    head = Head(estimator, weights, bias, [abs(float(w)) for w in weights], abs(float(bias)))
    if not pairwise:
        return head
    sizes = _exact(abs(estimator.dual_coef_) @ abs(estimator.support_vectors_), estimator)
    return replace(
        head, tie="positive", sizes=[float(s) for s in sizes], roundings=len(estimator.support_)
    )


def _logs(stored: Any, counts: Any, totals: Any) -> Any:
    """Log probabilities from the ratios themselves, so that equal probabilities get equal logs.

    scikit-learn subtracts two logs, which can leave a neutral word a weight of 1e-16.
    """
    with np.errstate(all="ignore"):
        logs = np.log(np.asarray(counts, float) / totals)
    return logs if np.allclose(logs, stored, rtol=0, atol=1e-6) else stored


def _bayes(estimator: Any, index: int | None) -> Head:
    kind, alpha, stored = (
        kind_of(estimator),
        np.asarray(estimator.alpha, float),
        estimator.feature_log_prob_,
    )
    constants = estimator.class_log_prior_[:, None] * (kind != "ComplementNB")
    binarize = codes = None
    if kind == "CategoricalNB":
        codes = [table.shape[1] for table in stored]
        counts = [table + alpha for table in estimator.category_count_]
        logs = np.hstack(
            [_logs(s, c, c.sum(axis=1, keepdims=True)) for s, c in zip(stored, counts, strict=True)]
        )
    elif kind == "BernoulliNB":
        rows, counts = estimator.class_count_[:, None], estimator.feature_count_
        logs, binarize = _logs(stored, counts + alpha, rows + 2 * alpha), estimator.binarize
        with np.errstate(all="ignore"):
            absent = _logs(np.log(1 - np.exp(stored)), rows - counts + alpha, rows + 2 * alpha)
        constants = np.hstack([constants, absent])
    else:
        counts = estimator.feature_count_
        if kind == "ComplementNB":
            counts = counts[::-1] if index is None else estimator.feature_all_ - counts
        counts = counts + alpha
        sign = -1 if kind == "ComplementNB" else 1
        logs = sign * _logs(sign * stored, counts, counts.sum(axis=1, keepdims=True))

    def difference(per_class: Any) -> list[Fraction]:
        if index is not None:
            return _exact(per_class[index], estimator)
        pairs, places = np.unique(per_class, axis=1, return_inverse=True)
        first, second = (_exact(line, estimator) for line in pairs)
        exact = [after - before for before, after in zip(first, second, strict=True)]
        return [exact[place] for place in places.ravel().tolist()]

    weights, offsets = difference(logs), difference(constants)
    # Each stored log is a difference of two logs of counts, and has the error of their size.
    noise = 4 * math.log(
        2 + float(np.sum(getattr(estimator, "feature_count_", 0)) + estimator.class_count_.sum())
    )
    sizes, bias_size = np.abs(logs).sum(axis=0) + noise, float(np.abs(constants).sum()) + noise
    if kind == "BernoulliNB":
        weights = [weight - offset for weight, offset in zip(weights, offsets[1:], strict=True)]
        # 1 - exp(log p) loses more, the nearer p is to 1.
        lost = np.abs(absent).sum(axis=0) + noise * np.exp(-absent).sum(axis=0)
        sizes, bias_size = sizes + lost, bias_size + float(lost.sum())
    return Head(
        estimator,
        weights,
        sum(offsets, Fraction(0)),
        sizes.tolist(),
        bias_size,
        binarize=binarize,
        codes=codes,
    )


def _gaussian(estimator: Any, index: int | None) -> Head:
    """Every class's head has the squares of all the classes, and weighs only those that it needs."""
    signs = np.array([-1, 1]) if index is None else np.eye(len(estimator.classes_))[index]
    variances = np.asarray(estimator.var_, float)
    with np.errstate(all="ignore"):
        weights = -0.5 * signs[:, None] / variances
        priors = np.log(np.asarray(estimator.class_prior_, float))
        constants = np.column_stack([priors, -0.5 * np.log(2 * np.pi * variances)])
    if not (np.isfinite(weights).all() and np.isfinite(constants).all()):
        why = "it has a variance or a prior of 0"
        raise refusal(estimator, why, "fit it again, with var_smoothing and every prior above 0")
    return Head(
        estimator,
        _exact(weights, estimator),
        sum(_exact(signs[:, None] * constants, estimator), Fraction(0)),
        np.abs(weights).ravel().tolist(),
        float(np.abs(signs) @ (np.abs(constants) + 1).sum(axis=1)),
        roundings=8,
        centres=np.asarray(estimator.theta_, float).tolist(),
    )


def logit(probability: object) -> float:
    if not isinstance(probability, float | np.floating) or not 0 < probability < 1:
        raise InputError(
            f"the threshold is {probability!r}; give a probability above 0 and below 1"
        )
    return math.log(float(probability) / (1 - float(probability)))


def _with_threshold(head: Head, moved: Threshold) -> Head:
    threshold, positive = moved.value, moved.positive
    if not moved.probability:
        cut, error = threshold, abs(threshold)
    else:
        is_wrapped = kind_of(head.estimator) == "OneVsRestClassifier"
        own = head.estimator.estimators_[0] if is_wrapped else head.estimator
        loss = getattr(own, "loss", None)
        cut, error = logit(threshold), abs(logit(threshold)) + 1 / (threshold * (1 - threshold))
        if loss == "modified_huber":
            cut = 2 * threshold - 1
        elif kind_of(own) not in _LOGISTIC and loss != "log_loss":
            raise refusal(
                head.estimator,
                "it has no probability that is a plain function of its score",
                "set the threshold on decision_function",
            )
    if moved.probability and kind_of(head.estimator) in _BAYES:
        # Its probability has the rounding of the whole log likelihood, which near 1 is magnified.
        head = replace(head, roundings=head.roundings + math.ceil(2 / (1 - threshold)))
    cut = cut if positive else -cut
    tie: Tie = "positive" if positive else "negative"
    return replace(
        head, bias=head.bias - Fraction(cut), cut=cut, tie=tie, bias_size=head.bias_size + error
    )


def _unsupported(estimator: Any) -> InputError:
    if kind_of(estimator) == "QuadraticDiscriminantAnalysis":
        why = "its score has products of different columns"
        return refusal(estimator, why, "use GaussianNB, which is the same without them")
    if kind_of(estimator):
        why = "it is not a linear, naive Bayes or supported tree classifier"
    else:
        why = f"it is from {type(estimator).__module__}, and not one of scikit-learn's own classifiers"
    return refusal(estimator, why, "use one that docs/importing.md lists")


def _one_against_the_rest(estimator: Any, index: int | None) -> Head:
    """Each class has a binary model of its own, and the first of their highest scores wins."""
    own = estimator.estimators_[index or 0]
    if kind_of(own) not in _LINEAR:
        why = f"its {type(own).__name__} for each class is not a linear classifier"
        raise refusal(estimator, why, "use one that is, with any steps in front of the whole")
    # It compares the scores itself, so an SVC's own rule for a tie does not apply.
    return replace(_linear(own, None), estimator=estimator, tie="negative")


_READERS = {
    **dict.fromkeys(_LINEAR, _linear),
    **dict.fromkeys(_DISCRETE_BAYES, _bayes),
    "GaussianNB": _gaussian,
    "OneVsRestClassifier": _one_against_the_rest,
}


def _is_multilabel(estimator: Any) -> bool:
    binarizer = getattr(estimator, "_label_binarizer", getattr(estimator, "label_binarizer_", None))
    return str(getattr(binarizer, "y_type_", "")).startswith("multilabel")


def has_float32_weights(estimator: Any) -> bool:
    first = estimator.estimators_[0] if kind_of(estimator) == "OneVsRestClassifier" else estimator
    weights = getattr(first, "coef_", getattr(first, "theta_", None))
    return bool(getattr(weights, "dtype", None) == np.float32)


def heads_of(parts: Parts, threshold: float | None) -> list[Head]:
    """A head for each score."""
    estimator = parts.head
    if kind_of(estimator) not in _READERS:
        raise _unsupported(estimator)
    require_fitted(estimator)
    read, classes = _READERS[kind_of(estimator)], len(estimator.classes_)
    if _is_multilabel(estimator):
        raise refusal(estimator, "it gives several labels at once", "fit it on one")
    if classes < 2:
        raise refusal(estimator, f"it has {classes} classes", "fit it on two or more")
    moved = parts.threshold(threshold)
    if classes == 2:
        head = read(estimator, None)
        return [head if moved is None else _with_threshold(head, moved)]
    if moved is not None:
        raise refusal(estimator, f"it has {classes} classes", "leave out the threshold")
    return [read(estimator, index) for index in range(classes)]
