"""Ratios, products and interactions inside a model become joint terms."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from acceptance import assert_accepted, classes, german
from feature_engine.creation import MathFeatures, RelativeFeatures
from sklearn import preprocessing as pp
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer as Function
from xgboost import XGBClassifier

import xlcverify as xv
from xlcverify.importers import fidelity
from xlcverify.importers.joints import terms as joint_terms
from xlcverify.model.blocks.wording import formula_text

DRAW = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "debt": DRAW.gamma(2, 3, 240).round(1),
        "pay": DRAW.uniform(1, 9, 240).round(1),
        "cards": DRAW.integers(0, 5, 240),
        "age": np.where(DRAW.random(240) < 0.1, np.nan, DRAW.integers(20, 70, 240)),
        "home": DRAW.choice(["own", "rent", "boat"], 240),
        "job": DRAW.choice(["yes", "no"], 240),
    }
)
RISK = np.log1p(ROWS.debt / ROWS.pay) * 3 - (ROWS.home == "own") + DRAW.normal(size=240) / 2
Y = np.where(RISK.median() < RISK, "bad", "good")
GRADES = np.array(["low", "mid", "top"])[np.digitize(RISK, RISK.quantile([0.33, 0.66]))]
TWO, THREE = ["debt", "pay"], ["debt", "pay", "cards"]


def fitted(*steps, columns=TWO, head=None, y=Y, rows=ROWS):
    head = head or LogisticRegression(max_iter=2000)
    return make_pipeline(*steps, head).fit(rows[columns], y)


def ratio(frame):
    return (frame.debt / frame.pay).to_frame("burden")


def first_over_second(array):
    return array[:, :1] / array[:, 1:2]


def formulas(model):
    return [formula_text(joint.formula) for joint in model.scores[0].joints]


def encoded(*numbers, **options):
    return make_column_transformer(
        (pp.StandardScaler(), list(numbers)), (pp.OneHotEncoder(**options), ["home", "job"])
    )


class Burden(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.cap_ = float((X.debt / X.pay).quantile(0.9))
        return self

    def transform(self, X):
        return X.assign(burden=(X.debt / X.pay).clip(upper=self.cap_))


def bins(**options):
    return pp.KBinsDiscretizer(4, quantile_method="averaged_inverted_cdf", **options)


PIPELINES = {
    "ratio": (lambda: [Function(ratio)], TWO),
    "log": (
        lambda: [
            Function(lambda f: f.assign(z=np.log1p(f.debt / (f.cards + 1)))),
            pp.StandardScaler(),
        ],
        THREE,
    ),
    "class": (lambda: [Burden(), pp.MinMaxScaler(clip=True)], TWO),
    "imputed before": (lambda: [SimpleImputer(), Function(first_over_second)], ["debt", "age"]),
    "imputed after": (
        lambda: [Function(lambda f: f.assign(z=f.debt / f.age)), SimpleImputer(add_indicator=True)],
        ["debt", "age"],
    ),
    "bins": (lambda: [Function(lambda f: f.assign(z=f.debt / f.pay)), bins()], TWO),
    "scaled bins": (lambda: [Function(ratio), pp.StandardScaler(), bins(encode="ordinal")], TWO),
    "comparison": (lambda: [Function(lambda f: np.c_[f.debt > f.pay, f.debt / f.pay >= 2])], TWO),
    "two tests": (
        lambda: [Function(lambda f: ((ratio(f) > 0.5) & (ratio(f).clip(0.1) < 2)).astype(int))],
        TWO,
    ),
    "guarded": (
        lambda: [Function(lambda f: ratio(f).replace([np.inf, -np.inf], np.nan).fillna(0))],
        TWO,
    ),
    "text": (
        lambda: [Function(lambda f: np.c_[f.debt, f.pay * (f.home == "own")])],
        ["debt", "pay", "home"],
    ),
    "polynomial": (lambda: [pp.StandardScaler(), pp.PolynomialFeatures(2)], TWO),
    "interactions": (
        lambda: [
            encoded("debt", handle_unknown="ignore"),
            pp.PolynomialFeatures(interaction_only=True),
        ],
        ["debt", "home", "job"],
    ),
    "gaps and products": (
        lambda: [
            SimpleImputer(add_indicator=True),
            pp.StandardScaler(),
            pp.PolynomialFeatures(interaction_only=True),
        ],
        ["debt", "age"],
    ),
    "relative": (lambda: [RelativeFeatures(["debt"], ["pay"], ["div", "sub"])], TWO),
    "math": (lambda: [MathFeatures(TWO, ["prod", "sum", "max"]), pp.StandardScaler()], TWO),
}
FORMULAS = [
    "debt * pay",
    "debt + debt:pay",
    "debt + C(home):C(job)",
    "C(home):debt",
    "I(debt / pay) + C(cards, Sum):pay",
    "I(debt > pay) + np.log(pay):debt + I(home == 'own'):center(pay)",
]


def long_but(cases, *quick):
    return [pytest.param(case, marks=() if case in quick else pytest.mark.long) for case in cases]


def imported(name, **options):
    steps, columns = PIPELINES[name]
    pipeline = fitted(*steps(), columns=columns, **options)
    return xv.from_sklearn(pipeline, ROWS[columns]), pipeline, ROWS[columns]


def logit(formula, rows):
    fit = smf.logit(f"bad ~ {formula}", rows).fit(disp=0)
    return xv.from_statsmodels(fit), lambda table: (fit.predict(table) > 0.5).astype(int)


@pytest.mark.parametrize("name", long_but(PIPELINES, "log", "imputed after", "bins", "text"))
def test_a_pipeline_with_joint_terms(name, tmp_path):
    model, pipeline, rows = imported(name)
    assert model.has_blocks
    assert_accepted(model, rows, pipeline.predict, tmp_path, explained=3)


@pytest.mark.parametrize("formula", long_but(FORMULAS, "debt + C(home):C(job)", "C(home):debt"))
def test_a_formula_with_interactions(formula, tmp_path):
    model, predict = logit(formula, ROWS.assign(bad=(Y == "bad").astype(int)))
    assert model.has_blocks
    assert_accepted(model, ROWS[list(model.feature_names)], predict, tmp_path, explained=3)


@pytest.mark.parametrize("name", long_but(["ratio", "bins", "interactions"], "ratio"))
def test_three_classes(name, tmp_path):
    model, pipeline, rows = imported(name, y=GRADES)
    assert_accepted(model, rows, pipeline.predict, tmp_path, explained=2)


def test_gaussian_likelihoods_of_a_ratio():
    model, pipeline, rows = imported("ratio", head=GaussianNB())
    assert classes(model, rows[:40]) == list(pipeline.predict(rows[:40]))


@pytest.mark.parametrize(
    "function",
    [
        lambda f: (f.debt - f.pay).to_frame(),
        lambda f: f.assign(z=(np.log(f.pay) - 2 * f.debt + 3) / 7),
        lambda f: f.sum(axis=1).to_frame(),
        lambda f: f.to_numpy() @ np.array([[0.3, 1], [-2, 5]]),
        lambda f: ((f.debt > 5).astype(int) + (f.pay < 3)).to_frame(),
    ],
)
def test_a_sum_of_columns_stays_an_ordinary_model(function, tmp_path):
    pipeline = fitted(Function(function), pp.StandardScaler())
    model = xv.from_sklearn(pipeline, ROWS[TWO])
    assert not model.has_blocks
    assert_accepted(model, ROWS[TWO], pipeline.predict, tmp_path, explained=3)


@pytest.mark.parametrize("name", ["mean", "max", "min"])
def test_a_reduction_that_skips_gaps_is_refused_with_that_reason(name):
    columns = ["debt", "age"]
    step = Function(lambda frame: getattr(frame, name)(axis=1).to_frame())
    for later in ([], [SimpleImputer()]):
        with pytest.raises(xv.InputError, match="'age' has gaps, and pandas leaves those out"):
            xv.from_sklearn(fitted(step, *later, columns=columns), ROWS[columns])
    for earlier in (
        SimpleImputer().set_output(transform="pandas"),
        Function(lambda f: f.fillna(30)),
    ):
        pipeline = fitted(earlier, step, columns=columns)
        model = xv.from_sklearn(pipeline, ROWS[columns])
        assert classes(model, ROWS[columns][:20]) == list(pipeline.predict(ROWS[columns][:20]))


def test_each_column_keeps_its_own_term():
    model, _, rows = imported("ratio")
    assert formulas(model) == ["debt / pay"]
    assert [(f.kind, f.weight, f.upper) for f in model.features] == [
        ("real", 0, Fraction(rows[name].max())) for name in TWO
    ]
    model, _, _ = imported("bins")
    assert [feature.kind for feature in model.features] == ["piecewise"] * 2
    assert formulas(model) == ["debt / pay"]


def test_an_edge_is_at_the_very_float():
    pipeline = fitted(Function(ratio), pp.Binarizer(threshold=1.1))
    (joint,) = xv.from_sklearn(pipeline, ROWS[TWO]).scores[0].joints
    assert joint.edges == (math.nextafter(1.1, 2),)
    model, pipeline, _ = imported("bins")
    assert model.scores[0].joints[0].edges == tuple(pipeline[1].bin_edges_[2][1:-1])


def test_the_check_finds_an_edge_that_is_one_float_off(monkeypatch):
    changes = joint_terms._changes
    moved = lambda broken: [math.nextafter(edge, 9) for edge in changes(broken)]  # noqa: E731
    monkeypatch.setattr(joint_terms, "_changes", moved)
    with pytest.raises(fidelity.DisagreementError, match="probe"):
        xv.from_sklearn(fitted(Function(ratio), pp.Binarizer(threshold=1.2345)), ROWS[TWO])


def test_the_check_finds_a_term_that_differs_only_in_a_corner():
    def sly(frame):
        product = frame.debt * frame.pay
        if type(frame).__name__ == "DataFrame":
            product[(frame.debt == ROWS.debt.max()) & (frame.pay == ROWS.pay.max())] = 0
        return product.to_frame()

    with pytest.raises(fidelity.DisagreementError, match="probe"):
        xv.from_sklearn(fitted(Function(sly)), ROWS[TWO])


@pytest.mark.parametrize("width", ["float64", "float32"])
@pytest.mark.parametrize("name", ["log", "polynomial"])
def test_the_rounding_error_holds_as_far_as_the_limits(name, width):
    steps, columns = PIPELINES[name]
    rows = ROWS[columns].astype(width)
    pipeline = fitted(*steps(), columns=columns, rows=rows)
    model, draw = xv.from_sklearn(pipeline, rows), np.random.default_rng(1)
    points = rows.sample(60, random_state=0).reset_index(drop=True)
    for name, limits in model.reading.limits.items():
        if not model.has_curves:
            points[name] = draw.uniform(*map(float, limits), 60).astype(width)
    for point, theirs in zip(points.to_numpy(), pipeline.decision_function(points), strict=True):
        ours = model.scores[0].at([Fraction(float(x)) for x in point])
        assert abs(ours - Fraction(float(theirs))) <= model.rounding_error
    assert model.rounding_error < (1e-10 if width == "float64" else 0.05)


def test_bounds_apply_and_a_row_cannot_take_a_divisor_to_0():
    pipeline = fitted(Function(ratio))
    model = xv.from_sklearn(pipeline, ROWS[TWO], bounds={"pay": (0.01, 500)})
    assert (model.features[1].lower, model.features[1].upper) == (Fraction(0.01), 500)
    assert xv.explain(model, {"debt": 50, "pay": 0.005}, check=False).warnings
    with pytest.raises(xv.InputError, match="-1 is below"):
        xv.explain(model, {"debt": 5, "pay": -1}, check=False)
    with pytest.raises(xv.InputError, match="divides by pay, which goes from 0 to 9"):
        xv.from_sklearn(pipeline, ROWS[TWO], bounds={"pay": (0, 9)})


def test_an_unseen_category_that_differs_from_a_missing_one_is_left_out():
    categories = make_pipeline(
        SimpleImputer(strategy="most_frequent"), pp.OneHotEncoder(handle_unknown="ignore")
    )
    steps = make_column_transformer((categories, ["home"]), remainder="passthrough")
    columns = ["home", "debt"]
    pipeline = fitted(steps, pp.PolynomialFeatures(interaction_only=True), columns=columns)
    model = xv.from_sklearn(pipeline, ROWS[columns])
    assert model.features[0].other is None
    rows = ROWS[columns][:30].assign(home=pd.Series([np.nan] * 30, dtype=object))
    assert classes(model, rows) == list(pipeline.predict(rows))


def test_integers_that_may_wrap_around():
    whole = (ROWS[TWO] * 20).astype(int)
    pipeline = fitted(Function(lambda f: (f.debt * f.pay).to_frame() / 1000), rows=whole)
    model = xv.from_sklearn(pipeline, whole)
    assert classes(model, whole[:5].astype("int32")) == list(pipeline.predict(whole[:5]))
    assert model.reading.types["debt"]["int16"] is None
    with pytest.raises(xv.InputError, match="int16"):
        xv.from_sklearn(pipeline, whole.astype("int16"))


def by_hand(frame):
    return np.array([[float(debt) / float(pay)] for debt, pay in np.asarray(frame)])


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (
            [pp.StandardScaler(), Function(first_over_second)],
            "divides by .* and so by 0; keep it away",
        ),
        (
            [Function(lambda f: np.log(f.debt - f.pay).fillna(0).clip(-9).to_frame())],
            "log of debt - pay",
        ),
        ([Function(lambda f: np.c_[np.where(f.pay > 3, f.debt, 0)])], "branches on pay"),
        ([Function(lambda f: np.log1p(ratio(f))), bins()], "jump after a log.*before the log"),
        ([Function(lambda f: np.sin(ratio(f)))], "it uses sin"),
        ([Function(ratio), pp.SplineTransformer()], "a spline"),
        ([bins(), pp.PolynomialFeatures()], "the bins of"),
        ([SimpleImputer(missing_values=3.0), pp.PolynomialFeatures()], "3.0 in .* as a code"),
        ([Function(by_hand)], "changes with both 'debt' and 'pay'"),
        (
            [Function(ratio), Function(lambda f: np.array(list(map(float, f.burden)))[:, None])],
            "cannot be probed",
        ),
        (
            [make_union(Function(ratio), Function()), XGBClassifier(n_estimators=2)],
            "the trees get it",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_what_no_joint_term_can_hold_is_refused(steps, message):
    head = steps.pop() if isinstance(steps[-1], XGBClassifier) else None
    pipeline = fitted(*steps, head=head, y=Y == "bad")
    with pytest.raises(xv.InputError, match=message):
        xv.from_sklearn(pipeline, ROWS[TWO])


def test_a_block_over_the_limit_is_refused():
    wide = pd.DataFrame(np.random.default_rng(0).random((240, 13))).add_prefix("x")
    pipeline = make_pipeline(pp.PolynomialFeatures(interaction_only=True), LogisticRegression())
    with pytest.raises(xv.InputError, match=r"limit of 12 features.*multiply fewer columns"):
        xv.from_sklearn(pipeline.fit(wide, Y), wide)


def burdens(frame):
    return pd.DataFrame(
        {
            "monthly": frame.credit_amount / frame.duration,
            "load": np.log1p(frame.credit_amount / (frame.age + 1)).clip(upper=6),
        }
    )


LOAN = ["credit_amount", "duration", "age"]
ON_GERMAN = {
    "ratios": lambda: (make_pipeline(Function(burdens), pp.StandardScaler()), LOAN),
    "bins": lambda: (make_pipeline(SimpleImputer(), Function(first_over_second), bins()), LOAN[:2]),
    "polynomial": lambda: (make_pipeline(pp.StandardScaler(), pp.PolynomialFeatures(2)), LOAN),
    "categories": lambda: (
        make_pipeline(pp.OneHotEncoder(), pp.PolynomialFeatures(interaction_only=True)),
        ["housing", "checking_status"],
    ),
}


@pytest.mark.long
@pytest.mark.parametrize("name", ON_GERMAN)
def test_pipelines_on_german(name, data, tmp_path):
    rows, labels = german(data)
    numbers = list(rows.select_dtypes("number"))
    steps = make_column_transformer(
        ON_GERMAN[name](),
        (pp.StandardScaler(), numbers),
        (pp.OneHotEncoder(), rows.columns.drop(numbers)),
    )
    pipeline = make_pipeline(steps, LogisticRegression(max_iter=2000)).fit(rows, labels)
    model = xv.from_sklearn(pipeline, rows)
    assert_accepted(model, rows, pipeline.predict, tmp_path, explained=3)


@pytest.mark.long
def test_a_formula_on_german(data, tmp_path):
    rows, labels = german(data)
    formula = (
        "age * duration + C(housing):C(own_telephone) + C(checking_status):installment_commitment"
        " + I(credit_amount / duration) + savings_status"
    )
    model, predict = logit(formula, rows.assign(bad=(labels == "bad").astype(int)))
    assert_accepted(model, rows[list(model.feature_names)], predict, tmp_path, explained=8)
