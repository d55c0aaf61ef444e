"""imbalanced-learn's pipelines, whose samplers act only while they are fitted."""

import pytest
import skops.io
from acceptance import applicants, assert_accepted, classes, german
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import Pipeline, make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import cli
from xgboost import XGBClassifier

import xlcverify as xv

pytestmark = pytest.mark.filterwarnings("ignore")

X, Y, _ = applicants()


def resampled(sampler, head=None):
    steps = make_column_transformer(
        (SimpleImputer(), ["pay", "debt"]), (OneHotEncoder(), ["home", "cards"])
    )
    first = RandomOverSampler(random_state=0)
    return make_pipeline(first, steps, sampler, head or LogisticRegression())


WRAPPED = {
    "alone": lambda pipeline: pipeline,
    "in a search": lambda pipeline: GridSearchCV(pipeline, {"smote__k_neighbors": [2, 3]}, cv=2),
    "under a threshold": lambda pipeline: TunedThresholdClassifierCV(pipeline, cv=2, thresholds=9),
}


@pytest.mark.parametrize("name", WRAPPED)
def test_samplers_are_skipped(name, tmp_path):
    fitted = WRAPPED[name](resampled(SMOTE(random_state=0))).fit(X, Y)
    assert_accepted(xv.from_sklearn(fitted, X), X, fitted.predict, tmp_path, 5)


def test_in_front_of_trees():
    trees = XGBClassifier(n_estimators=4, max_depth=2, n_jobs=1)
    fitted = resampled(SMOTE(random_state=0), trees).fit(X, Y == "good")
    assert classes(xv.from_sklearn(fitted, X), X) == [str(label) for label in fitted.predict(X)]


def test_a_subclass_may_predict_in_any_way_so_it_is_refused():
    class Mine(Pipeline):
        pass

    with pytest.raises(xv.InputError, match="cannot import Mine"):
        xv.from_sklearn(Mine(resampled(SMOTE()).steps).fit(X, Y), X)


def test_the_command_needs_no_trust(tmp_path):
    saved, table = tmp_path / "e.skops", tmp_path / "x.csv"
    skops.io.dump(resampled(RandomUnderSampler(random_state=0)).fit(X, Y), saved)
    X.to_csv(table, index=False)
    done = cli("import", saved, "--data", table, "-o", tmp_path / "m.json")
    assert done.exit_code == 0, done.output


@pytest.mark.long
def test_german(data, tmp_path):
    rows, labels = german(data)
    numbers = list(rows.select_dtypes("number"))
    steps = make_column_transformer((StandardScaler(), numbers), remainder=OneHotEncoder())
    fitted = make_pipeline(steps, SMOTE(random_state=0), LogisticRegression()).fit(rows, labels)
    assert_accepted(xv.from_sklearn(fitted, rows), rows, fitted.predict, tmp_path)
