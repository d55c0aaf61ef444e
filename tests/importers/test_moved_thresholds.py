"""Calibration, one class against the rest, and links: each leaves the score additive."""

import numpy as np
import pandas as pd
import pytest
import skops.io
import statsmodels.api as sm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from support import cli
from xgboost import XGBClassifier

import xlcverify as xv

pytestmark = pytest.mark.filterwarnings("ignore")

DRAW = np.random.default_rng(0)
X = pd.DataFrame({"age": DRAW.uniform(1, 9, 200), "pay": DRAW.gamma(4, 1, 200)})
LEAD = X.age / 2 - X.pay + DRAW.logistic(size=200)
Y = (LEAD > -1).astype(int)


def calibrated(base, method="sigmoid"):
    return CalibratedClassifierCV(base, method=method, ensemble=False, cv=3)


def scaled(head):
    return make_pipeline(StandardScaler(), head)


def classes(model, rows):
    return [result.prediction for result in xv.explain(model, rows, check=False)]


def astride_the_boundary(decide):
    """Two rows a billionth apart that the estimator decides differently."""
    decisions = np.asarray(decide(X))
    low, high = (X[decisions == label].iloc[[0]].reset_index(drop=True) for label in (0, 1))
    for _ in range(33):
        middle = (low + high) / 2
        low, high = (low, middle) if np.asarray(decide(middle))[0] else (middle, high)
    return pd.concat([low, high], ignore_index=True)


def assert_same_decisions(model, decide):
    for rows in (X, astride_the_boundary(decide)):
        assert classes(model, rows) == [str(int(label)) for label in decide(rows)]


BINARY = {
    "sigmoid": lambda: calibrated(scaled(LinearSVC())),
    "isotonic": lambda: calibrated(scaled(LinearSVC()), "isotonic"),
    "isotonic of probabilities": lambda: calibrated(MultinomialNB(), "isotonic"),
    "after steps": lambda: scaled(calibrated(LogisticRegression())),
    "of probabilities": lambda: calibrated(MultinomialNB()),
    "frozen": lambda: CalibratedClassifierCV(FrozenEstimator(LinearSVC().fit(X[:80], Y[:80]))),
    "with a threshold": lambda: FixedThresholdClassifier(calibrated(LinearSVC()), threshold=0.7),
    "with one for the first class": lambda: FixedThresholdClassifier(
        calibrated(LinearSVC()), threshold=0.7, pos_label=0
    ),
    "around a threshold": lambda: calibrated(FixedThresholdClassifier(LinearSVC(), threshold=2)),
    "trees": lambda: calibrated(XGBClassifier(n_estimators=5, max_depth=2, n_jobs=1)),
    "one against the rest": lambda: OneVsRestClassifier(SVC(kernel="linear")),
}


@pytest.mark.parametrize("name", BINARY)
def test_the_boundary_is_the_estimators_own(name):
    fitted = BINARY[name]().fit(X, Y)
    assert_same_decisions(xv.from_sklearn(fitted, X), fitted.predict)
    if hasattr(fitted, "predict_proba"):
        model = xv.from_sklearn(fitted, X, threshold=0.3)
        assert_same_decisions(model, lambda rows: fitted.predict_proba(rows)[:, 1] >= 0.3)


@pytest.mark.parametrize("link", ["Probit", "CLogLog", "LogLog", "Cauchy", "the Probit model"])
@pytest.mark.parametrize("threshold", [None, 0.3])
def test_links(link, threshold):
    table = sm.add_constant(X)
    if link == "the Probit model":
        results = sm.Probit(Y, table).fit(disp=0)
    else:
        results = sm.GLM(Y, table, sm.families.Binomial(getattr(sm.families.links, link)())).fit()
    model = xv.from_statsmodels(results, threshold=threshold)
    assert_same_decisions(
        model,
        lambda rows: results.predict(rows.assign(const=1)[table.columns]) > (threshold or 0.5),
    )


