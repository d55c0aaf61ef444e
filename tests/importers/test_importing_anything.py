"""Any object gives a model, or a refusal that names the true cause."""

import json
import zipfile

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import skops.io
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from scipy import sparse
from sklearn import feature_selection as fs
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn import preprocessing as pp
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC
from sklearn.utils import all_estimators
from support import cli, records, refusal

import xlcverify as xv
from xlcverify.formats.models.writer import model_document

pytestmark = pytest.mark.filterwarnings("ignore")

DRAW = np.random.default_rng(0)
X = pd.DataFrame({"age": DRAW.integers(1, 9, 80), "pay": DRAW.gamma(4, 1, 80).round(2)})
Y = (X.age / 2 + X.pay + DRAW.logistic(size=80) > 6).astype(int)
HOMES = DRAW.choice(["own", "rent", "boat"], 80)


def trees(**options):
    return xgboost.XGBClassifier(n_estimators=4, max_depth=2, n_jobs=1, **options)


def assert_agrees(model, rows, own):
    found = xv.explain(model, rows, check=False)
    assert [result.prediction for result in found] == [str(label) for label in own]


class Coder(TransformerMixin, BaseEstimator):
    """As the steps of category_encoders and feature_engine are."""

    def fit(self, X, y=None):
        self.feature_names_in_, self.n_features_in_ = list(X), X.shape[1]
        return self

    def transform(self, X):
        return X


class Subclass(LogisticRegression):
    pass


def test_an_unknown_step_in_front_of_trees_is_refused_by_name():
    with pytest.raises(xv.InputError, match=r"Coder: it is from test_importing_anything"):
        xv.from_sklearn(make_pipeline(Coder(), trees()).fit(X, Y), X)


ODDITIES = [
    *(None, 3, "text", b"bytes", [1], {"a": 1}, object(), LogisticRegression, X, np.zeros(3), len),
    *(Pipeline([]), make_pipeline(pp.StandardScaler()).fit(X), Subclass().fit(X, Y)),
    *(LogisticRegression(), make_pipeline(pp.StandardScaler(), LogisticRegression().fit(X, Y))),
    *(make_pipeline(pp.StandardScaler(), trees()), trees(), xgboost.Booster()),
    *(xgboost.XGBRegressor(n_estimators=1).fit(X, Y), ms.GridSearchCV(trees(), {})),
    *(ms.FixedThresholdClassifier(LogisticRegression()), ms.TunedThresholdClassifierCV(trees())),
    *(sm.Logit(Y, X), sm.OLS(Y, X).fit(), sm.MNLogit(Y, X).fit(disp=0)),
]


@pytest.mark.parametrize("importer", [xv.from_sklearn, xv.from_xgboost, xv.from_statsmodels])
def test_what_is_no_fitted_classifier_is_refused(importer):
    for oddity in ODDITIES:
        with pytest.raises(xv.InputError):
            importer(oddity, X)


@pytest.mark.parametrize("fitted", [LogisticRegression().fit(X, Y), trees().fit(X, Y)])
def test_what_is_no_table_is_refused(fitted):
    words = X.assign(pay="many")
    for data in (3, [], [[1], [1, 2]], {"age": 1}, object(), X.age, X[:0], words, X.pay.to_dict()):
        with pytest.raises(xv.InputError):
            xv.from_sklearn(fitted, data)
    for data in (X.to_dict("list"), X.to_numpy().tolist(), pl.from_pandas(X).to_arrow()):
        assert_agrees(xv.from_sklearn(fitted, data), X, fitted.predict(X))


@pytest.mark.long
@pytest.mark.parametrize("role", ["classifier", "transformer"])
def test_every_estimator_of_scikit_learn_is_imported_or_refused_by_name(role):
    imported = 0
    for name, kind in all_estimators(role):
        try:
            estimator = (
                kind() if role == "classifier" else make_pipeline(kind(), LogisticRegression())
            )
            own = estimator.fit(X, Y).predict(X)
        except (TypeError, ValueError, AttributeError):
            continue
        try:
            model = xv.from_sklearn(estimator, X)
        except xv.InputError as error:
            assert f"cannot import {name}" in str(error)
        else:
            assert_agrees(model, X, own)
            imported += 1
    assert imported >= 12


