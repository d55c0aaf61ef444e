"""Imported models against the estimators that they came from."""

from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from estimators import (
    BAYES,
    COUNTS,
    LINEAR,
    STEPS,
    X,
    Y,
    assert_the_estimator_obeys,
    columns,
)
from sklearn import linear_model as lm
from sklearn import naive_bayes as nb
from sklearn import preprocessing as pp
from sklearn.compose import make_column_selector
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import xlcverify as xv
from xlcverify.formats.models.writer import model_document
from xlcverify.importers.scikit_learn import heads

pytestmark = pytest.mark.filterwarnings("ignore")


MATRIX = [(s, e) for s in STEPS for e in LINEAR] + [(s, e) for s in COUNTS for e in BAYES]


@pytest.mark.long
@pytest.mark.parametrize(("steps", "head"), MATRIX)
def test_the_estimator_keeps_its_prediction_on_axps_and_changes_it_on_cxps(steps, head):
    estimator = make_pipeline((STEPS | COUNTS)[steps](), (LINEAR | BAYES)[head]()).fit(X, Y)
    model = xv.load_model(model_document(xv.from_sklearn(estimator, X)))
    assert model.feature_names == tuple(X.columns)
    assert_the_estimator_obeys(estimator, model, X[:8])


def one_weight(estimator, weight=1.0, intercept=0.0):
    estimator.fit([[-1.0], [1.0]], ["no", "yes"])
    estimator.coef_[:], estimator.intercept_[:] = weight, intercept
    return estimator


def test_a_default_probability_of_30_percent_is_a_decline_at_a_cut_off_of_20():
    estimator = lm.LogisticRegression().fit([[-1.0], [1.0]], ["approve", "decline"])
    row = (np.log(0.3 / 0.7) - estimator.intercept_) / estimator.coef_[0]
    assert estimator.predict_proba([row])[0, 1] == pytest.approx(0.3)
    data = [[-9.0], [9.0]]
    assert xv.certify(xv.from_sklearn(estimator, data), row).prediction == "approve"
    for model in (
        xv.from_sklearn(estimator, data, threshold=0.2),
        xv.from_sklearn(FixedThresholdClassifier(estimator, threshold=0.2), data),
    ):
        assert xv.certify(model, row).prediction == "decline"


def test_each_estimator_keeps_its_own_tie_rule():
    data, logistic = [[-1.0], [1.0]], one_weight(lm.LogisticRegression())
    for estimator, label in (
        (logistic, "no"),
        (SVC(kernel="linear").fit(data, ["no", "yes"]), "yes"),
        (FixedThresholdClassifier(logistic, threshold=0.5), "yes"),
        (FixedThresholdClassifier(logistic, threshold=0.5, pos_label="no"), "no"),
    ):
        result = xv.certify(xv.from_sklearn(estimator, data), [0.0])
        assert result.prediction == estimator.predict([[0.0]])[0] == label
        assert "within the float model's rounding error" in result.warnings[0]


def test_a_claim_inside_the_rounding_band_warns_though_the_row_is_clear():
    model = xv.from_sklearn(one_weight(lm.LogisticRegression()), [[1e-18], [1.0]])
    assert [w.split(" is ")[0] for w in xv.explain(model, [1.0]).warnings] == ["the slack of 1 AXp"]


def test_an_unseen_code_of_categorical_nb_is_an_error_for_its_row_alone():
    codes = pd.DataFrame({"a": [0, 1, 2, 1], "b": [0, 1, 0, 1]})
    model = xv.from_sklearn(nb.CategoricalNB().fit(codes, [0, 1, 0, 1]), codes)
    first, bad, last = xv.certify(model, [[0, 1], [3, 0], [2.0, 0]])
    assert first.verdict == last.verdict == "certified"
    assert bad.error.startswith("row 2, column 'a': unknown category '3'")


def test_a_word_equally_likely_in_both_classes_is_in_no_axp():
    words = np.array([[1, 1], [1, 0]] + [[0, 1]] * 4 + [[0, 0]] * 3 + [[1, 0]])
    estimator = nb.BernoulliNB().fit(words, [0, 0] + [1] * 8)
    model = xv.from_sklearn(estimator, words, feature_names=["spam", "the"])
    assert len(set(model.features[1].weights)) == 1
    assert all("the" in result.irrelevant for result in xv.certify(model, words))


