"""A fitted vectoriser as rules for splitting documents, and one output for each of its terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlcverify.importers.scikit_learn.fitted import kind_of, refusal, require_fitted
from xlcverify.model.text.feature import Counting
from xlcverify.model.text.tokenising import Tokenising
from xlcverify.support.errors import InputError

VECTORISERS = frozenset({"CountVectorizer", "TfidfVectorizer", "HashingVectorizer"})

_APPLY_IT_FIRST = "apply it to the documents first, join the words with spaces, and fit on those"
_OWN_CODE = {
    "analyzer": _APPLY_IT_FIRST + r" with token_pattern=r'\S+'",
    "tokenizer": "give a token_pattern instead, or " + _APPLY_IT_FIRST,
    "preprocessor": "apply it to the documents before fitting, and to those that you explain",
    "strip_accents": "give 'ascii' or 'unicode'",
}


@dataclass(frozen=True)
class Vectorised:
    """An output is its term's frequency, as ``counting`` takes it, times its entry in ``scales``."""

    vectoriser: Any
    rules: Tokenising
    counting: Counting
    terms: Sequence[str]
    scales: np.ndarray[Any, Any]
    is_weighted: bool = False

    @property
    def is_float32(self) -> bool:
        return bool(np.dtype(self.vectoriser.dtype) == np.float32)


def _require_rules_to_be_data(step: Any) -> None:
    if kind_of(step) == "HashingVectorizer":
        why = "it keeps no vocabulary, and unrelated words share a weight"
        raise refusal(step, why, "fit with CountVectorizer, or TfidfVectorizer(norm=None)")
    for name, mend in _OWN_CODE.items():
        is_used = name != "tokenizer" or step.analyzer == "word"
        if is_used and callable(getattr(step, name)):
            why = (
                f"its {name} is a function, which a model file cannot hold and a checker cannot run"
            )
            raise refusal(step, why, mend)
    if step.input != "content":
        raise refusal(step, "it reads its documents from files", "set input='content'")
    dtype = np.dtype(step.dtype)
    if dtype.itemsize < 4 and (not step.binary or dtype.kind == "f"):
        raise refusal(step, f"its counts can overflow or round as {dtype}", "use the default dtype")


def _rules(step: Any) -> Tokenising:
    for_words = {}
    if step.analyzer == "word":
        stop_words = (word for word in step.get_stop_words() or () if isinstance(word, str))
        for_words = {"pattern": step.token_pattern, "stop_words": frozenset(map(str, stop_words))}
        if not isinstance(step.token_pattern, str):
            raise refusal(step, "its token_pattern is not text", "give it as a string")
    try:
        return Tokenising(
            analyzer=step.analyzer,
            lowercase=bool(step.lowercase),
            strip_accents=step.strip_accents or None,
            shortest=int(step.ngram_range[0]),
            longest=int(step.ngram_range[1]),
            **for_words,
        )
    except InputError as error:
        raise InputError(f"cannot import {type(step).__name__}: {error}") from None


def vectorised_by(step: Any) -> Vectorised:
    if kind_of(step) != "HashingVectorizer" and not hasattr(step, "vocabulary_"):
        raise refusal(step, "it is not fitted", "call fit first")
    _require_rules_to_be_data(step)
    terms = [str(term) for term in step.get_feature_names_out()]
    counting: Counting = "binary" if step.binary else "count"
    counts = Vectorised(step, _rules(step), counting, terms, np.ones(len(terms)))
    return _weighted(counts, step._tfidf, step) if kind_of(step) == "TfidfVectorizer" else counts


def _weighted(counts: Vectorised, tfidf: Any, named: Any) -> Vectorised:
    require_fitted(tfidf)
    if tfidf.norm is not None:
        why = (
            f"its {tfidf.norm} norm divides each word's value by the length of the whole document, "
            "so a word's part of the score depends on every other word"
        )
        raise refusal(named, why, "fit it again with norm=None")
    if counts.is_weighted:
        raise refusal(named, "the counts are weighted by TF-IDF twice", "weight them once")
    is_log = tfidf.sublinear_tf and counts.counting == "count"
    scales = np.asarray(getattr(tfidf, "idf_", counts.scales), float)
    return replace(
        counts, counting="log" if is_log else counts.counting, scales=scales, is_weighted=True
    )


def after_step(counts: Vectorised, step: Any) -> Vectorised | None:
    """None unless the step selects terms, or weights them by TF-IDF."""
    from sklearn.feature_selection import SelectorMixin

    if kind_of(step) == "TfidfTransformer":
        return _weighted(counts, step, step)
    if not (kind_of(step) and isinstance(step, SelectorMixin)):
        return None
    require_fitted(step)
    kept = step.get_support(indices=True)
    return replace(counts, terms=[counts.terms[i] for i in kept], scales=counts.scales[kept])
