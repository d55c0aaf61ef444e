"""Functions of one column in scikit-learn pipelines: the model is the pipeline, within its stated rounding."""

import math
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import pytest
import skops.io
from acceptance import applicants, assert_accepted, classes, german
from scipy import special
from sklearn import preprocessing as pp
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline as chain
from sklearn.pipeline import make_union
from sklearn.preprocessing import FunctionTransformer as Function
from support import cli

import xlcverify as xv
from xlcverify.importers import fidelity
from xlcverify.importers.formulas.refusals import UntraceableError

pytestmark = pytest.mark.filterwarnings("ignore")

X, Y, GRADES = applicants()
X = X.assign(months=np.random.default_rng(1).choice([0, 6, 12, 12, 24, 36, 60], len(X)))
NUMBERS = X[["pay", "months"]]


def fitted(*steps, rows=NUMBERS, labels=Y):
    return chain(*steps, LogisticRegression(max_iter=300)).fit(rows.copy(), labels)


def rows_across(model, dtype="float64", count=150):
    """Random values within the bounds, with each piece's ends and the floats beside them."""
    draw, columns = np.random.default_rng(2), {}
    real = np.dtype(dtype).type
    for feature in model.features:
        ends = [e for p in feature.pieces for e in (p.interval.lower, p.interval.upper)]
        ends = np.array([float(end) for end in ends if end is not None] or [1], dtype)
        near = np.concatenate([ends, *(np.nextafter(ends, real(way)) for way in (-1e30, 1e30))])
        if feature.kind != "binned":
            near = near.clip(ends.min(), ends.max())
        values = [*draw.permutation(near)[: count - 50], *draw.uniform(ends.min(), ends.max(), 50)]
        columns[feature.name] = draw.permutation(np.resize(np.array(values, dtype), count))
    return pd.DataFrame(columns)


def assert_within_rounding(pipeline, model, rows):
    exact = [model.score.at([Fraction(x) for x in row]) for row in rows.to_numpy().tolist()]
    own = pipeline.decision_function(rows.copy()).tolist()
    worst = max(abs(score - Fraction(other)) for score, other in zip(exact, own, strict=True))
    assert worst <= model.rounding_error


def add_log_in_place(frame):
    frame["pay"] = np.log(frame["pay"])
    frame.loc[frame.months > 30, "months"] = 30
    return frame


def fill_an_array(table):
    table = np.asarray(table, dtype=float)
    result = np.zeros((len(table), 3))
    result[:, 0] = shifted_log(table[:, 0])
    result[:, 1:] = table
    large = result > 10
    result[large] = np.sqrt(result[large])
    return result


def shifted_log(values, shift=2):
    import numpy

    return numpy.log(numpy.array(values) + shift)


def build_a_frame(frame):
    if not isinstance(frame, pd.DataFrame):
        raise TypeError
    parts = pd.DataFrame({"root": frame.pay**0.5, "long": frame["months"].gt(12).astype(int)})
    return pd.concat([frame, parts, frame.pow(2).add_suffix("_2") / 100], axis=1)