def test_a_batch_with_both_classes_equals_its_rows_one_by_one():
    model = xv.from_sklearn(
        make_pipeline(STEPS["one-hot and scaled"](), lm.LogisticRegression()).fit(X, Y), X
    )
    batch = xv.certify(model, X[:12])
    assert {result.prediction for result in batch} == {"good", "bad"}
    assert [
        xv.certify(model, X.iloc[i]).to_dict() | {"row": i + 1} for i in range(12)
    ] == batch.to_dicts()
    assert xv.certify(model, X[:12].drop(columns="note")).to_dicts() == batch.to_dicts()


def test_sparse_dense_and_polars_input_give_one_model():
    counts = np.random.default_rng(0).poisson(0.4, (60, 9))
    for estimator in (
        nb.BernoulliNB(),
        nb.MultinomialNB(),
        make_pipeline(pp.MaxAbsScaler(), SVC(kernel="linear")),
    ):
        estimator.fit(scipy.sparse.csr_matrix(counts), np.arange(60) % 2)
        forms = (
            counts,
            scipy.sparse.csr_matrix(counts),
            pl.DataFrame(counts, [f"x{i}" for i in range(9)]),
        )
        dense, *others = (model_document(xv.from_sklearn(estimator, form)) for form in forms)
        assert others == [dense, dense]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_bins_behind_a_scaler_hold_every_row_that_lies_on_an_edge(dtype):
    data, target = load_breast_cancer(return_X_y=True)
    data = data.astype(dtype)
    estimator = make_pipeline(
        pp.StandardScaler(), pp.KBinsDiscretizer(8), lm.LogisticRegression()
    ).fit(data, target)
    model = xv.from_sklearn(estimator, data)
    assert {feature.grid.inputs for feature in model.features} == {dtype.__name__}
    ours = [float(model.score.at([Fraction(x) for x in row])) for row in data.tolist()]
    assert ours == pytest.approx(estimator.decision_function(data), abs=1e-4)


def test_many_scaled_columns_keep_short_weights():
    data = np.random.default_rng(0).normal(5, 3, (50, 40))
    estimator = make_pipeline(pp.StandardScaler(), lm.LogisticRegression()).fit(
        data, np.arange(50) % 2
    )
    assert all(
        f.weight.denominator.bit_count() == 1 for f in xv.from_sklearn(estimator, data).features
    )


def test_a_clipped_column_stays_clipped_beyond_its_bounds():
    data = [[0.0], [3.0], [7.0], [10.0]]
    estimator = make_pipeline(pp.MinMaxScaler(clip=True), lm.LogisticRegression()).fit(
        data, [0, 0, 1, 1]
    )
    model = xv.from_sklearn(estimator, data[1:3])
    for x in (-50, 50):
        assert float(model.score.at([Fraction(x)])) == pytest.approx(
            estimator.decision_function([[x]])[0]
        )
    assert xv.explain(model, [7.0]).conditions == {"x0": "x0 >= 7"}
    with pytest.raises(xv.InputError, match="cut off a whole piece"):
        xv.from_sklearn(estimator, data, bounds={"x0": (2, 8)})


def test_unseen_categories_are_in_the_domain_unless_left_out_and_bounds_can_be_set():
    estimator = make_pipeline(STEPS["one-hot and scaled"](), lm.LogisticRegression()).fit(X, Y)
    row = X.iloc[0].to_dict() | {"home": "tent"}
    assert xv.certify(xv.from_sklearn(estimator, X), row).verdict == "certified"
    narrow = xv.from_sklearn(estimator, X, unseen=False, bounds={"age": (0, 120)})
    assert "age  (real, bounds [0, 120]" in str(xv.show(narrow))
    with pytest.raises(xv.InputError, match="unknown category 'tent'"):
        xv.certify(narrow, row)


@pytest.mark.parametrize("drop_first", [False, True])
def test_groups_join_columns_wherever_they_stand(drop_first):
    frame = pd.get_dummies(X[["home", "age"]], drop_first=drop_first).sample(
        frac=1, axis=1, random_state=1
    )
    estimator = make_pipeline(pp.StandardScaler(), lm.LogisticRegression()).fit(frame, Y)
    model = xv.from_sklearn(estimator, frame, groups={"home": sorted(frame.filter(like="home_"))})
    model = xv.load_model(model_document(model))
    (home,) = (feature for feature in model.features if feature.name == "home")
    assert set(home.weights) == {"own", "rent", "boat", "(none)" if drop_first else "None"}
    for rows in (frame, frame.to_numpy(float)):
        assert [r.prediction for r in xv.explain(model, rows, check=False)] == list(
            estimator.predict(frame)
        )
    with pytest.raises(xv.InputError, match="not one-hot"):
        xv.from_sklearn(estimator, frame, groups={"g": ["age", "home_own"]})


