"""Steps that nothing is known of: traced if they can be, and otherwise probed and tabled."""

import joblib
import numpy as np
import pandas as pd
import pytest
from acceptance import assert_accepted, classes
from feature_engine.creation import CyclicalFeatures, MathFeatures
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.utils import check_array
from support import cli

import xlcverify as xv
from xlcverify.support.errors import ImportNotice

DRAW = np.random.default_rng(1)
SIZE = 1500
ROWS = pd.DataFrame(
    {
        "hour": DRAW.integers(0, 24, SIZE),
        "pay": DRAW.gamma(3, 2, SIZE).round(2) + 1,
        "job": DRAW.choice(["clerk", "chef", "farmer"], SIZE),
    }
)
ROWS.loc[700, "job"], ROWS.loc[900, "hour"], ROWS.loc[1100, "pay"] = "judge", 40, 90.0
LEAD = np.sin(ROWS.hour / 4) + np.log(ROWS.pay) + (ROWS.job == "chef") + DRAW.normal(size=SIZE) / 2
LABELS = np.where(LEAD > 2.2, "good", "bad")


class Own(TransformerMixin, BaseEstimator):
    """Applies a function to a copy of the frame. Its cells go through Python, so no tracer can follow."""

    def __init__(self, change):
        self.change = change

    def fit(self, X, y=None):
        self.fitted_ = True
        return self

    def transform(self, X):
        frame = pd.DataFrame({name: [getattr(v, "real", v) for v in X[name]] for name in X})
        return frame.assign(**self.change(frame))


class Capper(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.cap_ = X["pay"].quantile(0.9)
        return self

    def transform(self, X):
        X = X.copy()
        X["pay"] = np.log(X["pay"].clip(upper=self.cap_))
        return X


def fitted(*steps):
    rest = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["job"]), remainder=StandardScaler()
    )
    return make_pipeline(*steps, rest, LogisticRegression()).fit(ROWS, LABELS)


def by_hand(frame):
    return {"hour": [(hour - 6) % 24 // 3 for hour in frame.hour], "job": frame.job.str[:2]}


@pytest.mark.filterwarnings("error")
def test_a_class_of_ones_own_is_traced(tmp_path):
    pipeline = fitted(Capper())
    model = xv.from_sklearn(pipeline, ROWS)
    assert [feature.kind for feature in model.features] == ["real", "curved", "categorical"]
    assert_accepted(model, ROWS, pipeline.predict, tmp_path / "bundle", 8)


def test_one_that_cannot_be_is_probed_and_says_so(tmp_path):
    pipeline = fitted(Own(by_hand))
    with pytest.warns(ImportNotice, match="tested on probes, and not proved"):
        model = xv.from_sklearn(pipeline, ROWS)
    assert [feature.kind for feature in model.features] == ["piecewise", "real", "categorical"]
    assert_accepted(model, ROWS, pipeline.predict, tmp_path / "bundle", 8)
    for cells, message in (
        ({"hour": 41}, "41 is above 40"),
        ({"hour": 2.5}, "not a whole number"),
        ({"pay": 91}, "91 is above 90"),
        ({"job": "Chef"}, "may score that spelling differently"),
        ({"job": "cheesemaker"}, "unknown category"),
    ):
        with pytest.raises(xv.InputError, match=message):
            xv.explain(model, ROWS.iloc[0].to_dict() | cells)


@pytest.mark.filterwarnings("ignore::xlcverify.support.errors.ImportNotice")
@pytest.mark.parametrize(
    "step",
    [
        FunctionTransformer(lambda X: X.assign(hour=np.sin(X.hour * np.pi / 12))),
        FunctionTransformer(lambda X: X.assign(hour=X.hour.map(lambda h: 1 if h > 6 else 0))),
        CyclicalFeatures(["hour"]),
    ],
)
def test_a_whole_number_column_without_a_formula_is_tabled(step, tmp_path):
    pipeline = fitted(step)
    model = xv.from_sklearn(pipeline, ROWS, bounds={"hour": (0, 50)})
    assert_accepted(model, ROWS, pipeline.predict, tmp_path / "bundle", 8)
    every = ROWS[:51].assign(hour=range(51))
    assert classes(model, every) == list(pipeline.predict(every))


@pytest.mark.filterwarnings("ignore::xlcverify.support.errors.ImportNotice")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: {"pay": f.pay - f.pay.mean()}, "other rows of its batch"),
        (lambda f: {"pay": f.pay.clip(upper=f.pay.quantile(0.9995))}, "other rows of its batch"),
        (lambda f: {"pay": f.pay.mask(f.job == "judge", f.pay.mean())}, "other rows of its batch"),
        (lambda f: {"hour": f.hour.mask(f.hour == 40, f.hour.min())}, "other rows of its batch"),
        (
            lambda f: {"hour": f.hour + np.random.default_rng().integers(2)},
            "other rows of its batch",
        ),
        (lambda f: {"pay": f.pay.mask(f.job == "judge", 1)}, "both 'pay' and 'job'"),
        (lambda f: {"hour": f.hour.mask(f.pay > 80, 0)}, "both 'hour' and 'pay'"),
        # No row of the data has both of these.
        (
            lambda f: {"hour": f.hour.mask((f.job == "judge") & (f.hour == 40), 0)},
            "both 'hour' and 'job'",
        ),
        # The data has only two places.
        (lambda f: {"pay": f.pay.round(3)}, "'pay' is not all whole numbers"),
    ],
)
def test_what_is_no_function_of_one_row_and_one_column_is_refused(change, message):
    with pytest.raises(xv.InputError, match=message):
        xv.from_sklearn(fitted(Own(change)), ROWS)