FUNCTIONS = {
    "log1p": (np.log1p, "curved"),
    "log of one more": (lambda X: np.log(X + 1), "curved"),
    "other logs": (lambda X: np.hstack([np.log10(X + 0.1), np.log2(X + 3)]), "curved"),
    "roots": (lambda X: np.c_[np.sqrt(X), np.cbrt(X - 7)], "curved"),
    "square of a root": (lambda X: np.sqrt(X) ** 2, "curved"),
    "left alone by a clip": (lambda X: X.clip(2, 9) == X, "binned"),
    "beside its square": (lambda X: np.c_[X, X**2], "curved"),
    "saturating": (lambda X: np.tanh(X / 9) + special.expit(X - 5) + np.arcsinh(X - 3), "curved"),
    "quotient": (lambda X: X / (1 + X) + np.exp(-X / 7) + 2.0 ** (X / 50), "curved"),
    "signed log": (lambda X: np.sign(X - 6) * np.log1p(np.abs(X - 6)), "curved"),
    "log where it has one": (lambda X: np.where(X > 0, np.log(X), 0), "curved"),
    "log without infinity": (lambda X: np.log(X).replace(-np.inf, 0), "curved"),
    "jump after a log": (lambda X: np.where(np.log(X + 1) > 2, X**2 / 50, -X), "curved"),
    "assigned": (lambda df: df.assign(log=np.log(df.pay), z=lambda d: d.log**2), "curved"),
    "applied": (lambda df: df.apply(lambda c: c.map(lambda v: math.log(v + 1))), "curved"),
    "in place": (add_log_in_place, "curved"),
    "filled array": (fill_an_array, "curved"),
    "built frame": (build_a_frame, "curved"),
    "partial": (partial(shifted_log, shift=5), "curved"),
    "float32 inside": (lambda X: np.log1p(X.astype("float32")), "curved"),
    "clip": (lambda df: df.clip(upper=10), "piecewise"),
    "clip by column": (
        lambda df: df.clip(upper=pd.Series({"months": 30, "pay": 9.1}), axis=1),
        "piecewise",
    ),
    "hinges": (lambda X: np.c_[np.maximum(X - 4.1, 0), np.minimum(X / 3, 2.2)], "piecewise"),
    "leaky": (lambda X: np.maximum(X, 0.7 * X), "real"),
    "distance": (lambda X: abs(X - 7.3), "piecewise"),
    "interpolated": (lambda X: np.interp(X, [1, 5.5, 20], [0, 3, 1]), "piecewise"),
    "selected": (lambda X: np.select([X < 3, X * 0.1 < 0.7], [1, X], -2), "piecewise"),
    "units": (lambda X: X.astype(float) / 1000 - 3, "real"),
    "comparison": (lambda X: (X < 6.5).astype(float), "binned"),
    "sum of truths": (lambda X: ((X > 3) + (X * 0.1 > 0.7)) * 2, "binned"),
    "equal after rounding": (lambda X: (X * 0.1 + 5 == 5.6) | (X > 9), "binned"),
    "digitized": (lambda X: np.digitize(X, [3, 6, 12]), "binned"),
}


@pytest.mark.long
@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_as_people_write_them(name):
    function, kind = FUNCTIONS[name]
    pipeline, rows = fitted(Function(function)), NUMBERS.copy()
    model = xv.from_sklearn(pipeline, rows)
    assert rows.equals(NUMBERS)
    assert model.features[0].kind == kind
    assert model.rounding_error < (1e-3 if "float32" in name else 1e-9)
    assert_within_rounding(pipeline, model, rows_across(model))


def spline(**options):
    return pp.SplineTransformer(**{"n_knots": 4} | options)


def quantiles(output="uniform"):
    return pp.QuantileTransformer(n_quantiles=40, output_distribution=output)


STEPS = {
    "spline": spline,
    "spline, linear": lambda: spline(extrapolation="linear", include_bias=False),
    "spline, continued": lambda: spline(extrapolation="continue", degree=2, sparse_output=True),
    "spline, periodic": lambda: spline(extrapolation="periodic", knots=[[0, 0], [2, 5], [5, 9], [7, 12]], degree=2),
    "spline, error": lambda: spline(extrapolation="error", degree=1),
    "spline, repeated knots": lambda: spline(knots="quantile", n_knots=9),
    "spline of degree 0": lambda: spline(degree=0, extrapolation="continue"),
    "spline of a log": lambda: chain(Function(np.log1p), pp.StandardScaler(), spline()),
    "yeo-johnson": pp.PowerTransformer,
    "yeo-johnson of both signs": lambda: chain(pp.StandardScaler(), pp.PowerTransformer()),
    "box-cox": lambda: chain(Function(lambda X: X + 1), pp.PowerTransformer("box-cox")),
    "quantiles": quantiles,
    "normal quantiles": lambda: quantiles("normal"),
    "quantiles after a scaler": lambda: chain(pp.StandardScaler(), quantiles("normal")),
    "root after a scaler": lambda: chain(pp.MinMaxScaler(), Function(np.sqrt)),
    "clipped scaler after a log": lambda: chain(Function(np.log1p), pp.MinMaxScaler(clip=True)),
    "bins of a log": lambda: chain(Function(np.log1p), pp.KBinsDiscretizer(4, strategy="uniform")),
    "bins beside a log": lambda: make_union(pp.KBinsDiscretizer(3), Function(np.log1p), "passthrough"),
    "function of bins": lambda: chain(pp.KBinsDiscretizer(3, encode="ordinal"), Function(np.exp)),
    "made dense": lambda: chain(pp.KBinsDiscretizer(3), Function(lambda X: X.toarray())),
    "selected": lambda: chain(make_union(spline(), Function(np.sqrt)), SelectKBest(k=11)),
    "keywords": lambda: Function(np.clip, kw_args={"a_min": 2, "a_max": 11}),
    "array": lambda: Function(lambda X: np.c_[X[:, [0]] ** 2, X[:, 1]], validate=True),
    "polynomials": lambda: make_column_transformer(
        (chain(pp.StandardScaler(), pp.PolynomialFeatures(4)), ["pay"]),
        (pp.PolynomialFeatures(2, include_bias=False), ["months"]),
    ),
    "series": lambda: make_column_transformer(
        (Function(lambda s: np.log(s).to_frame()), "pay"),
        (chain(Function(lambda s: pd.cut(s, [-1, 6, 24, 99]).to_frame()), pp.OneHotEncoder()), "months"),
    ),
}  # fmt: skip