def test_several_classes_each_against_the_rest():
    labels = np.array(["low", "mid", "top"])[np.digitize(LEAD, [-3, 0])]
    fitted = scaled(OneVsRestClassifier(SVC(kernel="linear"))).fit(X, labels)
    results = xv.certify(xv.from_sklearn(fitted, X), X[:40])
    assert results.certified
    assert [result.prediction for result in results] == fitted.predict(X[:40]).tolist()


def test_the_first_class_wins_a_tie_between_one_and_the_rest():
    rows, origin = np.array([[-1.0], [1.0]]), np.zeros((1, 1))
    fitted = OneVsRestClassifier(SVC(kernel="linear")).fit(rows, [0, 1])
    assert fitted.decision_function(origin) == 0
    assert (
        classes(xv.from_sklearn(fitted, rows), origin) == [str(fitted.predict(origin)[0])] == ["0"]
    )


@pytest.mark.parametrize(
    ("estimator", "labels", "message"),
    [
        (CalibratedClassifierCV(LinearSVC(), cv=3), Y, "probabilities of 3 models.*ensemble=False"),
        (calibrated(LinearSVC()), np.digitize(LEAD, [-3, 0]), "each of several classes"),
        (CalibratedClassifierCV(FrozenEstimator(LinearSVC().fit(X, 1 - Y))), Y, "reverses"),
        (calibrated(LinearSVC(), "temperature"), Y, "'temperature' is not supported"),
        (OneVsRestClassifier(BernoulliNB()), Y, "BernoulliNB for each class"),
        (OneVsRestClassifier(LinearSVC()), np.column_stack([Y, X.age > 4]), "several labels"),
    ],
)
def test_what_is_not_one_additive_score_is_refused(estimator, labels, message):
    with pytest.raises(xv.InputError, match=message):
        xv.from_sklearn(estimator.fit(X, labels), X)


@pytest.mark.parametrize("name", ["sigmoid", "isotonic", "after steps", "one against the rest"])
def test_the_command_needs_no_trust(name, tmp_path):
    skops.io.dump(BINARY[name]().fit(X, Y), tmp_path / "e.skops")
    X.to_csv(tmp_path / "x.csv", index=False)
    done = cli(
        "import", tmp_path / "e.skops", "--data", tmp_path / "x.csv", "-o", tmp_path / "m.json"
    )
    assert done.exit_code == 0, done.output


@pytest.mark.parametrize(
    "head",
    [
        calibrated(LinearSVC()),
        calibrated(LinearSVC(), "isotonic"),
        OneVsRestClassifier(LinearSVC()),
    ],
)
@pytest.mark.long
def test_every_suggested_change_flips_the_pipeline_on_german(data, head, tmp_path):
    table = pd.read_csv(data / "tables" / "german.csv.gz")
    rows, labels = table.iloc[:, :-1], table.iloc[:, -1]
    numbers = list(rows.select_dtypes("number"))
    steps = make_column_transformer((StandardScaler(), numbers), remainder=OneHotEncoder())
    fitted = make_pipeline(steps, head).fit(rows, labels)
    model = xv.from_sklearn(fitted, rows)
    assert classes(model, rows) == [str(label) for label in fitted.predict(rows)]
    results = xv.reasons(model, rows[:50], precision=False, output=tmp_path)
    assert results.certified and xv.recheck(tmp_path, model=model, rows=rows[:50]).certified
    changed = [
        row | r.action.changes for row, r in zip(rows[:50].to_dict("records"), results, strict=True)
    ]
    after = fitted.predict(pd.DataFrame(changed).astype(dict.fromkeys(numbers, float)))
    assert (after != fitted.predict(rows[:50])).all()


COUNTS = np.random.default_rng(0).integers(0, 1000, (60, 3)).astype(float)