@pytest.mark.parametrize("dtype", [pl.Categorical, pl.Enum(["rent", "own", "boat"])])
def test_polars_categories(dtype):
    frame = pl.from_pandas(X).with_columns(home=pl.Series(HOMES, dtype=dtype))
    labels = Y ^ (HOMES == "own")
    steps = make_column_transformer((pp.OneHotEncoder(), ["home"]), remainder="passthrough")
    for fitted in (make_pipeline(steps, LogisticRegression()), trees(enable_categorical=True)):
        fitted.fit(frame, labels)
        assert_agrees(xv.from_sklearn(fitted, frame), frame, fitted.predict(frame))


def test_an_imputer_that_drops_an_empty_column():
    frame = X.assign(empty=np.nan)[["age", "empty", "pay"]]
    fitted = make_pipeline(SimpleImputer(strategy="constant"), LogisticRegression()).fit(frame, Y)
    assert_agrees(xv.from_sklearn(fitted, frame), frame, fitted.predict(frame))


def test_two_classes_under_softprob():
    fitted = trees(objective="multi:softprob", num_class=2).fit(X, Y)
    assert_agrees(xv.from_xgboost(fitted, X), X, fitted.predict_proba(X).argmax(axis=1))


@pytest.mark.long
@pytest.mark.parametrize(
    "wrap",
    [
        lambda: ms.FixedThresholdClassifier(trees(), threshold=0.7),
        lambda: ms.FixedThresholdClassifier(trees(), threshold=0.3, pos_label=0),
        lambda: ms.TunedThresholdClassifierCV(make_pipeline(pp.StandardScaler(), trees()), cv=2),
        lambda: make_pipeline(
            pp.StandardScaler(), ms.FixedThresholdClassifier(trees(), threshold=0.7)
        ),
        lambda: ms.FixedThresholdClassifier(FrozenEstimator(trees().fit(X, Y)), threshold=0.7),
    ],
)
def test_xgboost_inside_threshold_wrappers(wrap):
    fitted = wrap().fit(X, Y)
    assert (fitted.predict(X) != trees().fit(X, Y).predict(X)).any()
    assert_agrees(xv.from_sklearn(fitted, X), X, fitted.predict(X))


@pytest.mark.long
def test_xgboosts_binary_files(tmp_path):
    fitted = trees().fit(X, Y)
    fitted.save_model(path := tmp_path / "model.ubj")
    expected = model_document(xv.from_xgboost(fitted))
    assert model_document(xv.from_xgboost(path)) == expected
    path = path.rename(tmp_path / "model.bst")
    assert cli("import", path, "-o", tmp_path / "m.json").exit_code == 0
    assert model_document(xv.load_model(tmp_path / "m.json")) == expected
    path.write_bytes(path.read_bytes()[:-300])
    assert "damaged or cut short" in refusal("import", path, "-o", tmp_path / "m.json")