@pytest.mark.long
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("name", STEPS)
def test_fitted_steps_alone_and_chained(name, dtype):
    rows = NUMBERS.astype(dtype)
    pipeline = fitted(STEPS[name](), rows=rows)
    model = xv.from_sklearn(pipeline, rows)
    assert dtype == "float32" or model.rounding_error < 1e-6
    assert_within_rounding(pipeline, model, rows_across(model, dtype))


def whole_table(numbers, head=None):
    steps = make_column_transformer(
        (chain(SimpleImputer(add_indicator=True), pp.PowerTransformer()), ["debt"]),
        (numbers, ["pay", "months"]),
        (pp.OneHotEncoder(handle_unknown="ignore"), ["home"]),
        sparse_threshold=0,
    )
    return chain(steps, head or LogisticRegression(max_iter=300))


@pytest.mark.long
@pytest.mark.parametrize("labels", [Y, GRADES], ids=["two classes", "three classes"])
@pytest.mark.parametrize("name", ["spline", "normal quantiles", "polynomials"])
def test_explanations_hold_for_the_pipeline(tmp_path, name, labels):
    pipeline = whole_table(STEPS[name]()).fit(X, labels)
    assert_accepted(xv.from_sklearn(pipeline, X), X, pipeline.predict, tmp_path, explained=6)


@pytest.mark.long
@pytest.mark.parametrize(
    ("steps", "head", "labels"),
    [
        ("passthrough", GaussianNB(), Y),
        pytest.param(Function(np.log1p), GaussianNB(), GRADES, marks=pytest.mark.long),
        (quantiles("normal"), FixedThresholdClassifier(GaussianNB(), threshold=0.8), Y),
        (Function(np.log1p), BernoulliNB(binarize=1.5), Y),
    ],
)
def test_naive_bayes_behind_functions(tmp_path, steps, head, labels):
    pipeline = whole_table(steps, head).fit(X, labels)
    assert_accepted(xv.from_sklearn(pipeline, X), X, pipeline.predict, tmp_path, explained=6)


def test_codes_that_a_function_makes():
    steps = Function(lambda X: np.digitize(X, [5, 12]))
    pipeline = chain(steps, CategoricalNB()).fit(NUMBERS, Y)
    model = xv.from_sklearn(pipeline, NUMBERS)
    assert [feature.edges for feature in model.features] == [(5, 12), (5, 12)]


def test_a_jump_is_at_the_float_where_the_function_has_it():
    pipeline = fitted(Function(lambda X: np.log(X + 1) > 2))
    feature = xv.from_sklearn(pipeline, NUMBERS).features[0]
    edge = float(*feature.edges)
    near = np.array([math.nextafter(edge, 0), edge, math.nextafter(edge, 99)])
    assert [feature.bin_of(Fraction(x)) for x in near] == list(np.log(near + 1) > 2)


def test_missing_values_and_codes_keep_their_own_weights(tmp_path):
    rows = X[["debt", "months"]].assign(months=X.months.replace(36, -999))
    steps = make_column_transformer(
        (chain(Function(lambda X: np.log(X + 1)), SimpleImputer(add_indicator=True)), ["debt"]),
        (chain(SimpleImputer(missing_values=-999), Function(np.sqrt)), ["months"]),
    )
    rows["debt"] = rows.debt.clip(lower=-0.5)
    pipeline = fitted(steps, rows=rows)
    model = xv.from_sklearn(pipeline, rows)
    assert model.features[0].missing is not None
    assert (list(model.features[1].special), model.features[1].bounds.lower) == ([-999], 0)
    assert_accepted(model, rows, pipeline.predict, tmp_path, explained=6)


