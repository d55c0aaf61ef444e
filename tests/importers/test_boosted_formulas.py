"""Monotone functions in front of XGBoost, whose thresholds come back in the columns' own units."""

import numpy as np
import pandas as pd
import pytest
from acceptance import applicants, assert_accepted, classes, german
from sklearn import preprocessing as pp
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import FunctionTransformer as Function

import xlcverify as xv

xgboost = pytest.importorskip("xgboost")
pytestmark = pytest.mark.filterwarnings("ignore")

X, Y, GRADES = applicants()
X = X.assign(debt=X.debt.abs() + 0.01, cards=X.cards + 1)
NUMBERS = ["pay", "debt", "cards"]

STEPS = {
    "log": lambda: Function(np.log),
    "scaled root": lambda: chain(Function(np.sqrt), pp.StandardScaler()),
    "falling": lambda: Function(lambda X: 1 / (X + 1)),
    "square": lambda: Function(lambda X: np.c_[X, X**2]),
    "clip": lambda: Function(lambda X: X.clip(0.5, 8)),
    "yeo-johnson": pp.PowerTransformer,
    "box-cox": lambda: chain(SimpleImputer(), pp.PowerTransformer("box-cox")),
    "quantiles": lambda: pp.QuantileTransformer(n_quantiles=50),
    "normal quantiles": lambda: pp.QuantileTransformer(output_distribution="normal"),
    "bins of a log": lambda: chain(
        SimpleImputer(), Function(np.log), pp.KBinsDiscretizer(8, encode="ordinal")
    ),
}


def boosted(step, rows, labels, numbers=NUMBERS):
    texts = list(rows.select_dtypes(exclude="number"))
    steps = make_column_transformer(
        (step, numbers), (pp.OneHotEncoder(), texts), remainder="passthrough", sparse_threshold=0
    )
    trees = xgboost.XGBClassifier(n_estimators=8, max_depth=3)
    return chain(steps, trees).fit(rows, np.unique(labels, return_inverse=True)[1])


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("name", STEPS)
@pytest.mark.long
def test_thresholds_are_at_the_floats_where_the_pipeline_has_them(name, dtype):
    rows = X.astype(dict.fromkeys(NUMBERS, dtype))
    pipeline = boosted(STEPS[name](), rows, Y)
    model = xv.from_sklearn(pipeline, rows)
    edges = np.array(model.features[0].edges, dtype)
    assert len(edges) > 2
    assert rows.pay.min() <= edges.min() < edges.max() <= rows.pay.max()
    near = np.concatenate([edges, np.nextafter(edges, edges - 1), [edges.max() * 100]])
    tried = rows.dropna()[:100].assign(pay=np.resize(near, 100))
    assert classes(model, tried) == [str(label) for label in pipeline.predict(tried)]


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "labels"), [("log", Y), ("box-cox", Y), ("normal quantiles", GRADES)]
)
def test_explanations_hold_for_the_pipeline(tmp_path, name, labels):
    pipeline = boosted(STEPS[name](), X, labels)
    assert_accepted(xv.from_sklearn(pipeline, X), X, pipeline.predict, tmp_path, explained=20)


def test_changes_stay_where_the_function_has_values(tmp_path):
    rows = pd.DataFrame({"share": np.linspace(0.01, 0.99, 60)})
    pipeline = boosted(pp.PowerTransformer("box-cox"), rows, rows.share > 0.2, ["share"])
    model = xv.from_sklearn(pipeline, rows)
    assert_accepted(model, rows, pipeline.predict, tmp_path, explained=30)
    for result in xv.explain(model, rows[::10], kind="cxp"):
        assert float(result.witnesses[0].changes["share"]) > 0
    with pytest.raises(xv.InputError, match="-1 is below"):
        xv.explain(model, {"share": -1})


def test_a_function_that_turns_is_refused():
    pipeline = boosted(Function(lambda X: (X - 6) ** 2), X, Y)
    with pytest.raises(xv.InputError, match="column 'pay': it is not monotone near"):
        xv.from_sklearn(pipeline, X)


@pytest.mark.long
@pytest.mark.parametrize("name", ["log", "scaled root", "box-cox", "normal quantiles", "square"])
def test_on_german(data, tmp_path, name):
    rows, labels = german(data)
    pipeline = boosted(STEPS[name](), rows, labels, ["duration", "credit_amount", "age"])
    assert_accepted(xv.from_sklearn(pipeline, rows), rows, pipeline.predict, tmp_path)