def test_an_untraced_function_of_two_columns_names_them():
    with pytest.raises(xv.InputError, match="'hour' and 'pay'"):
        xv.from_sklearn(fitted(MathFeatures(["hour", "pay"], "median")), ROWS)


def test_a_step_inside_a_column_transformer_from_the_command_line(tmp_path):
    inner = make_pipeline(Own(by_hand), OneHotEncoder())
    steps = make_column_transformer((inner, ["hour", "job"]), remainder="passthrough")
    check_command(make_pipeline(steps, LogisticRegression()).fit(ROWS, LABELS), tmp_path)


def test_a_first_step_that_names_no_columns_from_the_command_line(tmp_path):
    check_command(fitted(Own(by_hand)), tmp_path)


def check_command(pipeline, folder):
    joblib.dump(pipeline, folder / "model.joblib")
    ROWS.assign(label=LABELS).to_csv(folder / "rows.csv", index=False)
    options = "--data", folder / "rows.csv", "--target", "label", "-o", folder / "model.json"
    result = cli("import", folder / "model.joblib", "--allow-pickle", *options)
    assert result.exit_code == 0, result.output
    assert result.output.count("not proved") == 1
    assert classes(xv.load_model(folder / "model.json"), ROWS) == list(pipeline.predict(ROWS))


quietly = pytest.mark.filterwarnings("ignore::xlcverify.support.errors.ImportNotice")
NUMBERS = ROWS[["hour", "pay"]]


def of_numbers(*steps, rows=NUMBERS, labels=LABELS):
    return make_pipeline(*steps, LogisticRegression(max_iter=1000)).fit(rows, labels)


@pytest.mark.long
@quietly
def test_a_number_that_only_the_bounds_take_in_is_tried():
    pipeline = fitted(Own(lambda f: {"hour": f.hour.mask(f.hour == 99, 3)}))
    model = xv.from_sklearn(pipeline, ROWS, bounds={"hour": (0, 120)})
    rows = ROWS[:60].assign(hour=99)
    assert classes(model, rows) == list(pipeline.predict(rows))


