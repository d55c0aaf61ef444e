"""A result says no more than was proved, and its rows suit the estimator as they are."""

import numpy as np
import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler
from support import document, real
from xgboost import XGBClassifier

import xlcverify as xv

pytestmark = pytest.mark.filterwarnings("ignore")

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {"pay": RANDOM.uniform(1, 9, 200), "home": RANDOM.choice(["own", "rent", "flat"], 200)}
)
LABELS = (ROWS.pay + 3 * (ROWS.home == "own") > 6).astype(int)


def load(*features):
    return xv.load_model(document(list(features), "0", version=3))


def categories(name, weights, **keys):
    return {"name": name, "kind": "categorical", "weights": weights, **keys}


def encoded(rows, labels=LABELS):
    steps = make_column_transformer(
        (StandardScaler(), ["pay"]), (OneHotEncoder(handle_unknown="ignore"), ["home"])
    )
    return make_pipeline(steps, LogisticRegression()).fit(rows, labels)


def assert_reproduces(proof, *estimators):
    frame = proof.frame()
    labels = [str(x) for own in estimators for x in own.predict(frame[own.feature_names_in_])]
    assert proof.counterexample.clear
    assert labels == list(proof.counterexample.predictions)


@pytest.mark.parametrize("condition", ["kids >= 1", "0 < kids <= 5"])
def test_a_range_does_not_skip_the_numbers_that_a_model_takes_unlisted(condition):
    weights = {"0": "5", "1": "4", "2": "3"}
    rule = f"IF {condition} THEN yes"
    with pytest.raises(xv.InputError, match=r"kids in \{1, 2\}"):
        xv.prove(load(categories("kids", weights, other="-9")), rules=rule)
    assert xv.prove(load(categories("kids", weights)), rules=rule).certified


def test_a_range_sets_aside_only_special_codes():
    model = load(real("age", 1, 18, 90, special={"40": "-99"}))
    assert xv.prove(model, rules="IF age >= 30 (not 40) THEN yes").certified
    with pytest.raises(xv.InputError, match="age != 41"):
        xv.prove(model, rules="IF age >= 30 (not 41) THEN yes")


@pytest.mark.parametrize("order", [{"a", "b"}, {"a": 2, "b": 1}])
def test_an_order_is_not_taken_from_what_has_none(order):
    with pytest.raises(xv.InputError, match="from the lowest"):
        xv.prove(load(categories("x", {"a": "1", "b": "2"})), increasing={"x": order})


def test_a_condition_on_the_changing_column_is_said_to_bind_both_rows():
    model = load(categories("race", {"a": "9", "b": "-1", "c": "-2"}))
    (proof,) = xv.prove(model, independent_of="race", where="race != a")
    assert proof.certified
    assert "the conditions on race are met both before and after the change" in proof.domain


def test_with_several_classes_the_score_is_said_to_be_a_lead():
    rows = pd.DataFrame({"x": [0, 2, 9], "z": [9, 5, 0]})
    estimator = MultinomialNB().fit(rows, ["a", "b", "c"])
    assert estimator.feature_log_prob_[2, 0] < 0  # Its own score falls.
    (proof,) = xv.prove(xv.from_sklearn(estimator, rows), increasing="x", label="c")
    assert proof.certified
    assert "the score for c is here its lead over each other class" in proof.domain


def test_a_word_that_is_part_of_a_phrase_gets_a_warning():
    texts = ["job loss", "job", "loss", "jobless", "fine"] * 20
    pipeline = make_pipeline(CountVectorizer(ngram_range=(1, 2)), LogisticRegression(C=100))
    pipeline.fit(texts, [0, 1, 1, 0, 1] * 20)
    model = xv.from_sklearn(pipeline, texts)
    (word,) = xv.prove(model, independent_of="job")
    assert "job is also part of 'job loss', which" in word.warnings[0]
    (both,) = xv.prove(model, independent_of=["job", "job loss"])
    assert not both.warnings