def test_a_naive_bayes_threshold_near_1_is_within_the_rounding_bound():
    fitted, threshold = MultinomialNB().fit(COUNTS, COUNTS[:, 0] > COUNTS[:, 1]), 1 - 1e-12
    model = xv.from_sklearn(fitted, COUNTS, threshold=threshold)
    low, high = np.array([[0.0, 900, 900]]), np.array([[999.0, 0, 900]])
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (
            (low, middle) if fitted.predict_proba(middle)[0, 1] >= threshold else (middle, high)
        )
    logs = fitted.predict_joint_log_proba(high)[0]
    assert abs(logs[1] - logs[0] - np.log(threshold / (1 - threshold))) <= model.rounding_error


def test_a_calibration_that_rounding_decides_is_refused():
    fitted = calibrated(MultinomialNB()).fit(X, Y)
    (sigmoid,) = fitted.calibrated_classifiers_[0].calibrators
    threshold = float(sigmoid.predict(np.array([1 - 1e-11]))[0])
    with pytest.raises(xv.InputError, match="within a billionth of 1"):
        xv.from_sklearn(fitted, X, threshold=threshold)


BASES = {
    "linear": (lambda: scaled(LogisticRegression()), "float64"),
    "float32": (LogisticRegression, "float32"),
    "naive Bayes": (MultinomialNB, "float64"),
    "Gaussian": (GaussianNB, "float64"),
    "trees": (lambda: XGBClassifier(n_estimators=6, max_depth=2, n_jobs=1), "float64"),
}


def small_isotonic_fit(base, seed):
    """The base model is frozen, so that every knot is the response of one of the rows."""
    make, dtype = BASES[base]
    draw = np.random.default_rng(seed)
    rows = draw.uniform(0, 5, (24, 3)).astype(dtype)
    labels = (rows[:, 0] - rows[:, 1] + 2 * draw.logistic(size=24) > 0).astype(int)
    frozen = FrozenEstimator(make().fit(rows, labels))
    return CalibratedClassifierCV(frozen, method="isotonic", cv=2).fit(rows, labels), rows


@pytest.mark.long
@pytest.mark.parametrize("seeds", [12, pytest.param(80, marks=pytest.mark.long)])
@pytest.mark.parametrize("base", BASES)
def test_a_row_on_a_knot_gets_the_estimators_class(base, seeds):
    flat_at_the_threshold = 0
    for seed in range(seeds):
        fitted, rows = small_isotonic_fit(base, seed)
        chances = fitted.predict_proba(rows)[:, 1]
        if not np.isclose(chances, 0.5).any():
            continue
        for threshold, expected in ((None, fitted.predict(rows)), (0.5, chances >= 0.5)):
            try:
                model = xv.from_sklearn(fitted, rows, threshold=threshold)
            except xv.InputError as error:
                assert "the same class" in str(error) or "rounding alone" in str(error)
                continue
            assert classes(model, rows) == [str(int(label)) for label in expected], seed
            flat_at_the_threshold += 1
    assert flat_at_the_threshold > seeds / 3


def test_a_flat_stretch_that_rounding_decides_is_refused():
    fitted, rows = small_isotonic_fit("float32", 0)
    (calibrator,) = fitted.calibrated_classifiers_[0].calibrators
    # In float32 the line from the first knot arrives a little above the second.
    calibrator.X_thresholds_ = np.float32([0, 0.7, 2, 3])
    calibrator.X_min_, calibrator.X_max_ = np.float32([0, 3])
    for start in np.linspace(0.01, 0.2, 500):
        calibrator._build_f(calibrator.X_thresholds_, np.float32([start, 0.4, 0.4, 1]))
        at_the_knot, on_the_stretch = calibrator.predict([0.7, 1]).tolist()
        if at_the_knot > on_the_stretch:
            break
    with pytest.raises(xv.InputError, match=r"flat at a probability of 0\.4, where rounding alone"):
        xv.from_sklearn(fitted, rows, threshold=at_the_knot)
