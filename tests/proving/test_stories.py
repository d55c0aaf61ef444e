"""What a sample cannot show. Each counterexample is put to the estimator itself."""

import copy
import os
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from engineered import borrowers, fitted, imported
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    OneHotEncoder,
    SplineTransformer,
)
from xgboost import XGBClassifier

import xlcverify as xv

ROWS, LABELS = borrowers(400)


def model_of(estimator, rows=ROWS, **options):
    importer = xv.from_xgboost if isinstance(estimator, XGBClassifier) else xv.from_sklearn
    return imported(estimator, rows, importer, **options)[0]


def assert_reproduces(proof, *estimators):
    assert proof.verdict == "refuted", proof
    assert proof.counterexample.clear
    frame = proof.frame()
    labels = [str(label) for estimator in estimators for label in estimator.predict(frame)]
    assert labels == list(proof.counterexample.predictions)


def assert_sex_decides(rows, labels, sex, swapped):
    pipeline = fitted(rows, labels)
    model, some = model_of(pipeline, rows, unseen=False), rows[:300]
    flips = pipeline.predict(some) != pipeline.predict(some.assign(**{sex: some[sex].map(swapped)}))
    chosen = [r.row - 1 for r in xv.ffa(model, some[:60], check=False) if not r.ffa[sex]]
    if chosen:
        assert xv.certify(model, some.iloc[chosen], forbid=[sex]).exit_code == 0

    (proof,) = xv.prove(model, independent_of=[sex], data=some)
    assert_reproduces(proof, pipeline)
    assert proof.affected.rows == tuple(np.flatnonzero(flips) + 1) != ()
    assert proof.counterexample.data_row == proof.affected.rows[0]
    scores = pipeline.decision_function(proof.frame())
    assert float(proof.swing.least) == pytest.approx(abs(scores[0] - scores[1]))
    assert proof.swing.least == proof.swing.most
    with warnings.catch_warnings(action="ignore"):
        rulings = xv.certify(model, some[:40], no_flip=[sex])
    assert [r.policies[0]["status"] == "breached" for r in rulings] == list(flips[:40])
    return chosen


def test_a_policy_passes_on_chosen_rows_where_sex_alone_decides_others():
    draw = np.random.default_rng(0)
    rows = pd.DataFrame({name: draw.choice(list("abc"), 500) for name in ("job", "home", "loan")})
    rows["sex"] = draw.choice(["f", "m"], 500)
    lead = 4 * (rows.job == "a") + (rows.home == "a") + (rows.loan == "a") + (rows.sex == "m")
    labels = lead + draw.normal(size=500) > 2
    assert assert_sex_decides(rows, labels, "sex", {"f": "m", "m": "f"})


@pytest.mark.long
@pytest.mark.skipif("XLCVERIFY_DATA" not in os.environ, reason="the public data is absent")
def test_the_same_of_adult():
    file = Path(os.environ["XLCVERIFY_DATA"], "tables", "adult.csv.gz")
    table = pd.read_csv(file, keep_default_na=False)
    swapped = {"Male": "Female", "Female": "Male"}
    assert assert_sex_decides(table.iloc[:, :-1], table.iloc[:, -1], "Sex", swapped)


def test_a_spike_in_one_bin_tells_applicants_to_borrow_more():
    rows = ROWS[["debt", "home"]]
    bins = KBinsDiscretizer(5, encode="onehot-dense", quantile_method="linear")
    steps = make_column_transformer((bins, ["debt"]), (OneHotEncoder(), ["home"]))
    card = make_pipeline(steps, LogisticRegression()).fit(rows, LABELS)
    card[-1].coef_[0, :5] = [2, 1, 0, -1, -2]
    assert xv.prove(model_of(card, rows), decreasing="debt").certified

    card[-1].coef_[0, 3] = 1.5
    (proof,) = xv.prove(model_of(card, rows), decreasing="debt", data=rows)
    assert_reproduces(proof, card)
    assert np.diff(card.decision_function(proof.frame())) > 0 < np.diff(proof.frame().debt)
    edges = card[0].named_transformers_["kbinsdiscretizer"].bin_edges_[0]
    ((before, after, by),) = proof.breaks
    assert (by, proof.swing) == (1.5, (1.5, 1.5))
    assert before.startswith(f"{edges[2]} <= debt")
    assert after.startswith(f"{edges[3]} <= debt")
    assert len(proof.affected.rows) == rows.debt.between(edges[1], edges[3], "left").sum()