@pytest.mark.long
@quietly
def test_a_flag_that_is_never_raised_in_the_data_is_found():
    pipeline = fitted(Own(lambda f: {"odd": (f.hour == 13) * 1}))
    model = xv.from_sklearn(pipeline, ROWS[ROWS.hour != 13][["hour", "pay", "job"]])
    assert model.features[0].kind == "piecewise"
    assert classes(model, ROWS) == list(pipeline.predict(ROWS))


@quietly
@pytest.mark.parametrize(("own", "other"), [("int64", "float64"), ("float64", "int64")])
@pytest.mark.parametrize("unknown", ["ignore", "error"])
def test_numbers_that_become_text_keep_their_type(own, other, unknown, tmp_path):
    as_text = make_pipeline(
        FunctionTransformer(lambda X: X.astype(str)), OneHotEncoder(handle_unknown=unknown)
    )
    rows = NUMBERS.astype({"hour": own})
    pipeline = of_numbers(
        make_column_transformer((as_text, ["hour"]), remainder="passthrough"), rows=rows
    )
    xv.save_model(xv.from_sklearn(pipeline, rows), tmp_path / "model.json")
    model = xv.load_model(tmp_path / "model.json")
    assert classes(model, rows[:200]) == list(pipeline.predict(rows[:200]))
    rows[:3].astype({"hour": other}).to_parquet(tmp_path / "rows.parquet")
    for table in (rows[:3].astype({"hour": other}), tmp_path / "rows.parquet"):
        assert all(f"as {other}" in result.error for result in xv.explain(model, table))


def test_integers_are_refused_where_a_function_of_them_differs():
    rows = NUMBERS.assign(hour=NUMBERS.hour * 400.0 + 1)
    square = xv.from_sklearn(
        of_numbers(FunctionTransformer(lambda X: X**2), StandardScaler(), rows=rows), rows
    )
    inverse = xv.from_sklearn(of_numbers(FunctionTransformer(np.reciprocal), rows=rows), rows)

    def verdict(model, hour, kind):
        return xv.explain(model, rows[:1].assign(hour=hour).astype({"hour": kind}))[0].verdict

    assert verdict(square, 9000, "int32") == verdict(square, 50_000, "int64") == "certified"
    assert verdict(square, 50_000, "int32") == verdict(square, 9000, "int16") == "error"
    assert verdict(inverse, 9000, "int64") == "error"


class Idiom(TransformerMixin, BaseEstimator):
    def __init__(self, name):
        self.name = name

    def fit(self, X, y=None):
        self.scaler_, self.columns_ = StandardScaler().fit(X), pd.get_dummies(X).columns
        return self

    def checked(self, X):
        return np.log1p(check_array(X))

    def scaled(self, X):
        return self.scaler_.transform(X)

    def searched(self, X):
        return np.searchsorted([3.3, 8, 20], X)

    def dummies(self, X):
        return pd.get_dummies(X).reindex(columns=self.columns_, fill_value=0)

    def transform(self, X):
        return getattr(self, self.name)(X)


@quietly
@pytest.mark.parametrize("name", ["checked", "scaled", "searched", "dummies"])
def test_everyday_idioms_on_a_column_with_fractions(name, tmp_path):
    pipeline = of_numbers(Idiom(name))
    model = xv.from_sklearn(pipeline, NUMBERS)
    assert_accepted(model, NUMBERS, pipeline.predict, tmp_path / "bundle", 5)


def test_bounds_within_which_an_integer_square_wraps_around_are_refused():
    rows = NUMBERS.astype({"hour": "int32"})
    pipeline = of_numbers(FunctionTransformer(lambda X: X**2), StandardScaler(), rows=rows)
    with pytest.raises(xv.InputError, match=r"when it is int32|is above 46340"):
        xv.from_sklearn(pipeline, rows, bounds={"hour": (0, 100_000)})
