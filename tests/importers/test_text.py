"""Pipelines that take documents, against the estimators themselves."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from documents import messages
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import (
    CountVectorizer,
    HashingVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    MaxAbsScaler,
    Normalizer,
    OneHotEncoder,
    StandardScaler,
)
from sklearn.svm import SVC, LinearSVC

import xlcverify as xv
from xlcverify.model.text.tokenising import Tokenising

DOCUMENTS, LABELS = messages()
UNSEEN = [*messages(40, seed=1)[0], "", "nothing known here", "FREE\u00a0free caf\u00e9 cafe\u0301"]

OF_WORDS = {
    "counts": (CountVectorizer(), MultinomialNB()),
    "bernoulli": (CountVectorizer(stop_words="english"), BernoulliNB()),
    "binary": (CountVectorizer(binary=True, strip_accents="unicode"), LogisticRegression()),
    "tf-idf": (TfidfVectorizer(norm=None, sublinear_tf=True), LinearSVC()),
    "transformer": (
        CountVectorizer(lowercase=False, strip_accents="ascii"),
        TfidfTransformer(norm=None),
        SelectKBest(chi2, k=40),
        ComplementNB(),
    ),
    "scaled": (
        CountVectorizer(token_pattern=r"\w+(?:[-']\w+)*"),
        MaxAbsScaler(),
        SVC(kernel="linear"),
    ),
    "binarised": (CountVectorizer(token_pattern=r"\w+|[^\w\s]"), Binarizer(), RidgeClassifier()),
    "float32": (TfidfVectorizer(norm=None, dtype=np.float32), SGDClassifier(random_state=0)),
}
OF_PHRASES = {
    "bigrams": (CountVectorizer(ngram_range=(1, 2)), LogisticRegression()),
    "trigrams": (
        TfidfVectorizer(ngram_range=(1, 3), norm=None, sublinear_tf=True, stop_words=["the", "to"]),
        MultinomialNB(),
    ),
    "pairs alone": (CountVectorizer(ngram_range=(2, 2)), BernoulliNB()),
    "characters": (CountVectorizer(analyzer="char", ngram_range=(2, 3)), MultinomialNB()),
    "within words": (CountVectorizer(analyzer="char_wb", ngram_range=(4, 5)), MultinomialNB()),
}
PIPELINES = OF_WORDS | OF_PHRASES


def fitted(name, documents=DOCUMENTS, labels=LABELS):
    return make_pipeline(*PIPELINES[name]).fit(documents, labels)


def predictions(model, rows):
    return [result.prediction for result in xv.explain(model, rows, check=False)]


def assert_accepted(estimator, model, folder, count):
    assert predictions(model, DOCUMENTS + UNSEEN) == list(estimator.predict(DOCUMENTS + UNSEEN))
    rows = (UNSEEN[::-1] + DOCUMENTS)[:count]
    results = xv.reasons(model, rows, precision=False, output=folder)
    assert results.certified
    assert xv.recheck(folder, model=model, rows=rows).certified
    changed = [result for result in results if result.action.edited]
    assert len(changed) > count / 5
    after = estimator.predict([result.action.edited["text"] for result in changed])
    assert all(label != result.prediction for label, result in zip(after, changed, strict=True))


@pytest.mark.long
@pytest.mark.parametrize("name", PIPELINES)
def test_reasons_are_certified_and_changes_flip_the_estimator(name, tmp_path):
    estimator = fitted(name)
    model = xv.from_sklearn(estimator, DOCUMENTS)
    xv.save_model(model, tmp_path / "model.json")
    count = 50 if name in ("counts", "bigrams") else 12
    assert_accepted(estimator, xv.load_model(tmp_path / "model.json"), tmp_path / "audit", count)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda pipeline: FixedThresholdClassifier(pipeline, threshold=0.8),
        lambda pipeline: GridSearchCV(pipeline, {"logisticregression__C": [0.1, 1]}, cv=2),
        lambda pipeline: CalibratedClassifierCV(pipeline, ensemble=False, cv=2),
    ],
)
def test_wrappers(wrap):
    estimator = wrap(make_pipeline(*OF_WORDS["binary"])).fit(DOCUMENTS, LABELS)
    model = xv.from_sklearn(estimator, DOCUMENTS)
    assert predictions(model, DOCUMENTS) == list(estimator.predict(DOCUMENTS))


def test_a_threshold_moves_the_decision():
    estimator = fitted("counts")
    model = xv.from_sklearn(estimator, DOCUMENTS, threshold=0.95)
    wanted = np.where(estimator.predict_proba(DOCUMENTS)[:, 1] >= 0.95, "spam", "ham")
    assert predictions(model, DOCUMENTS) == list(wanted) != list(estimator.predict(DOCUMENTS))


@pytest.mark.parametrize("head", [MultinomialNB(), OneVsRestClassifier(LinearSVC())])
@pytest.mark.parametrize("longest", [1, 2])
def test_several_classes(head, longest, tmp_path):
    documents, labels = messages(150, ("ham", "spam", "work"), words=(2, 5))
    vectoriser = TfidfVectorizer(norm=None, sublinear_tf=True, ngram_range=(1, longest))
    estimator = make_pipeline(vectoriser, head).fit(documents, labels)
    model = xv.from_sklearn(estimator, documents)
    assert predictions(model, documents) == list(estimator.predict(documents))
    assert xv.certify(model, documents[:8], output=tmp_path / "all").certified
    assert xv.recheck(tmp_path / "all", rows=documents[:8]).certified

    rows = [text for text in documents[:30] if estimator.predict([text])[0] == "spam"]
    results = xv.reasons(model, rows, versus="work", precision=False, output=tmp_path / "versus")
    assert results.certified
    assert xv.recheck(tmp_path / "versus", rows=rows).certified
    edited = [result.action.edited["text"] for result in results if result.action.edited]
    assert edited
    assert "spam" not in estimator.predict(edited)


def after_each_deletion(words):
    for kept in product((True, False), repeat=len(words)):
        yield " ".join(word for word, stays in zip(words, kept, strict=True) if stays)


@pytest.mark.parametrize("name", ["counts", "bernoulli", "tf-idf", "transformer"])
def test_axps_are_those_of_brute_force_over_every_deletion(name):
    estimator = fitted(name)
    model, analyse = xv.from_sklearn(estimator, DOCUMENTS), estimator[0].build_analyzer()
    not_empty = 0
    for document in messages(12, words=(4, 7), seed=2)[0] + ["free free free lunch cash lunch"]:
        own = Counter(analyse(document))
        edits = list(after_each_deletion(re.findall(r"\w+", document)))
        label = estimator.predict([document])[0]
        lost = [
            frozenset(own - Counter(analyse(edit)))
            for edit, after in zip(edits, estimator.predict(edits), strict=True)
            if after != label
        ]
        subsets = (frozenset(kept.split()) for kept in after_each_deletion(list(own)))
        enough = [kept for kept in subsets if all(kept & words for words in lost)]
        minimal = {kept for kept in enough if not any(other < kept for other in enough)}
        result = xv.explain(model, document, all=True)
        assert result.certified
        assert set(map(frozenset, result.explanations)) == minimal
        not_empty += minimal != {frozenset()}
    assert not_empty >= 4


@pytest.mark.parametrize("name", OF_PHRASES)
def test_a_rule_on_phrases_holds_after_any_deletion_that_forms_no_new_term(name):
    estimator = fitted(name)
    model, vectoriser = xv.from_sklearn(estimator, DOCUMENTS), estimator[0]
    names = [
        f"[{t}]" if "char" in vectoriser.analyzer else t for t in vectoriser.get_feature_names_out()
    ]
    places, covered = {term: place for place, term in enumerate(names)}, 0
    for document in messages(12, words=(4, 7), seed=2)[0]:
        edits = list(after_each_deletion(document.split()))
        result = xv.explain(model, edits[0])
        assert result.certified
        assert result.text_domain == "lower counts"
        counts = vectoriser.transform(edits).toarray()
        kept = [places[term] for term in result.explanations[0]]
        fits = (counts <= counts[0]).all(axis=1) & (counts[:, kept] == counts[0, kept]).all(axis=1)
        assert set(estimator.predict(edits)[fits]) == {result.prediction}
        covered += fits.sum() - 1
    assert covered > 12


def test_with_any_counts_absent_words_matter_and_a_change_may_add_words(tmp_path):
    estimator = fitted("tf-idf")
    model = xv.from_sklearn(estimator, DOCUMENTS, text_domain="counts")
    result = xv.explain(model, "free prize")
    assert result.text_domain == "any counts"
    assert result.conditions["lunch"] == "lunch <= 0"
    assert 'add "' in str(
        xv.explain(model, "free prize", actionable=True, immutable=["free", "prize"])
    )
    xv.save_model(model, tmp_path / "model.json")
    assert_accepted(estimator, xv.load_model(tmp_path / "model.json"), tmp_path / "audit", 6)


def tickets():
    draw = np.random.default_rng(0)
    is_spam = np.array(LABELS) == "spam"
    return pd.DataFrame(
        {
            "id": range(len(LABELS)),
            "links": draw.poisson(1 + is_spam).astype(float),
            "body": DOCUMENTS,
            "sender": np.where(draw.random(len(LABELS)) < 0.3 + 0.4 * is_spam, "new", "known"),
            "subject": messages(words=(1, 3), seed=3)[0],
        }
    )


@pytest.mark.parametrize(
    ("longest", "number", "last"),
    [
        (1, StandardScaler(), [LogisticRegression()]),
        (1, "passthrough", [BernoulliNB()]),
        (1, "passthrough", [MaxAbsScaler(), SelectKBest(chi2, k=60), MultinomialNB()]),
        (1, FunctionTransformer(np.log1p), [LogisticRegression()]),
        (2, StandardScaler(), [LinearSVC()]),
    ],
)
def test_text_beside_other_columns(longest, number, last, tmp_path):
    frame = tickets()
    columns = make_column_transformer(
        (number, ["links"]),
        (CountVectorizer(ngram_range=(1, longest)), "body"),
        (OneHotEncoder(), ["sender"]),
        (make_pipeline(CountVectorizer(), TfidfTransformer(norm=None)), "subject"),
    )
    estimator = make_pipeline(columns, *last).fit(frame, LABELS)
    model = xv.from_sklearn(estimator, frame)
    assert predictions(model, frame) == list(estimator.predict(frame))
    rows = frame[:12].assign(links=[40.0, *frame.links[1:12]])
    results = xv.reasons(model, rows, precision=False, output=tmp_path / "audit")
    assert results.certified
    assert xv.recheck(tmp_path / "audit", model=model, rows=rows).certified
    assert any(reason.feature.startswith("body: ") for r in results for reason in r.reasons)
    changed = [result for result in results if result.action.outcome in ("change", "deletion")]
    assert changed
    for result in changed:
        row = rows.iloc[result.row - 1].to_dict()
        row |= {k: type(row[k])(v) for k, v in result.action.changes.items() if k in row}
        assert estimator.predict(pd.DataFrame([row | result.action.edited]))[0] != result.prediction


@pytest.mark.parametrize(
    ("given", "names", "column"),
    [
        (np.array(DOCUMENTS), None, "text"),
        (pd.Series(DOCUMENTS), None, "text"),
        (pd.Series(DOCUMENTS, name="review"), None, "review"),
        (pd.DataFrame({"label": LABELS, "text": DOCUMENTS}), None, "text"),
        (pd.DataFrame({"label": LABELS, "body": DOCUMENTS}), ["body"], "body"),
        (tuple(DOCUMENTS), ["body"], "body"),
    ],
)
def test_the_forms_of_the_data(given, names, column):
    model = xv.from_sklearn(fitted("counts"), given, feature_names=names)
    assert model.feature_names == (column,)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([TfidfVectorizer()], "l2 norm divides .* norm=None"),
        ([CountVectorizer(), TfidfTransformer(norm="l1")], "l1 norm divides .* norm=None"),
        ([CountVectorizer(), Normalizer()], "length of the whole document"),
        ([HashingVectorizer(n_features=64)], "no vocabulary.*CountVectorizer"),
        ([CountVectorizer(tokenizer=str.split, token_pattern=None)], "tokenizer is a function"),
        ([CountVectorizer(preprocessor=str.upper)], "preprocessor is a function"),
        ([CountVectorizer(analyzer=str.split)], "analyzer is a function"),
        ([CountVectorizer(token_pattern=r"(?:\w+)+")], "in many ways"),
        ([CountVectorizer(dtype=np.int8)], "overflow"),
        ([FunctionTransformer(list), CountVectorizer()], "comes before the vectoriser"),
        ([make_union(CountVectorizer(), CountVectorizer())], "one vectoriser of its own"),
        ([CountVectorizer(), Binarizer(threshold=1)], "threshold of 1"),
        ([CountVectorizer(), FunctionTransformer(np.log1p)], "cannot import FunctionTransformer"),
        ([CountVectorizer(), TruncatedSVD(2)], "cannot import TruncatedSVD"),
    ],
)
def test_refusals_give_the_reason(steps, message):
    estimator = make_pipeline(*steps, LogisticRegression()).fit(DOCUMENTS, LABELS)
    with pytest.raises(xv.InputError, match=message):
        xv.from_sklearn(estimator, DOCUMENTS)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["free", None], "data row 2.*NoneType"),
        ([b"free"], "data row 1.*bytes"),
        ([], "no rows"),
        ("free prize", "list of documents"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "needs one column 'text'"),
    ],
)
def test_bad_data_is_named(given, message):
    with pytest.raises(xv.InputError, match=message):
        xv.from_sklearn(fitted("counts"), given)


def test_the_check_finds_a_difference_in_tokenising_that_the_data_does_not_show(monkeypatch):
    plain = [document.encode("ascii", "ignore").decode() for document in DOCUMENTS]
    estimator = fitted("counts", plain)
    monkeypatch.setattr(Tokenising, "prepared", lambda _, document: document.casefold())
    with pytest.raises(xv.InputError, match="failed its check on probe"):
        xv.from_sklearn(estimator, plain)


def test_the_check_finds_a_wrong_weight_of_a_word_that_the_data_lacks():
    estimator = fitted("counts")
    transform = estimator[0].transform
    estimator[0].transform = lambda documents: transform(
        [d.replace("bonus", "") for d in documents]
    )
    with pytest.raises(xv.InputError, match="failed its check on the probe"):
        xv.from_sklearn(estimator, ["free lunch"])


def test_a_document_on_a_knot_of_an_isotonic_calibration_keeps_its_class():
    for seed in range(20):
        documents, labels = messages(60, words=(2, 7), seed=seed)
        head = CalibratedClassifierCV(LogisticRegression(), method="isotonic", ensemble=False, cv=2)
        pipeline = make_pipeline(CountVectorizer(), head).fit(documents, labels)
        results = xv.explain(xv.from_sklearn(pipeline, documents), documents, check=False)
        assert [result.prediction for result in results] == list(pipeline.predict(documents))


@pytest.mark.parametrize(
    ("pattern", "domain"),
    [
        (r"not \w+|\w+", "lower counts"),
        (r"[^,]+", "lower counts"),
        (r"[^\W\d_]+(?:\.com)?", "deletions"),
    ],
)
def test_a_pattern_that_may_join_two_words_has_the_weaker_domain(pattern, domain, tmp_path):
    documents, labels = messages(60)
    pipeline = make_pipeline(CountVectorizer(token_pattern=pattern), MultinomialNB())
    model = xv.from_sklearn(pipeline.fit(documents, labels), documents)
    results = xv.reasons(model, documents[:2], precision=False, output=tmp_path / "bundle")
    assert [(result.verdict, result.text_domain) for result in results] == [
        ("certified", domain)
    ] * 2
    assert xv.recheck(tmp_path / "bundle").certified
