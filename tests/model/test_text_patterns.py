"""Splitting documents: the model, the oracles and the checker each do it, and all as scikit-learn does."""

import re
from collections import Counter

import pytest
from documents import WORDS, text_document, text_model
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

import xlcverify as xv
from xlcverify.checker.findings import Finding
from xlcverify.checker.patterns import BoundedPattern
from xlcverify.checker.text import TEXT_DEFAULTS, TextColumn
from xlcverify.engine.edits import Editable
from xlcverify.model.text.patterns import WordPattern
from xlcverify.model.text.tokenising import USUAL_PATTERN, Tokenising
from xlcverify.oracles.meaning.text import Splitting

USUAL = [
    USUAL_PATTERN,
    r"\w{1,}",
    r"\S+",
    r"[^,]+",
    r"(?u)\b[^\d\W]{2,}\b",
    r"\b[a-zA-Z]{3,15}\b",
    r"\w+|[^\w\s]",
    r"[a-z]+(?:'[a-z]+)?",
    r"(?u)\b\w\w+\b|!|\?|\"|\'",
    r"\w+(?:[-']\w+)*",
    r"(?i)\b\w*[a-z]\w*\b",
    r"#(\w+)",
    r"(?<!\S)[]\w]+(?!\S)",
]
UNBOUNDED = [
    r"(?:a+)+b",
    r"(?:a|a)*b",
    r"(?:\w+\s?)*$",
    r"(?:a\w+)*b",
    r"(?i)(?:Aa+)*b",
    r"(\w+)\1",
    r"\w*\w*\w*\w*b",
    "a?" * 30 + "a" * 30,
    r"(?:(?:a?){8}){8}b",
    r"(?x) (?:a+) +b",
    "a" * 501,
]
TEXTS = st.text("abAB1 \t\n-'#,\u00e9\u0301\u0130\u03a3\u00bd\ufb01\u00a0\u4f60", max_size=24)


@given(
    TEXTS,
    st.sampled_from(["word", "char", "char_wb"]),
    st.sampled_from(USUAL),
    st.booleans(),
    st.sampled_from([None, "ascii", "unicode"]),
    st.sampled_from([(1, 1), (1, 2), (2, 2), (2, 5), (4, 4)]),
)
def test_all_three_find_the_vectorisers_terms(text, analyzer, pattern, lowercase, accents, sizes):
    keys = {"analyzer": analyzer, "lowercase": lowercase, "strip_accents": accents}
    vectoriser = CountVectorizer(
        token_pattern=pattern, stop_words=["ab"], ngram_range=sizes, **keys
    )
    vectoriser._check_stop_words_consistency = lambda *_: None
    terms = Counter(vectoriser.build_analyzer()(text))
    shared = (analyzer, pattern, lowercase, accents, frozenset(["ab"]))
    assert Counter(Tokenising(*shared, *sizes).terms(text)) == terms
    assert Splitting(*shared, range(sizes[0], sizes[1] + 1)).terms(text) == terms
    form = TEXT_DEFAULTS | keys | {"pattern": pattern, "stop_words": ["ab"], "ngrams": sizes}
    assert Counter(TextColumn(form | {"weights": {}}, "").terms(text)) == terms


@pytest.mark.parametrize("pattern", USUAL)
def test_usual_patterns_are_taken(pattern):
    text = "It's a well-known #fact, 42! " * 2000
    assert WordPattern(pattern).words(text) == re.findall(pattern, text)
    assert BoundedPattern(pattern).find_all(text) == re.findall(pattern, text)


@pytest.mark.parametrize("pattern", UNBOUNDED)
def test_a_pattern_that_could_hang_is_refused(pattern):
    with pytest.raises(xv.InputError, match="cannot use the pattern"):
        text_model(WORDS, pattern=pattern)
    with pytest.raises(Finding, match="not bounded"):
        BoundedPattern(pattern)


def test_a_document_that_could_hang_is_an_error_for_its_row_alone():
    model = text_model(WORDS, pattern=r"\w+\w+\w+!")
    slow, long, plain = xv.explain(model, ["a" * 5000, "a " * 500_001, "free"])
    assert "unbroken stretch of 5,000 characters" in slow.error
    assert "over the limit of 1,000,000" in long.error
    assert plain.certified
    with pytest.raises(Finding, match="not bounded"):
        BoundedPattern(r"\w+\w+\w+!").find_all("a" * 5000)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"pattern": "("}, "no regular expression"),
        ({"pattern": "(a)(b)"}, "more than one capturing group"),
        ({"ngrams": [2, 1]}, "the smaller first"),
        ({"ngrams": [1, "1e5000"]}, "limit of 10"),
        ({"ngrams": [1, 11]}, "limit of 10"),
        ({"analyzer": "char", "stop_words": []}, "only for the analyzer 'word'"),
        ({"most": {"free": 1}}, "list the same ones"),
        ({"missing": "0"}, "unknown key 'missing'"),
    ],
)
def test_a_bad_entry_is_named(keys, message):
    with pytest.raises(xv.InputError, match=message):
        text_model(WORDS, **keys)


def test_text_needs_version_3():
    with pytest.raises(xv.InputError, match='"version": 3'):
        xv.load_model(text_document(WORDS) | {"version": 2})


@pytest.mark.parametrize(
    ("document", "word", "edited"),
    [
        ("Free lunch, FREE!", "free", "lunch, !"),
        ("aa free bb", "free", "aa bb"),
        ("\u0130yi \ufb01n Caf\u00e9, cafe\u0301 ok", "cafe", "\u0130yi \ufb01n , ok"),
        ("well-free-done", "free", "well- -done"),
    ],
)
def test_a_word_is_deleted_as_it_was_written(document, word, edited):
    assert Editable(Tokenising(strip_accents="unicode"), document).without({word}) == edited
