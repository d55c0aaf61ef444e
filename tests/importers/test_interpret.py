"""InterpretML's ExplainableBoostingClassifier."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from acceptance import applicants, assert_accepted, classes, german
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import cli, records

import xlcverify as xv

pytestmark = pytest.mark.filterwarnings("ignore")

X, Y, GRADES = applicants()
X = X.assign(phone=X.index % 3 == 0, flag=X.index % 2, zone=np.where(X.index % 5, "1", "2"))
TYPES = ["continuous", "continuous", "continuous", "nominal", "nominal", "nominal", "nominal"]


def booster(**options):
    quick = {"interactions": 0, "outer_bags": 1, "max_rounds": 40, "smoothing_rounds": 10}
    return ExplainableBoostingClassifier(learning_rate=0.2, n_jobs=1, **quick | options)


@pytest.fixture(scope="module")
def fitted():
    return booster(feature_types=TYPES).fit(X, Y)


def test_two_classes(fitted, tmp_path):
    assert_accepted(xv.from_sklearn(fitted, X), X, fitted.predict, tmp_path, 10)


def test_three_classes(tmp_path):
    fitted = booster(max_bins=16).fit(X, GRADES)
    assert_accepted(xv.from_sklearn(fitted, X), X, fitted.predict, tmp_path, 5)


def test_after_steps(tmp_path):
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["pay", "debt"]),
        (OneHotEncoder(handle_unknown="ignore"), ["home"]),
        ("passthrough", ["flag"]),
    )
    fitted = make_pipeline(steps, booster(max_bins=32)).fit(X, Y)
    assert_accepted(xv.from_sklearn(fitted, X), X, fitted.predict, tmp_path, 10)


def test_missing_and_unseen_values_get_their_own_bins():
    fitted = booster(feature_types=TYPES).fit(X, Y)
    for scores in fitted.term_scores_:
        scores[0], scores[-1] = 0.75, -1.25
    model = xv.from_sklearn(fitted, X)
    features = dict(zip(model.feature_names, model.features, strict=True))
    assert [float(features[name].missing) for name in ("pay", "home", "flag")] == [0.75] * 3
    assert [float(features[name].other) for name in ("home", "flag", "zone")] == [-1.25] * 3
    for rows in (X.assign(pay=np.nan, home="tent"), X.assign(home=None, flag=5, zone="1.0")):
        assert classes(model, rows) == fitted.predict(rows).tolist()


def test_a_category_that_the_data_lacks_keeps_its_score(fitted):
    few = X[(X.home != "boat") & (X.flag == 0) & (X.zone == "1")]
    assert classes(xv.from_sklearn(fitted, few), X) == fitted.predict(X).tolist()


def test_a_threshold_and_a_calibration(fitted):
    above = fitted.predict_proba(X)[:, 1] >= 0.2
    expected = np.where(above, "good", "bad").tolist()
    assert classes(xv.from_sklearn(fitted, X, threshold=0.2), X) == expected
    calibrated = CalibratedClassifierCV(FrozenEstimator(fitted), method="isotonic").fit(X, Y)
    assert classes(xv.from_sklearn(calibrated, X), X) == calibrated.predict(X).tolist()


def test_an_array_takes_the_frames_names():
    numbers = X[["pay", "debt"]]
    fitted = booster().fit(numbers.to_numpy(), Y)
    model = xv.from_sklearn(fitted, numbers)
    assert model.feature_names == ("pay", "debt")
    assert classes(model, numbers) == fitted.predict(numbers.to_numpy()).tolist()


def test_what_is_refused():
    with pytest.raises(xv.InputError, match="not fitted"):
        xv.from_sklearn(booster(), X)
    numbers = X[["pay", "flag"]]
    scaled = make_pipeline(StandardScaler(), booster(feature_types=["continuous", "nominal"]))
    with pytest.raises(xv.InputError, match=r"as categories.*feature_types"):
        xv.from_sklearn(scaled.fit(numbers, Y), numbers)


def test_the_command(fitted, tmp_path):
    saved, table, model = (tmp_path / name for name in ("e.skops", "x.csv", "m.json"))
    skops.io.dump(fitted, saved)
    X.to_csv(table, index=False)
    done = cli("import", saved, "--data", table, "-o", model)
    assert done.exit_code == 0, done.output
    found = records("explain", model, table, "--no-check")
    assert [record["prediction"] for record in found] == fitted.predict(pd.read_csv(table)).tolist()


@pytest.mark.long
def test_german(data, tmp_path):
    rows, labels = german(data)
    fitted = ExplainableBoostingClassifier(interactions=0, outer_bags=2, n_jobs=1).fit(rows, labels)
    assert_accepted(xv.from_sklearn(fitted, rows), rows, fitted.predict, tmp_path)