def test_a_function_of_a_whole_frame_with_text(tmp_path):
    def prepare(frame):
        return frame.assign(
            pay=np.log(frame.pay),
            debt=frame.debt.fillna(0).abs(),
            owns=frame.home.isin(["own", "castle"]),
            home=frame.home.str.upper(),
        )

    steps = make_column_transformer(
        (pp.OneHotEncoder(handle_unknown="ignore"), ["home"]), remainder="passthrough"
    )
    pipeline = fitted(Function(prepare), steps, rows=X)
    model = xv.from_sklearn(pipeline, X)
    home = model.features[3]
    assert (set(home.weights), home.other) == ({"own", "castle", "rent", "boat"}, None)
    assert_accepted(model, X, pipeline.predict, tmp_path, explained=6)


def one_row(pay, months=12):
    return pd.DataFrame({"pay": [pay], "months": [months]})


@pytest.mark.parametrize(
    "name", ["spline", "spline, linear", "spline of a log", "normal quantiles"]
)
def test_a_row_far_beyond_the_data_gets_the_pipelines_score(name):
    pipeline = fitted(STEPS[name]())
    model = xv.from_sklearn(pipeline, NUMBERS[:30])
    for pay in (0.01, 500):
        (result,) = xv.explain(model, one_row(pay), check=False)
        assert result.prediction == pipeline.predict(one_row(pay))[0]
        assert float(model.score.at([Fraction(pay), Fraction(12)])) == pytest.approx(
            pipeline.decision_function(one_row(pay))[0], abs=1e-9
        )


def test_a_row_past_a_kink_beyond_the_bounds_is_refused_until_the_bounds_reach_it():
    pipeline = fitted(Function(lambda X: np.sqrt(X.clip(upper=100))))
    model = xv.from_sklearn(pipeline, NUMBERS)
    assert xv.explain(model, {"pay": 99, "months": 6}).certified
    with pytest.raises(xv.InputError, match="101 is above"):
        xv.explain(model, {"pay": 101, "months": 6})
    wider = xv.from_sklearn(pipeline, NUMBERS, bounds={"pay": (0, 200)})
    assert wider.features[0].term(Fraction(10**6)) == wider.features[0].term(Fraction(100))
    assert_within_rounding(pipeline, wider, rows_across(wider))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda X: X - X.mean(), "reads other rows of its batch through mean"),
        (lambda X: X / np.max(X.values, axis=0), "reads other rows of its batch through max"),
        (lambda X: X.rank(), "through rank"),
        (lambda X: X.clip(upper=X.quantile(0.999), axis=1), "through quantile"),
        (lambda X: X.values - X.values[0], "reads other rows"),
        (lambda X: X.values[::-1], "reads other rows"),
        (lambda X: X / len(X), "reads other rows"),
        (lambda X: np.c_[np.where(X.pay > 5, X.months, X.pay)], "of 'pay' and 'months'"),
    ],
)
def test_a_function_of_the_batch_or_a_choice_between_columns_is_refused(function, message):
    with pytest.raises(xv.InputError, match=message) as caught:
        xv.from_sklearn(fitted(Function(function)), NUMBERS)
    assert not isinstance(caught.value, UntraceableError)


def swallows_errors(table):
    try:
        return table.map(lambda value: min(value, 5))
    except Exception:  # noqa: BLE001
        return table


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (np.sin, "column 'pay': it uses sin"),
        (lambda X: X // 5, "floor_divide"),
        (lambda X: X.round(1), "round"),
        (lambda X: X.astype(int), r"astype\(int64\)"),
        (swallows_errors, "its function swallows_errors branches on a value in Python"),
        (lambda X: 1 / (X - 7.123), "no finite value|fail on a number"),
        (lambda X: X * X - 14 * X + 49 > 1e-14, "rounding decides"),
    ],
)
def test_a_function_without_a_formula_is_refused(function, message):
    with pytest.raises(UntraceableError, match=message):
        xv.from_sklearn(fitted(Function(function), rows=X[["pay"]]), X[["pay"]])


GERMAN_STEPS = {
    "log": lambda: chain(Function(np.log1p), pp.StandardScaler()),
    "clip": lambda: chain(Function(lambda df: df.clip(upper=5000)), pp.StandardScaler()),
    "spline": pp.SplineTransformer,
    "yeo-johnson": pp.PowerTransformer,
    "box-cox": lambda: pp.PowerTransformer("box-cox"),
    "quantiles": pp.QuantileTransformer,
    "normal quantiles": lambda: pp.QuantileTransformer(output_distribution="normal"),
    "polynomial": lambda: chain(pp.StandardScaler(), pp.PolynomialFeatures(3)),
    "gaussian": pp.StandardScaler,
}