def test_agreement_warns_of_a_category_that_only_one_model_takes():
    one, other = (load(categories("sex", {label: "-1", "M": "1"})) for label in ("F", "W"))
    (proof,) = xv.prove(one, same_as=other)
    assert proof.certified
    assert "'sex = F', 'sex = W'" in proof.warnings[0]


def test_one_hot_columns_beside_their_own_feature():
    dummies = pd.get_dummies(ROWS)
    plain, pipeline = LogisticRegression(C=0.01).fit(dummies, LABELS), encoded(ROWS)
    grouped = xv.from_sklearn(plain, dummies, groups={"home": list(dummies)[1:]})
    with pytest.raises(xv.InputError, match="the same groups"):
        xv.prove(grouped, same_as=xv.from_sklearn(plain, dummies))
    whole = xv.from_sklearn(pipeline, ROWS)
    assert_reproduces(xv.prove(grouped, same_as=whole)[0], plain, pipeline)
    assert_reproduces(xv.prove(whole, same_as=grouped)[0], pipeline, plain)


@pytest.mark.parametrize("null", [None, np.nan, pd.NaT])
def test_a_missing_category_is_the_estimators_own(null):
    is_missing = ROWS.home == "flat"
    if null is pd.NaT:
        homes = pd.to_datetime(ROWS.home.map({"own": "2020-01-01", "rent": "2021-01-01"}))
    else:
        homes = ROWS.home.astype(object).where(~is_missing, null)
    rows = ROWS.assign(home=homes)
    pipeline = encoded(rows, LABELS * ~is_missing)
    model = xv.from_sklearn(pipeline, rows)
    (proof,) = xv.prove(model, rules="IF home is missing and pay = 8 THEN 1")
    assert_reproduces(proof, pipeline)


def test_xgboost_takes_the_frame_of_its_own_categories():
    rows = ROWS.assign(kids=np.arange(200) % 3 + 5, idle="x")
    rows = rows.astype(dict.fromkeys(["home", "kids", "idle"], "category"))
    trees = XGBClassifier(n_estimators=5, max_depth=2, enable_categorical=True).fit(rows, LABELS)
    (proof,) = xv.prove(xv.from_xgboost(trees, rows), independent_of="home")
    assert_reproduces(proof, trees)


def test_a_float32_at_an_edge_stays_in_its_bin():
    rows = ROWS[["pay"]].astype("float32")
    pipeline = make_pipeline(KBinsDiscretizer(9), LogisticRegression(C=100))
    pipeline.fit(rows, np.arange(200) % 2)
    model = xv.from_sklearn(pipeline, rows)
    for edge in pipeline[0].bin_edges_[0][1:-1]:
        for pay in (np.float32(edge), np.nextafter(np.float32(edge), np.float32(0))):
            proofs = xv.prove(model, rules=[f"IF pay = {pay} THEN {label}" for label in "01"])
            (proof,) = (own for own in proofs if not own.certified)
            (score,) = pipeline.decision_function(proof.frame())
            assert score == pytest.approx(float(proof.counterexample.scores[0][0]), abs=1e-5)


def test_an_onnx_export_has_the_scores_of_its_pipeline(tmp_path):
    pipeline, path = encoded(ROWS), tmp_path / "model.onnx"
    first = ROWS.astype({"pay": "float32", "home": object})[:1]
    path.write_bytes(to_onnx(pipeline, first).SerializeToString())
    (proof,) = xv.prove(xv.from_sklearn(pipeline, ROWS), same_as=xv.from_file(path, ROWS))
    assert proof.swing.most < 1e-5


def test_a_column_that_decides_only_through_its_link_gets_a_warning():
    rows = ROWS.assign(years=np.arange(200) % 10)
    rows["home"] = np.where(rows.years > 4, "own", "rent")
    model = xv.from_sklearn(encoded(rows, rows.years > 4), rows, links=[["years", "home"]])
    alone, both = xv.prove(model, independent_of=[["years"], ["years", "home"]])
    assert (alone.verdict, both.verdict) == ("certified", "refuted")
    assert "the link of 'years' to 'home' is set aside" in alone.warnings[0]
    assert not both.warnings
