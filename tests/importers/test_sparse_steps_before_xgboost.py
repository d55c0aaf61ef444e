"""A ColumnTransformer's sparse output leaves out each zero, which XGBoost then takes for missing."""

import numpy as np
import pytest
from sklearn import preprocessing as pp
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from tree_acceptance import X, Y, assert_agrees, assert_faithful, assert_witnesses_flip, public
from xgboost import XGBClassifier

import xlcverify as xv

long = pytest.mark.long
ROWS = X.assign(town=[f"town {row % 30}" for row in X.index])
LABELS = 1 * ((Y == "good") ^ (X.debt == 0) ^ (X.cards == 0))


def fitted_after(step, rows=ROWS, labels=LABELS):
    text = list(rows.select_dtypes(exclude="number"))
    encoder = pp.OneHotEncoder(handle_unknown="ignore")
    steps = make_column_transformer((encoder, text), remainder=step)
    head = XGBClassifier(n_estimators=5, max_depth=3, learning_rate=0.6, n_jobs=1)
    return make_pipeline(steps, head).fit(rows, labels)


@pytest.mark.parametrize(
    "step",
    [
        make_pipeline(SimpleImputer(strategy="median"), pp.StandardScaler()),
        *(
            pytest.param(step, marks=long)
            for step in (
                "passthrough",
                pp.StandardScaler(),
                pp.RobustScaler(),
                pp.MinMaxScaler(clip=True),
                SimpleImputer(add_indicator=True),
                SimpleImputer(strategy="constant"),
                make_pipeline(SimpleImputer(), pp.Binarizer()),
                make_pipeline(SimpleImputer(), pp.KBinsDiscretizer(3, encode="ordinal")),
            )
        ),
    ],
    ids=lambda step: "".join(str(step).split())[:40],
)
def test_numbers(step, tmp_path):
    fitted = fitted_after(step)
    assert fitted[0].sparse_output_
    scaler = fitted[0].transformers_[-1][1]
    centres = getattr(scaler[-1] if hasattr(scaler, "steps") else scaler, "mean_", ())
    zeros = {name: [centre] for name, centre in zip(ROWS, centres, strict=False)}
    assert_faithful(xv.from_sklearn(fitted, ROWS), ROWS, fitted.predict, zeros)


@long
def test_a_function_that_gives_0():
    rows = ROWS.assign(debt=ROWS.debt.abs())
    fitted = fitted_after(pp.FunctionTransformer(np.log1p), rows)
    model = xv.from_sklearn(fitted, rows)
    assert_agrees(model, rows, fitted.predict)
    assert_witnesses_flip(model, rows[:4], fitted.predict)


@long
def test_one_value_that_gives_0_is_a_missing_code():
    fitted = fitted_after(pp.StandardScaler())
    model = xv.from_sklearn(fitted, ROWS)
    mean = fitted[0].transformers_[-1][1].mean_[0]
    assert [float(code) for code in model.features[0].special] == [mean]
    narrow = ROWS.dropna()[:1].assign(pay=mean).astype({"pay": "float32"})
    assert "'pay' lies at an edge" in xv.explain(model, narrow)[0].error


@long
@pytest.mark.parametrize("name", ["adult", "german"])
def test_public_data(data, name):
    rows, labels = public(data, name)
    step = make_pipeline(SimpleImputer(strategy="median"), pp.StandardScaler())
    fitted = fitted_after(step, rows, 1 * (labels == labels[0]))
    model = xv.from_sklearn(fitted, rows)
    assert_agrees(model, rows, fitted.predict)
    assert_witnesses_flip(model, rows[:3], fitted.predict)