def test_what_a_retrained_model_changed():
    old = fitted(ROWS, LABELS)
    new = clone(old).fit(ROWS[:150], LABELS[:150])
    (proof,) = xv.prove(model_of(old), same_as=model_of(new), data=ROWS)
    assert_reproduces(proof, old, new)
    assert proof.affected.rows == tuple(np.flatnonzero(old.predict(ROWS) != new.predict(ROWS)) + 1)
    assert (
        proof.swing.least >= np.abs(old.decision_function(ROWS) - new.decision_function(ROWS)).max()
    )

    column, (one, other), by = proof.terms[0]
    value = float if column != "home" else str
    pair = ROWS.iloc[[0, 0]].assign(**{column: [value(one), value(other)]})
    gaps = old.decision_function(pair) - new.decision_function(pair)
    assert abs(gaps[1] - gaps[0]) == pytest.approx(float(by))


def ratio(frame):
    return (frame.debt / frame.pay).to_frame()


PIPELINES = {
    "plain": [],
    "curved": [(SplineTransformer(n_knots=3), ["swing"]), (FunctionTransformer(np.log), ["debt"])],
    "a ratio": [(FunctionTransformer(ratio), ["debt", "pay"])],
}


@pytest.mark.long
@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline_is_the_same_as_its_saved_copy_and_one_changed_weight_is_found(name, tmp_path):
    pipeline = fitted(ROWS, LABELS, *PIPELINES[name])
    model = model_of(pipeline)
    joblib.dump(pipeline, tmp_path / "copy.joblib")
    xv.save_model(model_of(joblib.load(tmp_path / "copy.joblib")), tmp_path / "copy.json")
    assert xv.prove(model, same_as=tmp_path / "copy.json").certified

    changed = copy.deepcopy(pipeline)
    changed[-1].coef_[0, 0] += 1e-5
    (proof,) = xv.prove(model, same_as=model_of(changed))
    assert_reproduces(proof, pipeline, changed)
    assert proof.terms[0].column == "home"
    assert float(proof.swing.least) == pytest.approx(1e-5)


NUMBERS = ROWS.drop(columns="home")


def boosted(**options):
    return XGBClassifier(n_estimators=20, max_depth=4, n_jobs=1, **options).fit(
        NUMBERS, LABELS == "good"
    )


@pytest.mark.long
def test_monotone_constraints_are_proved_and_their_absence_is_refuted():
    asked = {"increasing": ["pay"], "decreasing": ["debt"]}
    constrained = boosted(monotone_constraints={"pay": 1, "debt": -1})
    assert xv.prove(model_of(constrained, NUMBERS), **asked).certified

    free = boosted()
    for proof, way in zip(xv.prove(model_of(free, NUMBERS), **asked), (1, -1), strict=True):
        assert_reproduces(proof, free)
        before, after = free.predict(proof.frame(), output_margin=True)
        assert 0 < way * (before - after) <= proof.swing.most
        assert proof.breaks


def test_trees_against_a_linear_model_are_compared_where_both_have_a_score():
    trees, line = boosted(), fitted(NUMBERS, (LABELS == "good").astype(int))
    (proof,) = xv.prove(model_of(line, NUMBERS), same_as=model_of(trees, NUMBERS))
    assert_reproduces(proof, line, trees)
    assert f"pay <= {NUMBERS.pay.min() - 1}; pay >= {NUMBERS.pay.max() + 1}" in proof.domain[1]
    assert any("missing values of pay, debt" in line for line in proof.domain)


def test_a_word_that_can_decide_gives_two_documents():
    documents = ["he is rude", "she is kind", "he is kind", "they are rude", "he is"] * 4
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression())
    pipeline.fit(documents, [1, 0, 0, 1, 1] * 4)
    model = xv.from_sklearn(pipeline, documents)
    decides, rises, same = xv.prove(
        model, independent_of=["he", "she"], increasing="rude", same_as=model
    )
    assert (decides.verdict, rises.verdict, same.verdict) == ("refuted", "certified", "certified")
    texts = list(decides.frame().text)
    assert list(map(str, pipeline.predict(texts))) == list(decides.counterexample.predictions)
    assert max(len(text.split()) for text in texts) < 8


def test_one_hot_and_derived_columns_are_given_as_the_estimator_takes_them():
    rows = pd.get_dummies(ROWS, dtype=int).assign(burden=ROWS.debt / ROWS.pay)
    pipeline = fitted(rows, LABELS)
    groups = {"home": [name for name in rows if name.startswith("home_")]}
    model = model_of(pipeline, rows, groups=groups, derived={"burden": "debt / pay"})
    for proof in xv.prove(model, independent_of=[["home"], ["pay"]]):
        assert_reproduces(proof, pipeline)
        assert list(proof.frame().burden) == list(proof.frame().debt / proof.frame().pay)