def test_statsmodels_fitted_on_a_dict_or_with_a_repeated_index():
    frame = X.assign(y=Y, home=HOMES, pay=X.pay.mask(X.index == 3))
    for data in (frame.to_dict("list"), frame.set_axis(frame.index // 2)):
        results = smf.logit("y ~ age + pay + home", data).fit(disp=0)
        own = (results.predict(frame.dropna()) > 0.5).astype(int)
        assert_agrees(xv.from_statsmodels(results), frame.dropna(), own)


def test_a_glm_says_which_label_is_class_1(tmp_path):
    frame = X.assign(good=Y == 1)
    results = smf.glm("good ~ age + pay", frame, family=sm.families.Binomial()).fit()
    with pytest.warns(UserWarning, match=r"class 1 stands for good\[False\]"):
        xv.from_statsmodels(results)
    model = xv.from_statsmodels(results, classes=["good", "bad"])
    assert xv.explain(model, {"age": 8, "pay": 8}).prediction == "good"
    joblib.dump(results, tmp_path / "glm.joblib")
    done = cli("import", tmp_path / "glm.joblib", "--allow-pickle", "-o", tmp_path / "m.json")
    assert "class 1 stands for good[False]" in done.stderr


SAVED = {
    "trees": lambda: make_pipeline(pp.MinMaxScaler(), trees()),
    "sparse weights": lambda: make_pipeline(pp.OneHotEncoder(), SVC(kernel="linear")),
    "scored": lambda: LogisticRegressionCV(cv=ms.ShuffleSplit(2), scoring="neg_brier_score"),
    "halving": lambda: ms.HalvingGridSearchCV(LogisticRegression(), {"C": range(1, 3)}, cv=2),
    "several scores": lambda: ms.GridSearchCV(
        make_pipeline(fs.SelectKBest(fs.chi2, k=1), LogisticRegression()),
        {},
        scoring={"auc": "roc_auc", "f2": metrics.make_scorer(metrics.fbeta_score, beta=2)},
        refit="auc",
        cv=ms.RepeatedStratifiedKFold(n_splits=2, n_repeats=1),
    ),
    "selected by type": lambda: make_pipeline(
        make_column_transformer(
            (pp.StandardScaler(), make_column_selector(dtype_include=np.number))
        ),
        LogisticRegression(),
    ),
}


@pytest.mark.long
@pytest.mark.parametrize("name", SAVED)
def test_supported_estimators_need_no_trust(name, tmp_path):
    fitted = SAVED[name]().fit(X, Y)
    skops.io.dump(fitted, tmp_path / "e.skops")
    X.to_csv(tmp_path / "x.csv", index=False)
    arguments = "--data", tmp_path / "x.csv", "-o", tmp_path / "m.json", "--inputs", "float64"
    done = cli("import", tmp_path / "e.skops", *arguments)
    assert done.exit_code == 0, done.output
    found = records("explain", tmp_path / "m.json", tmp_path / "x.csv", "--no-check")
    assert [int(record["prediction"]) for record in found] == fitted.predict(X).tolist()


def test_a_name_that_a_trusted_module_only_imports_is_not_trusted(tmp_path):
    skops.io.dump(fs.SelectKBest(fs.chi2), tmp_path / "honest.skops")
    with zipfile.ZipFile(tmp_path / "honest.skops") as archive:
        schema = json.loads(archive.read("schema.json"))
    function = schema["content"]["content"]["score_func"]
    function |= {"__module__": "sklearn.metrics._scorer", "__class__": "signature"}
    with zipfile.ZipFile(tmp_path / "e.skops", "w") as archive:
        archive.writestr("schema.json", json.dumps(schema))
    message = refusal("import", tmp_path / "e.skops", "-o", tmp_path / "m.json")
    assert "--trust sklearn.metrics._scorer.signature" in message


def test_one_hot_groups_of_sparse_rows_hold_only_for_sparse_rows():
    frame = pd.get_dummies(X.assign(home=HOMES), dtype=float)
    rows, labels = sparse.csr_matrix(frame), Y ^ (HOMES == "own")
    options = {"feature_names": list(frame), "groups": {"home": list(frame)[2:]}}
    fitted = trees().fit(rows, labels)
    model = xv.from_xgboost(fitted, rows, **options)
    for table in (rows, X.assign(home=HOMES)):
        assert_agrees(model, table, fitted.predict(rows))
    assert "imported from sparse rows" in xv.explain(model, frame)[0].error
    from_dense = xv.from_xgboost(fitted, frame.to_numpy(), **options)
    assert_agrees(from_dense, frame, fitted.predict(frame.to_numpy()))
    assert "sparse row" in xv.explain(from_dense, rows)[0].error