@pytest.mark.long
@pytest.mark.parametrize("name", GERMAN_STEPS)
def test_on_german(data, tmp_path, name):
    rows, labels = german(data)
    steps = make_column_transformer(
        *((GERMAN_STEPS[name](), [column]) for column in ("duration", "credit_amount", "age")),
        (pp.OneHotEncoder(handle_unknown="ignore"), list(rows.select_dtypes(exclude="number"))),
        remainder="passthrough",
        sparse_threshold=0,
    )
    head = GaussianNB() if name == "gaussian" else LogisticRegression(max_iter=1000)
    pipeline = chain(steps, head).fit(rows, labels)
    assert_accepted(xv.from_sklearn(pipeline, rows), rows, pipeline.predict, tmp_path)


def test_a_row_whose_integer_square_would_wrap_around_is_refused():
    rows = X[["months"]].astype("int16")
    model = xv.from_sklearn(fitted(Function(lambda X: X**2 / 100), rows=rows), rows)
    assert xv.explain(model, {"months": 181}).certified
    with pytest.raises(xv.InputError, match="182 is above 181"):
        xv.explain(model, {"months": 182})
    widened = fitted(Function(lambda X: X.astype(float) ** 2 / 100), rows=rows)
    assert xv.explain(xv.from_sklearn(widened, rows), {"months": 182}).certified


@pytest.mark.parametrize("name", ["spline of a log", "normal quantiles", "yeo-johnson"])
def test_the_check_of_a_long_column_covers_every_row(monkeypatch, name):
    rows = pd.DataFrame({"pay": np.random.default_rng(3).gamma(3, 2, 6000)})
    pipeline = fitted(STEPS[name](), rows=rows, labels=np.resize(Y, len(rows)))
    monkeypatch.setattr(fidelity, "_READER_CELLS", 10)
    xv.from_sklearn(pipeline, rows)
    own = pipeline[-1].decision_function

    def off_on_one_row(outputs):
        scores = own(outputs)
        scores[4321:4322] += 1e-6
        return scores

    monkeypatch.setattr(pipeline[-1], "decision_function", off_on_one_row)
    with pytest.raises(xv.InputError, match="failed its check on data row 4322"):
        xv.from_sklearn(pipeline, rows)


@pytest.mark.long
@pytest.mark.parametrize(
    ("step", "head"),
    [
        (Function(np.log1p), LogisticRegression()),
        (Function(np.clip, kw_args={"a_min": 2, "a_max": 11}), GaussianNB()),
        (make_union(spline(), quantiles("normal"), pp.PowerTransformer()), LogisticRegression()),
    ],
)
def test_the_command_imports_them_from_skops_files(tmp_path, monkeypatch, step, head):
    monkeypatch.chdir(tmp_path)
    pipeline = whole_table(step, head).fit(X, Y)
    skops.io.dump(pipeline, "e.skops")
    X.to_csv("d.csv", index=False)
    assert cli("import", "e.skops", "--data", "d.csv", "-o", "m.json").exit_code == 0
    assert classes(xv.load_model("m.json"), X) == list(pipeline.predict(X))


def test_bounds_at_which_a_log_has_no_value_are_refused_with_that_mend():
    with pytest.raises(xv.InputError, match=r"no finite value at -1, .* narrow the data and the"):
        xv.from_sklearn(fitted(Function(np.log1p)), NUMBERS, bounds={"pay": (-5, 50)})


def test_a_linear_spline_of_degree_one_needs_a_step_for_each_column():
    alone = fitted(spline(degree=1, extrapolation="linear"), rows=X[["pay"]])
    assert xv.from_sklearn(alone, X[["pay"]]).features[0].kind == "piecewise"
    with pytest.raises(xv.InputError, match="extrapolates its later columns from the wrong knots"):
        xv.from_sklearn(fitted(spline(degree=1, extrapolation="linear")), NUMBERS)


def test_a_function_that_chooses_its_columns_by_their_types():
    def log_the_numbers(frame):
        frame = frame.copy()
        for name in frame.select_dtypes("number"):
            frame[name] = np.log1p(frame[name])
        return frame

    rows = X[["pay", "home"]]
    steps = make_column_transformer((pp.OneHotEncoder(), ["home"]), remainder="passthrough")
    pipeline = fitted(Function(log_the_numbers), steps, rows=rows)
    model = xv.from_sklearn(pipeline, rows)
    assert [feature.kind for feature in model.features] == ["curved", "categorical"]
    assert classes(model, rows) == list(pipeline.predict(rows))