NUMBERS = X[["income", "age"]]


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (
            make_pipeline(PCA(), lm.LogisticRegression()),
            "cannot import PCA: each of its components is computed from all",
        ),
        (
            make_pipeline(columns((pp.Normalizer(), [0, 1])), lm.LogisticRegression()),
            "step 'normalizer', it divides each column by a norm of the whole row",
        ),
        (
            make_pipeline(pp.StandardScaler(), pp.OneHotEncoder(), lm.Perceptron()),
            "OneHotEncoder: it takes scaled",
        ),
        (SVC(), "'rbf' kernel"),
        (nb.GaussianNB(priors=[0, 1]), "a variance or a prior of 0"),
        (nb.BernoulliNB(alpha=0), "infinite or NaN weights"),
        (GridSearchCV(lm.Perceptron(), {"alpha": [1]}, refit=False), "refit=True"),
    ],
)
def test_refusals_name_the_step(estimator, message):
    with pytest.raises(xv.InputError, match=message):
        xv.from_sklearn(estimator.fit(NUMBERS, Y), NUMBERS)


def test_other_bad_arguments():
    fitted = lm.RidgeClassifier().fit(NUMBERS, Y)
    for estimator, data, options, message in (
        (lm.LogisticRegression(), NUMBERS, {}, "not fitted"),
        (fitted, X[["age"]], {}, "lacks the column 'income'"),
        (fitted, NUMBERS[:0], {}, "shape"),
        (fitted, NUMBERS.assign(age=np.nan), {}, "cannot take the data"),
        (fitted, NUMBERS.assign(age="old"), {}, "cannot take the data"),
        (fitted, NUMBERS, {"threshold": 0.2}, "no probability"),
        (fitted, NUMBERS, {"threshold": 20}, "above 0 and below 1"),
    ):
        with pytest.raises(xv.InputError, match=message):
            xv.from_sklearn(estimator, data, **options)


def test_the_check_fails_an_import_that_is_slightly_wrong(monkeypatch):
    estimator = lm.LogisticRegression().fit(NUMBERS, Y)
    exact = heads._exact
    monkeypatch.setattr(
        heads, "_exact", lambda *a: [w * (1 + Fraction(1, 10**9)) for w in exact(*a)]
    )
    with pytest.raises(xv.InputError, match="failed its check on data row 1"):
        xv.from_sklearn(estimator, NUMBERS)


def test_probes_catch_an_edge_that_is_one_float_off(monkeypatch):
    from xlcverify.importers.scikit_learn.probing import Staircase

    estimator = make_pipeline(pp.Binarizer(threshold=40.5), lm.LogisticRegression()).fit(NUMBERS, Y)
    bins = Staircase.bins
    monkeypatch.setattr(
        Staircase,
        "bins",
        lambda s: ([np.nextafter(c, 99).tolist() for c in bins(s)[0]], bins(s)[1]),
    )
    with pytest.raises(xv.InputError, match="failed its check on probe"):
        xv.from_sklearn(estimator, NUMBERS)


@pytest.mark.parametrize("name", ["adult", "compas", "german", "lending", "recidivism"])
def test_pipelines_on_the_public_tables(data, name):
    table = pd.read_csv(data / "tables" / f"{name}.csv.gz", keep_default_na=False)
    frame, target = table.iloc[:, :-1], table.iloc[:, -1]
    text = make_column_selector(dtype_exclude="number")
    steps = columns(
        (pp.OneHotEncoder(handle_unknown="ignore"), text), remainder=pp.StandardScaler()
    )
    estimator = make_pipeline(steps, lm.LogisticRegression(max_iter=500)).fit(frame, target)
    assert_the_estimator_obeys(estimator, xv.from_sklearn(estimator, frame), frame[:20])


@pytest.mark.long
@pytest.mark.parametrize("steps", STEPS)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_the_standalone_checker_accepts_bundles_of_imported_models(tmp_path, steps, dtype):
    frame = X.astype({"income": dtype, "debt": dtype})
    model = xv.from_sklearn(
        make_pipeline(STEPS[steps](), lm.LogisticRegression()).fit(frame, Y), frame[:200]
    )
    assert xv.certify(model, frame[180:], output=tmp_path).certified
    assert (outcome := xv.recheck(tmp_path)).certified, outcome


def test_a_spent_budget_does_not_hide_the_rounding_warning():
    model = xv.from_sklearn(one_weight(lm.LogisticRegression()), [[1e-18], [1.0]])
    (warning,) = xv.explain(model, [1.0], check=False, timeout=1e-9).warnings
    assert "the budget ran out" in warning
